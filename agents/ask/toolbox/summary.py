"""A summary of one of the user's files, in checked sentences."""

import math
from pathlib import Path

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.toolbox.files import file_named
from memory import documents
from memory.errors import DaybreakError
from tools.evidence.language import language_of
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, word_count
from tools.model.tokens import estimate_tokens
from tools.personal.documents.index import as_passages
from tools.report.blocks import Bullets
from tools.writer.piece import as_quotation, sentences_of, whole_sentences
from tools.writer.writing import Writer

SENTENCES, WORDS = 5, 100
TASK = f"Summarise this document in {SENTENCES} short sentences, with its main facts. Add nothing."


def summarise(session: Session, path: str) -> ToolResult:
    """a summary of a document

    "path": its name, or words of its name.
    """
    model, indexed = session.run.model, session.library.documents
    file = Path(indexed[0].path) if len(indexed) == 1 and session.offline else file_named(session, path)
    if not (whole := as_passages(documents.of_file(str(file)))):
        raise DaybreakError(f"{file.name} has no text among your documents.")
    read = _evenly_spread(whole, model.budget.evidence * 3 // 2)
    if len(read) < len(whole):
        session.run.hint(f"The summary rests on {len(read)} of the file's {len(whole):,} passages, spread over it.")
    told = sentences_of(Writer(model, language_of(whole[0].text)).write(TASK, read, WORDS))
    openings = [first for passage in read for first in whole_sentences(passage)[:1] or passage.sentences()[:1]]
    told = told or list(map(as_quotation, openings[:SENTENCES]))
    lines = list(dict.fromkeys(sentence.text for sentence in told))
    fitting = [line for at, line in enumerate(lines) if word_count(" ".join(lines[: at + 1])) <= ANSWER_WORDS]
    quotes = {sentence.quotes[0]: sentence.text for sentence in told if sentence.quotes}
    answer = " ".join(fitting) or first_words(" ".join(lines))
    return ToolResult(answer, quotes, [Bullets(lines)], brief=f"{file.name}, in short:")


def _evenly_spread(passages: list[Passage], tokens: int) -> list[Passage]:
    """The first two passages, where most texts say what they are, and every nth after, to about that many tokens."""
    step = math.ceil(sum(estimate_tokens(passage.text) for passage in passages) / tokens) or 1
    return [*passages[:2], *passages[1 + step :: step]]
