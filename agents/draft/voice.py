"""The user's way of writing, measured on their own posts and on the drafts that they approved."""

import re
from pathlib import Path
from statistics import median

from agents.draft.declaration import DraftSettings
from agents.draft.prose import prose_of
from agents.draft.reviews import Review
from agents.draft.verdicts import reasons_for_rejections
from memory.errors import DaybreakError
from tools.evidence.passages import word_count
from tools.files import read_limited
from tools.formats.sections import OFFICE_SUFFIXES, TEXT_SUFFIXES
from tools.model.prompts import prompt
from tools.model.tokens import clip
from tools.outputs import is_own_output, without_own_text
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.reading import read_sections
from tools.run import Run
from tools.text import decode, sentences

MOST_POSTS = 12
MOST_DRAFTS = 5
LARGEST_POST = 5_000_000
SENTENCES_PER_TEXT = 200
SAMPLE_TOKENS = 600
MOST_REASONS = 3
POST_SUFFIXES = (*TEXT_SUFFIXES, *OFFICE_SUFFIXES, ".pdf", ".eml", ".mdx")
# Each habit, and the share of sentences from which it counts as one.
_HABITS = {
    "contractions": (re.compile(r"\w['’](?:t|re|ll|ve|m|d)\b"), 0.08),
    "a lively tone": (re.compile(r"[!！]"), 0.1),
    "now and then a question": (re.compile(r"[?？]$"), 0.08),
}


def learn_voice(run: Run, reviews: list[Review], *, with_sample: bool) -> str:
    """A system prompt with the user's habits and reasons for rejections. A guided model would copy a sample."""
    approved = [review for review in reviews if review.verdict > 0][:MOST_DRAFTS]
    # What the user put into a draft says most about them; what they let stand, least.
    edits = [text for review in approved for text in _sample_sentences(review.text) if text not in review.first_text]
    posts = [text for post in _sample_posts(run) for text in _sample_sentences(post)]
    accepted = [text for review in approved for text in _sample_sentences(review.text)]
    written = [*edits, *posts] or accepted
    habits = [f"sentences of about {round(median(map(word_count, written)))} words"] if written else []
    for habit, (sign, share) in _HABITS.items():
        habits += (
            [habit] if written and sum(bool(sign.search(text)) for text in written) >= share * len(written) else []
        )
    parts = [
        clip(" ".join(edits), SAMPLE_TOKENS // 2),
        " ".join(posts or [item for item in accepted if item not in edits]),
    ]
    sample = clip("\n".join(parts).strip(), SAMPLE_TOKENS) if with_sample else ""
    given = reasons_for_rejections()
    reasons = [given[item.draft.run] for item in reviews if item.verdict < 0 and item.draft.run in given]
    return prompt(__file__, "voice", habits=habits, sample=sample, reasons=reasons[:MOST_REASONS])


def _sample_sentences(prose: str) -> list[str]:
    return [text for text in sentences(prose) if word_count(text) >= 2][:SENTENCES_PER_TEXT]


def _sample_posts(run: Run) -> list[str]:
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
    """The prose of one of the user's posts, in any format that is read."""
    data, suffix = without_own_text(path, read_limited(path, LARGEST_POST)), path.suffix.lower()
    if suffix in (".pdf", ".eml", *OFFICE_SUFFIXES) or "htm" in suffix:
        return "\n".join(section.prose for section in read_sections(data, suffix, body_only=True))
    return prose_of(decode(data))
