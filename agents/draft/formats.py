"""The kinds of piece that the drafter writes, and their sizes."""

from agents.research.overview import Shape
from memory.errors import UsageError

SOCIAL_CHARACTERS = 280
SOCIAL = Shape("social media post", 1, 20, 45)
FORMATS = {"blog": Shape("blog post", 4, 350, 600), "newsletter": Shape("newsletter", 3, 200, 400), "social": SOCIAL}
BACKGROUND = Shape("background for a blog post", 1, 60, 180)
"""What --web adds to a post from notes."""


def format_named(name: str) -> str:
    """The format's name in lower case. Raises UsageError for an unknown one."""
    if (found := name.strip().lower()) not in FORMATS:
        raise UsageError(f"There is no format {name!r}. Choose blog, newsletter or social.")
    return found
