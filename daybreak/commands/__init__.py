"""The commands that are not agents."""
