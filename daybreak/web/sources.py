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
        web = Link("", link_to(source["url"], _quotes(run, source)[0])).target if "url" in source else None
        links.append((source["n"], source["title"] + page, web or f"/runs/{run.id}/sources/{source['n']}#found"))
    return links


@router.get("/runs/{number}/sources/{n}")
def source(number: str, n: int) -> Response:
    run = logged_run(number)
    if not (found := next((one for one in run.data.get("sources", []) if one["n"] == n and "url" not in one), None)):
        raise HTTPException(404, "That answer has no such source.")
    quotes = _quotes(run, found)
    stored = documents.of_file(found["file"]) if "file" in found else []
    lines = [line for passage in stored for line in passage.text.splitlines()] or found.get("text", "").splitlines()
    pages = [passage.page for passage in stored for _ in passage.text.splitlines()] or [0] * len(lines)

    def fit(at: int) -> tuple[bool, bool, float]:
        return (
            pages[at] == found.get("page"),
            one_line(quotes[0]) in one_line(lines[at]),
            share_in(quotes[0], lines[at]),
        )

    at = max(range(len(lines)), key=fit, default=0)
    return _around(found["title"], found.get("file", ""), lines or quotes, at)


@router.get("/runs/{number}/tasks/{key}")
def task(number: str, key: str) -> Response:
    run = logged_run(number)
    listed = (one for name in TASK_LISTS if run.agent == "briefing" for one in run.data.get(name, []))
    tasks = (one for one in map(ListedTask.model_validate, listed) if one.key == key and one.file)
    if not (found := next(tasks, None)):
        raise HTTPException(404, "That briefing has no such task.")
    content = read_limited(file := Path(found.file), MAX_BYTES)
    if file.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        return _around(file.name, f"{file}, row {found.line}", [found.title], 0)
    lines = decode(content).splitlines() or [""]
    # The file may have been edited since.
    at = max(range(len(lines)), key=lambda at: (found.title in lines[at], -abs(at + 1 - found.line)))
    return _around(file.name, f"{file}, line {at + 1}", lines, at)


def _quotes(run: Interaction, source: dict[str, Any]) -> list[str]:
    return [one["quote"] for one in run.data["findings"] if source["n"] in one["sources"]] or [""]


def _around(title: str, place: str, lines: list[str], at: int) -> Response:
    start = max(at - LINES_AROUND, 0)
    shown = lines[start : at + LINES_AROUND + 1]
    return view("source", title=title, place=place, lines=shown, found=at - start, is_whole=shown == lines)
