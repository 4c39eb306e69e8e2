"""The user's mail: read from servers and files, and never changed."""
