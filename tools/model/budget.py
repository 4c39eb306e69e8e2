"""How much a model is given to read and write: more for a capable, hosted or fast one."""

from dataclasses import dataclass

from memory import model_speeds
from memory.errors import UsageError
from tools.model.transport import number_setting


@dataclass(frozen=True)
class Budget:
    """In tokens."""

    context: int
    evidence: int
    """Of passages, for one answer."""
    reply: int
    """For one pointed answer."""

    def within(self, context: int) -> "Budget":
        return Budget(min(self.context, context), min(self.evidence, context // 2), min(self.reply, context // 4))


FLOOR = Budget(4096, 750, 100)
CAPABLE = Budget(8192, 1500, 200)
HOSTED = Budget(32_768, 6000, 800)
# By the tokens read a second. Few steps, since Ollama loads the model again for each new context.
STEPS = {0: FLOOR, 150: CAPABLE, 1000: Budget(16_384, 4000, 400)}


def with_settings(budget: Budget, longest: int | None = None) -> Budget:
    """The user's figures in place of ours, within the `longest` context that the model takes."""
    context = int(number_setting("LLM_CONTEXT_TOKENS", budget.context))
    evidence = int(number_setting("LLM_EVIDENCE_TOKENS", budget.evidence))
    reply = int(number_setting("LLM_REPLY_TOKENS", budget.reply))
    if context < 1024 or min(evidence, reply) < 20:
        raise UsageError("In .env, LLM_CONTEXT_TOKENS must be 1024 or more, and the other LLM_…_TOKENS 20 or more.")
    return Budget(context, evidence, reply).within(min(context, longest or context))


def measured_budget(model: str) -> Budget:
    return STEPS[model_speeds.step(model, STEPS)]
