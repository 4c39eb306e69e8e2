"""Readers of what is the user’s own: tasks, calendars, tables and the local weather."""
