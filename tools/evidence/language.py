"""Which language a text is in. The small models read only English, and a chat model must be told another by name."""

from contextlib import suppress
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any

from tools.evidence.figures import VOCABULARY
from tools.files import write_atomic
from tools.model.small.catalog import cache_folder
from tools.text import STOP_WORDS, words

ENGLISH = "English"
LEAST_CHANCE_OF_A_LANGUAGE = 0.5  # A few hurried English words look a little like Dutch or Catalan.
SAMPLE_CHARACTERS = 400
_IDENTIFIER_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")
_LOADING = Lock()  # Or each thread would load the identifier for itself.


def is_english(text: str) -> bool:
    return language_of(text) == ENGLISH


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """The English name of the text's language or, for a rarer one, its ISO code. English when in doubt."""
    found = words(text[:SAMPLE_CHARACTERS])
    common = [word for word in found if word in STOP_WORDS]
    # Plain English saves loading the identifier. The shortest of its words are other languages' too.
    if not found or (len({word for word in common if len(word) > 2}) > 1 and 4 * len(common) >= len(found)):
        return ENGLISH
    with _LOADING:
        identifier = _identifier()
    chances: dict[str, float] = {}
    for code, chance in identifier.rank(text[:SAMPLE_CHARACTERS])[:5]:
        name = VOCABULARY["languages"].get(code, code)
        chances[name] = chances.get(name, 0) + chance
    return next((name for name, chance in chances.items() if chance >= LEAST_CHANCE_OF_A_LANGUAGE), ENGLISH)


def unpack_identifier() -> None:
    """Keep the identifier's tables in the cache. Its library would spend half a second of each run unpacking them."""
    import numpy as np

    if not _unpacked_identifier():
        with suppress(Exception):  # A full disk, or a library with other tables, only costs that time.
            identifier = _identifier()
            for name in _IDENTIFIER_TABLES:
                np.save(content := BytesIO(), getattr(identifier, name))
                write_atomic(_cached_table_path(name), content.getvalue())


@cache
def _identifier() -> Any:
    """py3langid's identifier of languages, from the cache if it is there."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return _unpacked_identifier() or LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _unpacked_identifier() -> Any:
    """The identifier on the tables in the cache, which are mapped into memory. None if they are missing or unusable."""
    import numpy as np
    from py3langid.langid import LanguageIdentifier

    with suppress(Exception):  # numpy raises errors of many kinds for a damaged file.
        tables = {name: np.asarray(np.load(_cached_table_path(name), mmap_mode="r")) for name in _IDENTIFIER_TABLES}
        # The library walks its automaton in Python, and needs plain integers for that.
        automaton = {name: table.data for name, table in tables.items() if name.startswith("tk_")}
        return LanguageIdentifier(**tables | automaton | {"nb_classes": tables["nb_classes"].tolist()}, norm_probs=True)
    return None


def _cached_table_path(name: str) -> Path:
    from py3langid import __version__

    return cache_folder() / f"py3langid-{__version__}" / f"{name}.npy"
