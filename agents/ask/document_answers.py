"""From a question to a checked answer with its file and page, or to none."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agents.ask.cells import Match, as_number, find_cells, question_terms
from agents.ask.lookups import bearing_on, new_numbers, result_of
from agents.ask.result import ToolResult
from memory import documents
from tools.evidence.answering import answer_question
from tools.evidence.answers import Answer
from tools.evidence.claims import agreement
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words
from tools.evidence.ranking import rank
from tools.evidence.terms import terms
from tools.model.client import Model, pick
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.personal.documents.index import DocumentIndex, as_passages
from tools.text import sentences

OPENING_SENTENCES = 3
_WHOLE_FILE = re.compile(r"(?i)\b(?:summari[sz]e|summary|overview|gist|about\W*$)")
_FILE_WORDS = frozenset(terms("summarise summary overview gist give tell document paper pdf file text article please"))
_ASKING_WORDS = frozenset(terms("table give list say show number value figure"))


def answer_from_documents(library: DocumentIndex, question: str, model: Model) -> ToolResult | None:
    """Table cells answer where they rank above all prose, or where the prose has no answer."""
    if opening := _opening(library, question):
        return opening
    prose = library.gather(question)
    matches = find_cells(question, library.by_words(question, rows=True))
    cells = _bearing_cells(question, matches, model)
    if cells and next(iter(rank(question, [cells, *prose], model))) == cells:
        return _from_table(matches)
    if answer := answer_question(question, prose, model):
        return _with_rival(answer, prose, model) or result_of(answer, question)
    if matches and not matches[0].columns:
        matches = _with_column(question, matches[0], model)
        cells = _bearing_cells(question, matches, model)
    return _from_table(matches) if cells else None


def _with_rival(answer: Answer, prose: list[Passage], model: Model) -> ToolResult | None:
    """An old and a new contract say the same but for one figure. Then neither is put first."""
    quote = answer.quotes[0]
    claim = answer.short if answer.standing == "checked" else None
    if not (rivals := agreement(claim or quote.text, quote, prose, model)[1]):
        return None
    both = [quote, *rivals]
    text = " ".join(f"“{first_words(one.text, ANSWER_WORDS // 2 - 2)}”" for one in both)
    return ToolResult(f"Your documents differ: {text}", dict.fromkeys(both, ""))


def best_by_words(library: DocumentIndex, question: str) -> list[Passage]:
    """A few passages and table rows. It calls no model."""
    return as_passages([found for rows in (False, True) for found in library.by_words(question, rows=rows)[:10]])


def coverage_in(library: DocumentIndex, question: str) -> float:
    """The largest share of the question's words that one passage or table row has, for choosing a tool."""
    wanted = question_terms(question) - _ASKING_WORDS
    shared = (len(wanted.intersection(passage.terms)) for passage in best_by_words(library, question))
    return max(shared, default=0) / max(len(wanted), 1)


def _bearing_cells(question: str, matches: list[Match], model: Model) -> Passage | None:
    """The cells as one passage, unless they only share words with the question."""
    if not matches or not matches[0].columns:
        return None
    text = ". ".join(match.spelt_out for match in matches)
    return next(iter(bearing_on(question, as_passages([replace(matches[0].passage, text=text)]), model)), None)


def _from_table(matches: list[Match]) -> ToolResult:
    title = next(iter(sentences(matches[0].row.title)), "").rstrip(".")
    text = ". ".join(match.text for match in matches) + (f" (in “{title}”)." if title else ".")
    rows = as_passages([replace(match.passage, text=match.row.printed) for match in matches])
    values = [value for match in matches for value in match.values]
    numbers = list(filter(None, map(as_number, values)))
    quotes = {row: match.text for row, match in zip(rows, matches, strict=True)}
    return ToolResult(text, quotes, numbers=numbers or new_numbers("; ".join(values), ""), exact=bool(numbers))


def _with_column(question: str, match: Match, model: Model) -> list[Match]:
    """The question names a row, but none of its headers: the model says which one it means, if any."""
    headers = {header: at for at, (header, _) in enumerate(match.row.cells) if header and at != match.label}
    asked = prompt(__file__, "table_column", headers=list(headers), question=question)
    with suppress(ModelError):
        if (column := pick(model, asked, "column", [*headers, "none"])) in headers:
            return [replace(match, columns=[headers[column]])]
    return []


def _opening(library: DocumentIndex, question: str) -> ToolResult | None:
    """Asked what a document is about, it gives the document's own first sentences."""
    chosen = library.named_in(question) or library.documents
    if len(chosen) != 1 or not _WHOLE_FILE.search(question):
        return None
    if set(terms(question)) - _FILE_WORDS - set(terms(Path(chosen[0].path).name)):
        return None
    quotes = [
        sentence
        for passage in as_passages(documents.opening(chosen[0].path, 20))
        for sentence in passage.sentences()
        if len(sentence.text.split()) > 7 and sentence.text.endswith(".")
    ][:OPENING_SENTENCES]
    return ToolResult(f"It begins: “{quotes[0].text}”", dict.fromkeys(quotes, "")) if quotes else None
