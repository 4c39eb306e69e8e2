"""From a question to a checked answer with its file and page, or to none."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from memory import documents
from memory.documents import StoredPassage
from tools.evidence.answering import answer_question
from tools.evidence.meaning import closeness
from tools.evidence.passages import Document
from tools.evidence.question import Question
from tools.evidence.terms import terms
from tools.model.client import Model, pick
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.personal.documents.cells import Match, as_number, find_cells, question_terms, with_total
from tools.personal.documents.index import DocumentIndex
from tools.text import sentences

PASSAGES_READ = 10
SENTENCES_WEIGHED = 8
TABLE_COVERS = 0.5
ALL_BUT_A_VERB = 0.75
# Cosines between a question and a sentence, and between a question and a column's header.
SAME_SUBJECT = 0.6
NEAR_HEADER = 0.4
OPENING_SENTENCES = 3
_WHOLE_FILE = re.compile(r"(?i)\b(?:summari[sz]e|summary|overview|gist|about\W*$)")
_MEASURE = re.compile(r"(?<![\d.,])\d[\d.,]* ?(%|[^\W\d]+)")
_SIZE = re.compile(r"(?i)\b(?:big|large|size)\b")
_FILE_WORDS = frozenset(terms("summarise summary overview gist give tell document paper pdf file text article please"))
_ASKING_WORDS = frozenset(terms("table give list say show number value figure"))


@dataclass(frozen=True)
class Cited:
    text: str
    quote: str
    path: str
    page: int


@dataclass(frozen=True)
class Found:
    text: str
    short: str
    """The value or the few words asked for; else the quote that holds them."""
    citations: list[Cited]
    values: list[str] = field(default_factory=list)
    """The numbers in the table cells that answer."""


def answer_from(library: DocumentIndex, question: str, model: Model) -> Found | None:
    if opening := _opening(library, question):
        return opening
    passages = library.search(question, PASSAGES_READ)
    matches = find_cells(question, library.by_words(question, rows=True))
    table = _share(question, matches[0].terms.union(*(match.label_terms for match in matches))) if matches else 0
    if matches and matches[0].columns and table >= max(TABLE_COVERS, _prose_share(question, passages)):
        return _from_table(matches)
    if found := _from_prose(question, passages, model):
        return found
    if matches and not matches[0].columns:
        matches = _with_column(question, matches[0], model) or (
            with_total(matches[0]) if table >= ALL_BUT_A_VERB else []
        )
        return _from_table(matches) if matches else None
    return _from_table(matches) if table >= TABLE_COVERS else None


def coverage_in(library: DocumentIndex, question: str) -> float:
    """The largest share of the question's words that one passage or table row has. It calls no model."""
    passages = [*library.by_words(question, rows=False)[:10], *library.by_words(question, rows=True)[:10]]
    return max((_share(question, frozenset(terms(f"{_title(one)} {one.text}"))) for one in passages), default=0)


def paraphrase(question: str, passages: list[StoredPassage], model: Model) -> Cited | None:
    """A sentence that says what is asked in other words. People don't know how their contracts put things."""
    every = [(passage, sentence) for passage in passages[:PASSAGES_READ] for sentence in sentences(passage.text)]
    every.sort(key=lambda pair: -_share(question, frozenset(terms(f"{_title(pair[0])} {pair[1]}"))))
    asked = Question(question)
    fitting = [
        (passage, sentence)
        for passage, sentence in every[:SENTENCES_WEIGHED]
        if asked.name_terms <= set(terms(f"{_title(passage)} {passage.text}"))
    ]
    nearness = closeness(question, [sentence for _, sentence in fitting], model)
    if not nearness or max(nearness) < SAME_SUBJECT:
        return None
    passage, sentence = fitting[nearness.index(max(nearness))]
    return Cited(sentence, sentence, passage.path, passage.page)


def _title(passage: StoredPassage) -> str:
    return " ".join(filter(None, [re.sub(r"[_-]", " ", Path(passage.path).stem), passage.heading]))


def _share(question: str, present: frozenset[str]) -> float:
    wanted = question_terms(question) - _ASKING_WORDS
    return len(wanted & present) / max(len(wanted), 1)


def _prose_share(question: str, passages: list[StoredPassage]) -> float:
    texts = (f"{_title(passage)} {sentence}" for passage in passages for sentence in sentences(passage.text))
    return max((_share(question, frozenset(terms(text))) for text in texts), default=0)


def _from_prose(question: str, passages: list[StoredPassage], model: Model) -> Found | None:
    texts = [Document(_title(passage), passage.text) for passage in passages]
    answer = answer_question(question, texts, model)
    if answer is None:
        near = paraphrase(question, passages, model)
        return Found(f"“{near.quote}”", near.quote, [near]) if near else None
    quoted = [(quote.text, passages[quote.document]) for quote in answer.quotes]
    short, said = answer.short, answer.text
    if short and _has_rival(question, short, [text for text, _ in quoted]):
        short, said = None, said.removeprefix(f"{short}. ")
    citations = [Cited(short or text, text, passage.path, passage.page) for text, passage in quoted]
    return Found(said, answer.short or answer.quotes[0].text, citations)


def _has_rival(question: str, short: str, quotes: list[str]) -> bool:
    """Whether another quote fits as well and has another figure in the same unit. Then the quotes stand alone."""
    if not (figure := _MEASURE.search(short)):
        return False
    shares = [_share(question, frozenset(terms(quote))) for quote in quotes]
    return any(
        share >= shares[0] and figure[0] not in quote and any(one[1] == figure[1] for one in _MEASURE.finditer(quote))
        for quote, share in zip(quotes[1:], shares[1:], strict=True)
    )


def _from_table(matches: list[Match]) -> Found:
    title = next(iter(sentences(matches[0].row.title)), "").rstrip(".")
    text = ". ".join(match.text for match in matches) + (f" (in “{title}”)." if title else ".")
    citations = [Cited(match.text, match.row.printed, match.passage.path, match.passage.page) for match in matches]
    values = [value for match in matches for value in match.values]
    return Found(text, "; ".join(values), citations, list(filter(None, map(as_number, values))))


def _with_column(question: str, match: Match, model: Model) -> list[Match]:
    """The question names a row, but none of its headers: the model says which one it means, if any."""
    headers = {header: at for at, (header, _) in enumerate(match.row.cells) if header and at != match.label}
    try:
        column = pick(
            model,
            prompt(__file__, "table_column", headers=list(headers), question=question),
            "column",
            [*headers, "none"],
        )
    except ModelError:
        return []
    if column not in headers:
        return []
    # A small model seldom says none, so its choice needs a second opinion.
    asked = _SIZE.sub("area size", question.replace(match.row.cells[match.label][1], ""))
    is_near = set(terms(asked)) & set(terms(column)) or max(closeness(asked, [column], model) or [0]) >= NEAR_HEADER
    return [replace(match, columns=[headers[column]])] if is_near else []


def _opening(library: DocumentIndex, question: str) -> Found | None:
    """Asked what a document is about, it gives the document's own first sentences."""
    chosen = library.named_in(question) or library.documents
    if len(chosen) != 1 or not _WHOLE_FILE.search(question):
        return None
    if set(terms(question)) - _FILE_WORDS - set(terms(Path(chosen[0].path).name)):
        return None
    citations = [
        Cited(sentence, sentence, passage.path, passage.page)
        for passage in documents.opening(chosen[0].path, 20)
        for sentence in sentences(passage.text)
        if len(sentence.split()) > 7 and sentence.endswith(".")
    ][:OPENING_SENTENCES]
    return Found(f"It begins: “{citations[0].quote}”", "", citations) if citations else None
