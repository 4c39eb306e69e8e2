"""Why a model gave no answer. Agents catch `ModelError` and go on without it."""

from memory.errors import DaybreakError


class ModelError(DaybreakError):
    """This call failed; the next may work."""


class ModelUnavailable(ModelError):
    """No further call of this run will work."""


class ModelDown(ModelUnavailable):
    """The server does not answer, so a later run may find it up."""


class ModelMissing(ModelUnavailable):
    """The server does not have the model."""


class NoTimeLeft(ModelError):
    """The run's deadline is too near for a new verdict. A later run goes on."""


class PromptTooLong(ModelError):
    """The prompt does not fit the context, and is never cut to make it."""
