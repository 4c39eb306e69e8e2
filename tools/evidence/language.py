"""Which language a text is in. The small models read only English, and a chat model must be told another by name."""

from functools import cache, lru_cache
from typing import Any

from tools.evidence.figures import VOCABULARY
from tools.text import STOP_WORDS, words

ENGLISH = "English"
SURE = 0.6  # A few hurried English words pass for Dutch or Catalan, but never by this much.
SAMPLE = 400


def is_english(text: str) -> bool:
    return language_of(text) == ENGLISH


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """Its English name or, for a rarer one, its ISO code. English when in doubt."""
    found = words(text[:SAMPLE])
    common = [word for word in found if word in STOP_WORDS]
    # Plain English saves loading the identifier. The shortest of its words are other languages' too.
    if not found or (len({word for word in common if len(word) > 2}) > 1 and 4 * len(common) >= len(found)):
        return ENGLISH
    chances: dict[str, float] = {}
    for code, chance in _identifier().rank(text[:SAMPLE])[:5]:
        name = VOCABULARY["languages"].get(code, code)
        chances[name] = chances.get(name, 0) + chance
    return next((name for name, chance in chances.items() if chance >= SURE), ENGLISH)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
