"""A summary of one of the user's files, in checked sentences."""

import math
from pathlib import Path

from agents.ask.look import look
from agents.ask.result import NOT_IN_FILES, ToolResult
from agents.ask.session import Session
from memory import documents
from tools.evidence.passages import ANSWER_WORDS, Document, Passage, first_words, word_count
from tools.evidence.ranking import BEARS
from tools.evidence.retelling import as_quote, retell, whole_sentences
from tools.evidence.terms import terms
from tools.model.tokens import estimate_tokens
from tools.personal.documents.index import as_passages
from tools.report.blocks import Bullets

SENTENCES = 5


def summarise(session: Session) -> ToolResult:
    """a summary of a document"""
    model = session.run.model
    if not (file := _file_meant(session)):
        return NOT_IN_FILES
    whole = as_passages(documents.of_file(file.url))
    read = _spread(whole, model.budget.evidence * 3 // 2)
    if len(read) < len(whole):
        session.run.hint(f"The summary rests on {len(read)} of the file's {len(whole):,} passages, spread over it.")
    told = retell(f"a summary of “{file.title}”", read, model, SENTENCES)
    told = (
        told
        or [as_quote(one) for passage in read for one in whole_sentences(passage)[:1] or passage.sentences()[:1]][
            :SENTENCES
        ]
    )
    lines = list(dict.fromkeys(one.text for one in told))
    fitting = [line for at, line in enumerate(lines) if word_count(" ".join(lines[: at + 1])) <= ANSWER_WORDS]
    quotes = {one.quotes[0]: one.text for one in told}
    answer = " ".join(fitting) or first_words(" ".join(lines))
    return ToolResult(answer, quotes, [Bullets(lines)], brief=f"{Path(file.url).name}, in short:")


def _file_meant(session: Session) -> Document | None:
    """The only one, else the one whose name has most of the request's words, else the one that the look found."""
    library, asked, found = session.library, set(terms(session.question)), look(session)
    among = library.named_in(session.question) or library.documents
    paths = list(dict.fromkeys(passage.document.url for passage in found.passages if passage.document.page))
    shared = {one.path: len(asked.intersection(terms(Path(one.path).stem))) for one in among}
    most = max(shared.values(), default=0)
    named = [
        path for path in dict.fromkeys([*paths, *shared]) if shared.get(path) == most and (most or len(among) == 1)
    ]
    for path in named or (paths if found.score >= BEARS else []):
        if passages := as_passages(documents.of_file(path)[:1]):
            return passages[0].document
    return None


def _spread(passages: list[Passage], tokens: int) -> list[Passage]:
    """The opening, where most texts say what they are, and then every so many."""
    step = math.ceil(sum(estimate_tokens(passage.text) for passage in passages) / tokens) or 1
    return [*passages[:2], *passages[1 + step :: step]]
