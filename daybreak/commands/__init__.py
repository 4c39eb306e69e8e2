"""The commands that are not agents, one module each."""
