"""The content drafter: topics, voice, outline, writing and checking."""
