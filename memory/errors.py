"""Faults that a user can mend. Anything else is a bug, and keeps its traceback."""


class DaybreakError(Exception):
    """The message says what went wrong, where, and how to mend it."""

    status = 1


class UsageError(DaybreakError):
    """A wrong call or wrong settings."""

    status = 2
