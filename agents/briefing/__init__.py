"""The morning briefing: its facts, its checked sentences and its report."""
