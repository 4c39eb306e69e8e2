"""The kinds of piece that the drafter writes, and their sizes."""

from dataclasses import dataclass

from memory.errors import UsageError


@dataclass(frozen=True)
class Format:
    name: str
    called: str
    depth: int
    """The least depth of research that fills it."""
    sections: int
    notes_per_section: int
    most_words: int
    most_characters: int


FORMATS = {
    "blog": Format("blog", "blog post", 3, 5, 3, 800, 6000),
    "newsletter": Format("newsletter", "newsletter", 2, 3, 3, 400, 3000),
    "social": Format("social", "social media post", 1, 1, 1, 60, 280),
}


def format_named(name: str) -> Format:
    if found := FORMATS.get(name.strip().lower()):
        return found
    raise UsageError(f"There is no format {name!r}. Choose blog, newsletter or social.")
