"""What the user made of earlier drafts, and their way of writing, measured on those and on their own posts."""

import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from agents.draft.declaration import DraftSettings
from agents.draft.piece import prose_of
from agents.draft.verdicts import reasons_for_rejections, ticked_verdict, verdict_on
from memory import drafts, interactions
from memory.drafts import StoredDraft
from memory.errors import DaybreakError
from tools.evidence.passages import word_count
from tools.files import read_limited
from tools.formats.sections import OFFICE_SUFFIXES, TEXT_SUFFIXES
from tools.model.prompts import prompt
from tools.model.tokens import clip
from tools.outputs import LARGEST_OUTPUT, is_own_output, without_own_text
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
LEAST_SHARE_OF_SENTENCES_WITH_A_HABIT = 0.08
_HABITS = {"contractions": r"\w['’](?:t|re|ll|ve|m|d)\b", "a lively tone": "[!！]", "now and then a question": "[?？]$"}


@dataclass(frozen=True)
class Review:
    draft: StoredDraft
    verdict: int  # 1 approved, -1 rejected, 0 not reviewed.
    text: str = ""  # The prose of an approved draft, as the user edited it.
    first_text: str = ""  # The same as Daybreak wrote it.


def read_reviews(run: Run) -> list[Review]:
    """The review of each earlier draft, newest first. Ticks and edits are saved, so that they outlast the file."""
    reviews = []
    for draft in drafts.written():
        try:
            reviews.append(_review(run, draft))
        except DaybreakError as error:
            run.warn(f"An earlier draft could not be read. {error}")
            reviews.append(Review(draft, draft.approved))
    return reviews


def _review(run: Run, draft: StoredDraft) -> Review:
    ticked = ticked_verdict(draft)
    verdict = verdict_on(draft, ticked)
    text = first_text = ""
    if verdict > 0:
        first_text = prose_of(interactions.get(draft.run).output)
        text = prose_of(text_if_present(draft.file)) or draft.edited or first_text
    if (ticked, verdict, text) != (draft.ticked, draft.approved, draft.edited):
        run.after_write(lambda: drafts.record_review(draft, verdict, ticked, text))
    return Review(draft, verdict, text, first_text)


def text_if_present(file: Path | None) -> str:
    return decode(read_limited(file, LARGEST_OUTPUT)) if file and file.is_file() else ""


def learn_voice(run: Run, reviews: list[Review], *, with_sample: bool) -> str:
    """A system prompt with the user's habits and reasons for rejections. A guided model would copy a sample."""
    approved = [review for review in reviews if review.verdict > 0][:MOST_DRAFTS]
    # What the user put into a draft says most about them; what they let stand, least.
    edits = [text for review in approved for text in _sample_sentences(review.text) if text not in review.first_text]
    posts = [text for post in _prose_of_newest_posts(run) for text in _sample_sentences(post)]
    accepted = [text for review in approved for text in _sample_sentences(review.text)]
    written = [*edits, *posts] or accepted
    habits = [f"sentences of about {round(median(map(word_count, written)))} words"] if written else []
    fewest = max(1, LEAST_SHARE_OF_SENTENCES_WITH_A_HABIT * len(written))
    habits += [habit for habit, sign in _HABITS.items() if sum(bool(re.search(sign, s)) for s in written) >= fewest]
    edited = clip(" ".join(edits), SAMPLE_TOKENS // 2)
    others = " ".join(posts or [text for text in accepted if text not in edits])
    sample = clip(f"{edited}\n{others}".strip(), SAMPLE_TOKENS) if with_sample else ""
    given = reasons_for_rejections()
    reasons = [given[item.draft.run] for item in reviews if item.verdict < 0 and item.draft.run in given]
    return prompt(__file__, "voice", habits=habits, sample=sample, reasons=reasons[:MOST_REASONS])


def _sample_sentences(prose: str) -> list[str]:
    return [text for text in sentences(prose) if word_count(text) >= 2][:SENTENCES_PER_TEXT]


def _prose_of_newest_posts(run: Run) -> list[str]:
    if not (named := run.settings.of(DraftSettings).voice):
        return []
    if not (root := run.settings.path(named)).exists():
        run.warn(f"The voice samples at {root} do not exist. Check `voice` under [draft] in daybreak.toml.")
        return []
    files = [path for path in AllowedFiles([root]).files(POST_SUFFIXES) if not is_own_output(path)]
    posts = []
    for path in sorted(files, key=lambda path: path.stat().st_mtime, reverse=True)[:MOST_POSTS]:
        try:
            posts.append(_prose_of_post(path))
        except DaybreakError as error:
            run.warn(f"The voice sample {path.name} was left out. {error}")
    if not any(posts):
        run.hint(f"There is no prose in {root} to learn your voice from. Save your posts as .md, .txt or .docx.")
    return posts


def _prose_of_post(path: Path) -> str:
    data, suffix = without_own_text(path, read_limited(path, LARGEST_POST)), path.suffix.lower()
    if suffix in (".pdf", ".eml", *OFFICE_SUFFIXES) or "htm" in suffix:
        return "\n".join(section.prose for section in read_sections(data, suffix, body_only=True))
    return prose_of(decode(data))
