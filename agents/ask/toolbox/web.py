"""The web as a tool."""

from agents.ask.result import ToolResult, as_tool_result
from agents.ask.session import Session
from memory.errors import DaybreakError
from tools.evidence.passages import passages_of
from tools.text import shorten

MOST_HITS = 8
PAGES_READ = 5


def web_search(session: Session, query: str) -> ToolResult:
    """a public fact or news that the files lack"""
    from tools.evidence.web_pages import read_hits
    from tools.web.search import search
    from tools.writer.answering import answer_question

    run = session.run
    run.stage(f"Searching web: {shorten(query, 100)}")
    results = search([query], ["web"], limit=MOST_HITS)
    for warning in results.warnings:
        run.warn(warning)
    if results.warnings and not results.hits:
        raise DaybreakError("The web could not be searched.")
    fetched = read_hits(run, results.hits, PAGES_READ)
    if fetched.unread and not fetched.pages:
        run.warn(f"None of the pages found could be read: {next(iter(fetched.unread.values()))}.")
    passages = [passage for page in fetched.pages for passage in passages_of(page)]
    answer = answer_question(session.question, passages, run.model)
    return as_tool_result(answer) if answer else ToolResult(None, brief="Not found on the web.")
