"""A new version of an earlier draft, changed as the user asks."""

import re
from dataclasses import replace

from agents.draft.formats import FORMATS, SOCIAL
from agents.draft.from_notes import written_from
from agents.draft.piece import Piece, as_social_post
from agents.draft.prose import prose_of
from agents.draft.report import DraftReport, draft_report
from agents.draft.reviews import Review, text_of_file
from agents.research.conclusion import Source
from memory import interactions
from memory.errors import DaybreakError, UsageError
from tools.evidence.passages import Document, Passage, word_count
from tools.evidence.ranking import closest_sentences
from tools.model.prompts import prompt
from tools.run import Run
from tools.writer.piece import Sentence, read_reply, sentences_of
from tools.writer.writing import Writer


def earlier_draft(run_id: int, reviews: list[Review]) -> tuple[DraftReport, str]:
    """That run's draft, and its text as the user has left it."""
    stored = next((seen.draft for seen in reviews if seen.draft.run == run_id and seen.draft.has_text), None)
    if not stored:
        raise UsageError(f"Run {run_id} wrote no draft. `daybreak history --agent draft` lists those that did.")
    logged = interactions.get(run_id)
    text = prose_of(text_of_file(stored.file) or logged.output, with_headings=True)
    return DraftReport.model_validate(logged.data), text or logged.data["text"]


def revised(run: Run, earlier: DraftReport, text: str, change: str, writer: Writer) -> DraftReport:
    """A new version of the draft with that change. It is checked against the old text, and keeps its citations."""
    run.stage("Revising")
    lines = [*text.splitlines(), f"(The author asks: {change})"]
    task = prompt(__file__, "revise", change=change)
    if not (paragraphs := written_from("", lines, task, 100 + word_count(text), writer)):
        cause = next(iter(run.model.failures), "").removeprefix("The model failed, so code did its part. ")
        raise DaybreakError(
            f"No new version was written. {cause or 'It needs a model whose sentences pass the check.'}"
        )
    pages = {Document(old.title, "", old.url, old.site, old.published): old for old in earlier.sources}
    cited = [
        Passage(sentence.text, page)
        for sentence in sentences_of(read_reply(re.sub(r" \(As of [^()]+\)", "", earlier.text)))
        for page, source in pages.items()
        if source.n in sentence.cited
    ]

    def with_citation(sentence: Sentence) -> Sentence:
        return replace(sentence, quotes=tuple(closest_sentences(sentence.text, cited, 2, 3)))

    def renumbered(page: Document, number: int) -> Source:
        return pages[page].model_copy(update={"n": number})

    paragraphs = [replace(part, sentences=list(map(with_citation, part.sentences))) for part in paragraphs]
    paragraphs = as_social_post(sentences_of(paragraphs)) if FORMATS[earlier.format] is SOCIAL else paragraphs
    piece = Piece(earlier.title, paragraphs)
    return draft_report(earlier.topic or earlier.title, earlier.format, piece, run.id, renumbered, earlier.notes)
