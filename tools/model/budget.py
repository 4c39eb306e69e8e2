"""How much a model is given to read and write: more for a capable, hosted or fast one."""

from dataclasses import dataclass

from memory import model_speeds
from memory.errors import UsageError
from tools.model.transport import number_setting


@dataclass(frozen=True)
class Budget:
    """How many tokens a model's context has, and how many it may read and write for one answer."""

    context: int
    evidence: int
    """Of passages, for one answer."""
    reply: int
    """For one pointed answer."""


FLOOR = Budget(4096, 750, 100)
CAPABLE = Budget(8192, 1500, 200)
HOSTED = Budget(32_768, 6000, 800)
# By the tokens read a second. Few steps, since Ollama loads the model again for each new context.
BUDGETS_BY_SPEED = {0: FLOOR, 150: CAPABLE, 1000: Budget(16_384, 4000, 400)}


def with_settings(budget: Budget, longest: int | None = None) -> Budget:
    """The budget with the user's figures from .env in its place, within the model's `longest` context."""
    context = int(number_setting("LLM_CONTEXT_TOKENS", budget.context))
    evidence = int(number_setting("LLM_EVIDENCE_TOKENS", budget.evidence))
    reply = int(number_setting("LLM_REPLY_TOKENS", budget.reply))
    if context < 1024 or min(evidence, reply) < 20:
        raise UsageError("In .env, LLM_CONTEXT_TOKENS must be 1024 or more, and the other LLM_…_TOKENS 20 or more.")
    context = min(context, longest or context)
    return Budget(context, min(evidence, context // 2), min(reply, context // 4))


def measured_budget(model: str) -> Budget:
    """The budget for the speed at which this model has read on this machine."""
    return BUDGETS_BY_SPEED[model_speeds.reached_step(model, BUDGETS_BY_SPEED)]
