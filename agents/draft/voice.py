"""The user's way of writing, measured on their own posts and on the drafts that they approved."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from agents.draft.declaration import DraftSettings
from agents.draft.kinds import Kind, kind_of
from agents.draft.prose import prose_of
from agents.draft.reviews import Review
from memory.errors import DaybreakError
from tools.evidence.details import figures_in
from tools.evidence.passages import word_count
from tools.evidence.terms import names
from tools.files import read_limited
from tools.formats.sections import OFFICE_SUFFIXES, TEXT_SUFFIXES
from tools.model.client import Model
from tools.model.tokens import estimate_tokens
from tools.outputs import is_own_output, without_own_text
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.reading import read_sections
from tools.run import Run
from tools.text import decode, sentences

MOST_POSTS = 12
MOST_DRAFTS = 5
LARGEST_POST = 5_000_000
SENTENCES_PER_TEXT = 200
SAMPLE_TOKENS = 90
CANDIDATES = 60
SHORTEST_SAMPLE, LONGEST_SAMPLE = 3, 16
POST_SUFFIXES = (*TEXT_SUFFIXES, *OFFICE_SUFFIXES, ".pdf", ".eml", ".mdx")
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Ii]ch|[Ww]ir|[Dd]u|[Yy]o)\b|[?!？！我你]")
# Each habit, and the share of sentences from which it counts as one.
_HABITS = {
    "contractions": (re.compile(r"\w['’](?:t|re|ll|ve|m|d)\b"), 0.08),
    "a lively tone": (re.compile(r"[!！]"), 0.1),
    "now and then a question": (re.compile(r"[?？]$"), 0.08),
}


@dataclass(frozen=True)
class Voice:
    habits: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    """The only sentences of the user's posts that the model sees."""
    facts: list[str] = field(default_factory=list)
    """Those of the samples that are more than a remark."""


def learn_voice(run: Run, reviews: list[Review]) -> Voice:
    approved = [review for review in reviews if review.verdict > 0][:MOST_DRAFTS]
    # What the user put into a draft says most about them; what they let stand, least.
    edits = [text for review in approved for text in _sentences(review.text) if text not in review.first_text]
    posts = [text for post in _posts(run) for text in _sentences(post)]
    accepted = [text for review in approved for text in _sentences(review.text)]
    if run.model.off or not (own := [*edits, *posts] or accepted):
        return Voice()
    length = round(median(map(word_count, own)))
    habits = [
        habit for habit, (sign, share) in _HABITS.items() if sum(bool(sign.search(s)) for s in own) >= share * len(own)
    ]
    samples = _samples(edits, SAMPLE_TOKENS * 2 // 3 if posts else SAMPLE_TOKENS, run.model)
    others = posts or [text for text in accepted if text not in edits]
    samples += _samples(others, SAMPLE_TOKENS - estimate_tokens(" ".join(samples)), run.model)
    facts = [text for text in samples if kind_of(text, run.model) is not Kind.REMARK]
    return Voice([f"sentences of about {length} words", *habits], samples, facts)


def _sentences(prose: str) -> list[str]:
    return [text for text in sentences(prose) if word_count(text) >= 2][:SENTENCES_PER_TEXT]


def _samples(texts: list[str], tokens: int, model: Model) -> list[str]:
    """Those with most manner and least fact: a small model repeats the facts that it is shown."""

    def promise(text: str) -> tuple[bool, bool, bool]:
        has_details = bool(figures_in(text)) or any(not text.startswith(name) for name in names(text))
        has_details |= bool(re.search('["“”]', text))  # someone else's words
        return not has_details, SHORTEST_SAMPLE <= word_count(text) <= LONGEST_SAMPLE, bool(_PERSONAL.search(text))

    likely = sorted(dict.fromkeys(texts), key=promise, reverse=True)[:CANDIDATES]
    chosen = []
    for text in sorted(likely, key=lambda text: kind_of(text, model) is not Kind.REMARK):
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
        run.hint(f"There is no prose in {root} to learn your voice from. Save your posts as .md, .txt or .docx.")
    return posts


def _read_post(path: Path) -> str:
    data, suffix = without_own_text(path, read_limited(path, LARGEST_POST)), path.suffix.lower()
    if suffix in (".pdf", ".eml", *OFFICE_SUFFIXES) or "htm" in suffix:
        return "\n".join(section.prose for section in read_sections(data, suffix, body_only=True))
    return prose_of(decode(data))
