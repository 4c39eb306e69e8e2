"""Writes a post in the user's voice: from their notes, from research on a topic, or as a new version of a draft."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import groupby, pairwise

from pydantic import BaseModel

from agents.draft.notes import LONGEST_POINT_WORDS, Notes, Part
from agents.draft.piece import FORMATS, SOCIAL, Piece, as_heading, as_sentence, as_social_post, prose_of
from agents.draft.report import DraftReport, draft_report
from agents.draft.reviews import Review, text_if_present
from agents.research.conclusion import Source
from agents.research.declaration import ResearchSettings
from agents.research.library import Library
from agents.research.overview import Shape, write_overview
from agents.research.plan import make_inquiry
from memory import interactions
from memory.errors import DaybreakError, UsageError
from tools.evidence.claims import EVEN_ODDS
from tools.evidence.details import figures_in
from tools.evidence.passages import Document, Passage, word_count
from tools.evidence.ranking import closest_sentences
from tools.evidence.selection import AGE_OF_OLD_NEWS
from tools.evidence.terms import share_in, terms
from tools.judge.verdicts import chances, place_of
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens
from tools.run import Run
from tools.text import short_date
from tools.writer.piece import Paragraph, Sentence, read_reply, repeats, sentences_of
from tools.writer.writing import Writer

MOST_WORDS_OF_A_PARAGRAPH = 110  # of the notes
MOST_WORDS_OF_A_CLAUSE, MOST_WORDS_OF_A_CLOSING_ASIDE = 30, 4
CONTEXT_TOKENS = 500
LEAST_SHARE_OF_TERMS_TOLD = 0.3
KINDS_OF_WORDS = {
    "subject": "a fact, story, opinion or advice on the subject of the post",
    "writing": "how to write, check or edit the post",
    "recording": "the dictation itself",
    "errand": "a chore, or something else that is off the subject",
    "private": "something that the author does not want published",
}


class LeftOut(BaseModel):
    left_out: list[str]


def write_from_notes(run: Run, notes: Notes, shape: Shape, writer: Writer) -> Piece:
    """A post from the notes, with a list of what it leaves out. Where the model fails, the user's words stand."""
    piece = Piece(as_heading(notes.title), [], list(notes.asides))
    if writer.is_capable or shape is SOCIAL:
        run.stage("Writing from the notes")
        piece.paragraphs = _write_whole_post(notes, shape, writer)
        if piece.paragraphs and shape is not SOCIAL:
            piece.left_out += _words_left_out(notes, piece.paragraphs, run.model)
    for part in [] if piece.paragraphs else run.track(notes.parts, "Writing from the notes", len(notes.parts)):
        points, asides = without_asides(part, notes.title, writer)
        piece.left_out += asides
        for at, group in enumerate(in_paragraphs(points, part.nested, run.model) if points else []):
            if shape is not SOCIAL or not piece.paragraphs:
                told = without_closing_asides(_copy_edited(group, writer), notes.title, writer, piece.left_out)
                piece.paragraphs += [Paragraph(told, "" if at else as_heading(part.heading))] if told else []
    if shape is SOCIAL:
        piece.paragraphs = as_social_post(sentences_of(piece.paragraphs))
    return piece


def written_from(title: str, lines: list[str], task: str, words: int, writer: Writer) -> list[Paragraph]:
    """The model's checked text from the user's own lines, which it does not cite."""
    document = Document(title, "\n".join(lines))
    paragraphs = writer.write(task, [Passage(line, document) for line in lines], words)
    return [replace(part, sentences=[replace(new, quotes=()) for new in part.sentences]) for part in paragraphs]


def _write_whole_post(notes: Notes, shape: Shape, writer: Writer) -> list[Paragraph]:
    lines = []
    for part in notes.parts:
        lines += [f"## {part.heading}"] if part.heading else []
        lines += [f"{'- - ' if point in part.nested else '- '}{point}" for point in part.points]
    task = prompt(__file__, "post", shape=shape, is_social=shape is SOCIAL)
    return written_from(notes.title, lines, task, 150 + word_count(notes.text), writer)


def _words_left_out(notes: Notes, paragraphs: list[Paragraph], model: Model) -> list[str]:
    with suppress(ModelError):
        asked = prompt(__file__, "left_out", notes=notes.text, paragraphs=paragraphs)
        named = model.ask(asked, LeftOut, max_tokens=50 + estimate_tokens(notes.text), temperature=0).left_out
        return [words for words in named if any(place_of(words, notes.text))]
    return []


def without_asides(part: Part, title: str, writer: Writer) -> tuple[list[str], list[str]]:
    """The part's clauses that are meant for the readers, and the others."""
    if not writer.can_write:
        return part.points, []
    every, kept, asides = _clauses(part.points), list[str](), list[str]()
    start = 0
    for at, clause in enumerate(every):
        # The text stays the same for many questions, so that the server reads it once.
        start = start if estimate_tokens("\n".join(every[start : at + 1])) <= CONTEXT_TOKENS else at
        text = clip("\n".join([title, *every[start:]]), CONTEXT_TOKENS + estimate_tokens(title))
        (asides if _is_authors_aside(clause, text, writer.model) else kept).append(clause)
    return kept, asides


def without_closing_asides(told: list[Sentence], title: str, writer: Writer, left_out: list[str]) -> list[Sentence]:
    """The sentences less the short asides that they end with, which show only once the model has set the commas."""
    text, kept = f"{title}\n{Paragraph(told).text}", []
    for sentence in told:
        clauses = sentence.text.split(", ")
        while clauses and word_count(last := clauses[-1]) <= MOST_WORDS_OF_A_CLOSING_ASIDE and writer.can_write:
            if not _is_authors_aside(last, text, writer.model):
                break
            left_out.append(clauses.pop())
        kept += [replace(sentence, text=as_sentence(", ".join(clauses)))] if clauses else []
    return kept


def _is_authors_aside(clause: str, text: str, model: Model) -> bool:
    with suppress(ModelError):
        question = f'Rough notes for a blog post:\n\n{text}\n\nWhat are the words "{_without_labels(clause)}" about?'
        # A long clause, or one with a figure, costs too much to lose by mistake, unless it is private.
        may_go = word_count(clause) <= MOST_WORDS_OF_A_CLAUSE and not figures_in(clause)
        found = chances(model, question, KINDS_OF_WORDS)
        return found["private"] > EVEN_ODDS or (may_go and found["subject"] < EVEN_ODDS)
    return False


def _clauses(points: list[str]) -> list[str]:
    """The points, with a long one cut at its commas and brackets. Dictation that was cut by length is joined first."""
    texts: list[str] = []
    for before, point in pairwise(["", *points]):
        texts.append(f"{texts.pop()} {point}" if len(before.split()) == 2 * LONGEST_POINT_WORDS else point)
    pieces = (re.split(r", | \(|\) ", text) if word_count(text) > MOST_WORDS_OF_A_CLAUSE else [text] for text in texts)
    return [clause for parts in pieces for clause in parts if any(map(str.isalnum, clause))]


def _copy_edited(points: list[str], writer: Writer) -> list[Sentence]:
    """The points as the checked sentences of one paragraph.

    Points that the model loses stand as they were noted: given one alone, a guided model makes a story of it.
    """
    text, task = " ".join(_as_sentences(points)), prompt(__file__, "paragraph")
    written = sentences_of(written_from("", [text], task, 5 + word_count(text), writer))
    lost = [_without_labels(point) for point in points if not is_told(point, points, written)]
    # A sentence that has dropped its point's figure would stand beside that point.
    written = [line for line in written if not any(repeats(line.text, [point]) for point in lost)]
    told, place = list(written), 0
    for is_there, run in groupby(points, lambda point: is_told(point, points, written)):
        *_, last = group = list(run)
        if is_there:
            place = 1 + max(range(len(told)), key=lambda at: (share_in(_without_labels(last), told[at].text), at))
        else:
            told[place:place] = [Sentence(text, is_copied=True) for text in _as_sentences(group)]
    return told


def _as_sentences(points: list[str]) -> list[str]:
    """The points with a capital and a stop. Those under one label share a sentence, and the label."""
    groups = groupby(points, lambda point: point.removesuffix(_without_labels(point)) or point)
    return [as_sentence("; ".join([first, *map(_without_labels, rest)])) for _, (first, *rest) in groups]


def is_told(point: str, points: list[str], sentences: list[Sentence]) -> bool:
    """Whether the sentences have the point's figures or, if it has none, enough of the words that only it has."""
    text, bare = Paragraph(sentences).text, _without_labels(point)
    if figures := figures_in(bare):
        return figures <= figures_in(text)
    telling = set(terms(bare)).difference(*(terms(other) for other in points if other != point)) or set(terms(bare))
    return bool(text) and len(telling.intersection(terms(text))) >= LEAST_SHARE_OF_TERMS_TOLD * len(telling)


def _without_labels(point: str) -> str:
    """The point without the labels of the lines that it is nested under."""
    return point.rpartition(": ")[2]


def in_paragraphs(points: list[str], nested: set[str], model: Model) -> list[list[str]]:
    """The points in their order, cut where the subject changes most until each run is short enough."""
    try:
        vectors = model.embed(points, cache=False)
        ties = [float(vector @ other) for vector, other in pairwise(vectors)]
    except ModelError:
        ties = [0.0] * (len(points) - 1)

    def cut(start: int, end: int) -> list[list[str]]:
        run = points[start:end]
        if len(run) == 1 or word_count(" ".join(run)) <= MOST_WORDS_OF_A_PARAGRAPH:
            return [run]
        margin = max(1, len(run) // 4)
        places = range(start + margin, end - margin + 1)
        at = min(places, key=lambda at: (points[at] in nested, ties[at - 1], abs(2 * at - start - end)))
        return [*cut(start, at), *cut(at, end)]

    return cut(0, len(points))


def look_into(run: Run, topic: str) -> Library:
    """The pages that the research settings' sources have on the topic."""
    research = run.settings.of(ResearchSettings)
    library = Library(run, make_inquiry(topic, research.sources, research.depth))
    library.collect()
    return library


def write_on_topic(library: Library, shape: Shape, writer: Writer) -> list[Paragraph]:
    overview = write_overview(library, writer, shape)
    if shape is SOCIAL:
        return as_social_post(overview.lead or [part for first in overview.paragraphs[:1] for part in first.sentences])
    lead = [Paragraph(overview.lead)] if overview.lead else []
    return lead + [part if writer.is_capable else _dated(part, library.run.today) for part in overview.paragraphs]


def _dated(paragraph: Paragraph, today: date) -> Paragraph:
    """The paragraph with its source's date at the end, if that is old. A guided model retells it as today's."""
    *earlier, last = paragraph.sentences
    day = last.quotes[0].document.published
    if not day or today - day <= AGE_OF_OLD_NEWS or last.is_copied:
        return paragraph
    return replace(paragraph, sentences=[*earlier, replace(last, text=f"{last.text} (As of {short_date(day)}.)")])


def earlier_draft(run_id: int, reviews: list[Review]) -> tuple[DraftReport, str]:
    """That run's draft, and its text as the user has left it."""
    stored = next((seen.draft for seen in reviews if seen.draft.run == run_id and seen.draft.has_text), None)
    if not stored:
        raise UsageError(f"Run {run_id} wrote no draft. `daybreak history --agent draft` lists those that did.")
    logged = interactions.get(run_id)
    text = prose_of(text_if_present(stored.file) or logged.output, with_headings=True)
    return DraftReport.model_validate(logged.data), text or logged.data["text"]


def revised(run: Run, earlier: DraftReport, text: str, change: str, writer: Writer) -> DraftReport:
    """A new version of the draft with that change. It is checked against the old text, and keeps its citations."""
    run.stage("Revising")
    lines = [*text.splitlines(), f"(The author asks: {change})"]
    task = prompt(__file__, "revise", change=change)
    if not (paragraphs := written_from("", lines, task, 100 + word_count(text), writer)):
        cause = next(iter(run.model.failures), "").removeprefix("The model failed, so code did its part. ")
        cause = cause or "It needs a model whose sentences pass the check."
        raise DaybreakError(f"No new version was written. {cause}")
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
