"""The user's way of writing, measured on their own posts and on the drafts that they approved."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from agents.draft.declaration import DraftSettings
from agents.draft.prose import prose_of
from agents.draft.reviews import Review
from memory.errors import DaybreakError
from tools.evidence.passages import word_count
from tools.evidence.terms import names
from tools.files import read_limited
from tools.model.tokens import estimate_tokens
from tools.outputs import is_own_output
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.reading import SUFFIXES, read_sections
from tools.run import Run
from tools.text import decode, sentences

MOST_POSTS = 12
MOST_DRAFTS = 5
LARGEST_POST = 5_000_000
SENTENCES_PER_TEXT = 200
SAMPLE_TOKENS = 90
POST_SUFFIXES = (*SUFFIXES, ".mdx")
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Ii]ch|[Ww]ir|[Dd]u|[Yy]o)\b|[?!？！我你]")
# Each habit, and the share of sentences from which it counts as one.
_HABITS = {
    "Use contractions.": (re.compile(r"\w['’](?:t|re|ll|ve|m|d)\b"), 0.08),
    "Speak to the reader as “you”.": (re.compile(r"\b[Yy]our?\b"), 0.15),
    "Sound lively.": (re.compile(r"[!！]"), 0.1),
}


@dataclass(frozen=True)
class Voice:
    habits: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    """The only sentences of the user's that the model sees."""


def learn_voice(run: Run, reviews: list[Review]) -> Voice:
    approved = [review for review in reviews if review.verdict > 0][:MOST_DRAFTS]
    # What the user put into a draft says most about them; what they let stand, least.
    edits = [text for review in approved for text in _sentences(review.text) if text not in review.first_text]
    posts = [text for post in _posts(run) for text in _sentences(post)]
    accepted = [text for review in approved for text in _sentences(review.text)]
    if not (own := [*edits, *posts] or accepted):
        return Voice()
    length = round(median(map(word_count, own)))
    habits = [
        habit for habit, (sign, share) in _HABITS.items() if sum(bool(sign.search(s)) for s in own) >= share * len(own)
    ]
    samples = _samples(edits, SAMPLE_TOKENS * 2 // 3 if posts else SAMPLE_TOKENS)
    samples += _samples(
        posts or [text for text in accepted if text not in edits], SAMPLE_TOKENS - estimate_tokens(" ".join(samples))
    )
    return Voice([f"Write sentences of about {length} words.", *habits], samples)


def _sentences(prose: str) -> list[str]:
    return [text for text in sentences(prose) if word_count(text) >= 2][:SENTENCES_PER_TEXT]


def _samples(texts: list[str], tokens: int) -> list[str]:
    """Those with most manner and least fact: a small model repeats the names and figures that it is shown."""

    def merit(text: str) -> tuple[bool, bool]:
        has_facts = any(map(str.isdigit, text)) or any(not text.startswith(name) for name in names(text))
        return not has_facts, bool(_PERSONAL.search(text))

    chosen = []
    for text in sorted(dict.fromkeys(texts), key=merit, reverse=True):
        if (cost := estimate_tokens(text)) <= tokens:
            chosen.append(text)
            tokens -= cost
    return chosen


def _posts(run: Run) -> list[str]:
    """The prose of the newest posts."""
    if not run.settings.of(DraftSettings).voice:
        return []
    root = run.settings.path(run.settings.of(DraftSettings).voice)
    if not root.exists():
        run.warn(f"The voice samples at {root} do not exist. Check `voice` under [draft] in daybreak.toml.")
        return []
    files = [path for path in AllowedFiles([root]).files(POST_SUFFIXES) if not is_own_output(path)]
    posts = []
    for path in sorted(files, key=lambda path: path.stat().st_mtime, reverse=True)[:MOST_POSTS]:
        try:
            posts.append(_read_post(path))
        except DaybreakError as error:
            run.warn(f"The voice sample {path.name} was left out. {error}")
    if not any(posts):
        run.hint(f"There is no prose in {root} to learn your voice from. Markdown, text, HTML and PDF files are read.")
    return posts


def _read_post(path: Path) -> str:
    data, suffix = read_limited(path, LARGEST_POST), path.suffix.lower()
    if suffix == ".pdf" or "htm" in suffix:
        return "\n".join(section.prose for section in read_sections(data, suffix))
    return prose_of(decode(data))
