"""Stores all that Daybreak remembers, in SQLite. The three names here are for the user's own agents."""

from memory.interactions import log_interaction
from memory.state import load_memory, save_memory

__all__ = ["load_memory", "log_interaction", "save_memory"]
