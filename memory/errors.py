"""The exceptions for faults that a user can mend. Any other is a bug, and keeps its traceback."""


class DaybreakError(Exception):
    """A fault whose message says what went wrong, where, and how to mend it. `status` is the exit status."""

    status = 1


class UsageError(DaybreakError):
    """A mistake in the command line or in the settings."""

    status = 2
