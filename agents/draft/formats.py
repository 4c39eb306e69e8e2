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
    """Beside the lead, in a draft on a topic."""
    most_words: int
    most_characters: int

    @property
    def is_brief(self) -> bool:
        return not self.sections


FORMATS = {
    "blog": Format("blog", "blog post", 3, 4, 800, 6000),
    "newsletter": Format("newsletter", "newsletter", 2, 2, 400, 3000),
    "social": Format("social", "social media post", 1, 0, 60, 280),
}
BACKGROUND = Format("background", "blog post", 1, 1, 200, 1500)
"""What --web adds to a post from notes."""


def format_named(name: str) -> Format:
    if found := FORMATS.get(name.strip().lower()):
        return found
    raise UsageError(f"There is no format {name!r}. Choose blog, newsletter or social.")
