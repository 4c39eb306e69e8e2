"""Shows a source of an answer, or a task's list, at its place. Only what a logged run names can be opened."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from agents.briefing.parts import ListedTask
from daybreak.web.reader import logged_run
from daybreak.web.views import view
from memory import documents
from memory.interactions import Interaction
from tools.evidence.terms import share_in
from tools.files import read_limited
from tools.report.blocks import Link
from tools.tables import MAX_BYTES
from tools.text import decode, one_line
from tools.web.addresses import link_to

LINES_AROUND = 40
TASK_LISTS = ("focus", "overdue", "due_today", "planned", "waiting", "marked")

router = APIRouter(include_in_schema=False)


def source_links(run: Interaction) -> list[tuple[int, str, str]]:
    """The number, name and address of each source of an answer."""
    links = []
    for source in run.data["sources"]:
        page = f", page {source['page']}" if source.get("page", 0) > 1 else ""
        web = Link("", link_to(source["url"], _quotes_from_source(run, source)[0])).target if "url" in source else None
        links.append((source["n"], source["title"] + page, web or f"/runs/{run.id}/sources/{source['n']}#found"))
    return links


@router.get("/runs/{number}/sources/{n}")
def source_page(number: str, n: int) -> Response:
    """The page that shows an answer's local source number `n`, at the line that the answer quoted."""
    run = logged_run(number)
    local = (source for source in run.data.get("sources", []) if "url" not in source)
    if not (cited := next((source for source in local if source["n"] == n), None)):
        raise HTTPException(404, "That answer has no such source.")
    quotes = _quotes_from_source(run, cited)
    stored = documents.of_file(cited["file"]) if "file" in cited else []
    lines = [line for passage in stored for line in passage.text.splitlines()] or cited.get("text", "").splitlines()
    pages = [passage.page for passage in stored for _ in passage.text.splitlines()] or [0] * len(lines)

    def likeness_to_quote(at: int) -> tuple[bool, bool, float]:
        return (
            pages[at] == cited.get("page"),
            one_line(quotes[0]) in one_line(lines[at]),
            share_in(quotes[0], lines[at]),
        )

    at = max(range(len(lines)), key=likeness_to_quote, default=0)
    return _page_around_line(cited["title"], cited.get("file", ""), lines or quotes, at)


@router.get("/runs/{number}/tasks/{key}")
def task_page(number: str, key: str) -> Response:
    """The page that shows the file of a briefing's task, at the task's line."""
    run = logged_run(number)
    listed = (task for name in TASK_LISTS if run.agent == "briefing" for task in run.data.get(name, []))
    tasks = (task for task in map(ListedTask.model_validate, listed) if task.key == key and task.file)
    if not (found := next(tasks, None)):
        raise HTTPException(404, "That briefing has no such task.")
    content = read_limited(file := Path(found.file), MAX_BYTES)
    if file.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _page_around_line(file.name, f"{file}, row {found.line}", [found.title], 0)
    lines = decode(content).splitlines() or [""]
    # The file may have been edited since.
    at = max(range(len(lines)), key=lambda at: (found.title in lines[at], -abs(at + 1 - found.line)))
    return _page_around_line(file.name, f"{file}, line {at + 1}", lines, at)


def _quotes_from_source(run: Interaction, source: dict[str, Any]) -> list[str]:
    """The quotes that a run's answer took from the source, or one empty string if it took none."""
    return [finding["quote"] for finding in run.data.get("findings", []) if source["n"] in finding["sources"]] or [""]


def _page_around_line(title: str, place: str, lines: list[str], at: int) -> Response:
    """The page that shows the lines around the one at index `at`, with that one marked."""
    start = max(at - LINES_AROUND, 0)
    shown = lines[start : at + LINES_AROUND + 1]
    return view("source", title=title, place=place, lines=shown, found=at - start, is_whole=shown == lines)
