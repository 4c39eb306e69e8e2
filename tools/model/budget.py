"""How much a model is given to read and write: more for a hosted or a fast one."""

import zlib
from dataclasses import dataclass

from memory.errors import UsageError
from memory.state import load_memory, save_memory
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


FLOOR = Budget(4096, 600, 100)
HOSTED = Budget(32_768, 6000, 800)
# By the tokens read a second. Few steps, since Ollama loads the model again for each new context.
STEPS = {0: FLOOR, 150: Budget(8192, 1500, 200), 1000: Budget(16_384, 4000, 400)}
FEWEST_SAMPLES, MOST_SAMPLES, SHORTEST_SAMPLE = 3, 20, 128


def with_settings(budget: Budget, longest: int | None = None) -> Budget:
    """The user's figures in place of ours, within the `longest` context that the model takes."""
    context = int(number_setting("LLM_CONTEXT_TOKENS", budget.context))
    evidence = int(number_setting("LLM_EVIDENCE_TOKENS", budget.evidence))
    reply = int(number_setting("LLM_REPLY_TOKENS", budget.reply))
    if context < 1024 or min(evidence, reply) < 20:
        raise UsageError("In .env, LLM_CONTEXT_TOKENS must be 1024 or more, and the other LLM_…_TOKENS 20 or more.")
    return Budget(context, evidence, reply).within(min(context, longest or context))


def measured_budget(model: str) -> Budget:
    return STEPS.get(load_memory(f"speed of {model}").get("step", 0), FLOOR)


def note_speed(model: str, prompt: str, tokens: int, seconds: float) -> None:
    """Ollama counts the tokens that it had cached as read, so a sample can only flatter, and slow ones are believed."""
    if tokens < SHORTEST_SAMPLE or seconds <= 0:
        return
    known = load_memory(f"speed of {model}")
    samples = dict(known.get("samples", []))
    # A prompt whose first half was sent before may have come mostly from the cache.
    if any(zlib.crc32(prompt[:length].encode()) == start for start, (length, _) in samples.items()):
        return
    half = len(prompt) // 2
    samples[zlib.crc32(prompt[:half].encode())] = half, tokens / seconds
    recent = list(samples.items())[-MOST_SAMPLES:]
    speeds = sorted(speed for _, (_, speed) in recent)
    speed = speeds[len(speeds) // 4] if len(speeds) >= FEWEST_SAMPLES else 0
    # A step once reached is kept down to three quarters of its speed, so that it does not flicker.
    step = max(step for step in STEPS if speed >= step * (0.75 if step <= known.get("step", 0) else 1))
    save_memory(f"speed of {model}", {"step": step, "samples": recent})
