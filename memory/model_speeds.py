"""How fast each model has read on this machine, in tokens a second.

Ollama counts the tokens that it had cached as read. So a sample can only flatter, and the slow ones are believed.
"""

import zlib
from collections.abc import Iterable

from memory.state import load_memory, save_memory

FEWEST_SAMPLES = 3
MOST_SAMPLES = 20
FEWEST_TOKENS = 128
# A step once reached is kept down to this share of its speed, so that it does not flicker.
LEAST_SHARE_TO_KEEP_A_STEP = 0.75


def record(model: str, prompt: str, tokens: int, seconds: float) -> None:
    """Keep the speed at which the model read this prompt, unless the prompt is short or may have been cached."""
    if tokens < FEWEST_TOKENS or seconds <= 0:
        return
    known = load_memory(f"reading speed of {model}")
    samples = known.get("samples", [])
    # A prompt whose first half was sent before may have come mostly from the cache.
    if not any(zlib.crc32(prompt[:length].encode()) == start for start, length, _ in samples):
        half = len(prompt) // 2
        samples.append([zlib.crc32(prompt[:half].encode()), half, tokens / seconds])
        save_memory(f"reading speed of {model}", known | {"samples": samples[-MOST_SAMPLES:]})


def reached_step(model: str, steps: Iterable[int]) -> int:
    """The highest of `steps`, in tokens a second, that the model reads at. One of them must be 0."""
    known = load_memory(f"reading speed of {model}")
    speeds = sorted(speed for _, _, speed in known.get("samples", []))
    speed, before = speeds[len(speeds) // 4] if len(speeds) >= FEWEST_SAMPLES else 0, known.get("step", 0)
    reached = max(step for step in steps if speed >= step * (LEAST_SHARE_TO_KEEP_A_STEP if step <= before else 1))
    if reached != before:
        save_memory(f"reading speed of {model}", known | {"step": reached})
    return reached
