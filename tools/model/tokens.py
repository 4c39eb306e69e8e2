"""Budgets for prompts, without any model's tokenizer."""

import re
from collections.abc import Iterator

TEMPLATE_TOKENS = 64

_PIECE = re.compile(r"[A-Za-z]{1,6}|[^ ]")


def _costs(text: str) -> Iterator[tuple[int, int]]:
    """The position and tokens of each piece. Small vocabularies spend a token a digit, and more on other scripts."""
    for piece in _PIECE.finditer(text):
        yield piece.start(), 1 if ord(piece[0][0]) < 0x800 else 2


def estimate_tokens(text: str) -> int:
    """About how many tokens the text has, erring high. If still too low, the server refuses the prompt."""
    return sum(cost for _, cost in _costs(text))


def clip(text: str, tokens: int) -> str:
    """The start of `text` that fits the budget, cut between words where there are any."""
    for position, cost in _costs(text):
        tokens -= cost
        if tokens < 0:
            whole_words = text[: position + 1].rpartition(" ")[0]
            return (whole_words if len(whole_words) > position // 2 else text[:position]).rstrip()
    return text
