"""The private pages: editions with their buttons, the archive, reports, files, and the sources that a run names."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import AliasChoices, BaseModel, Field

from agents.briefing.parts import ListedTask
from agents.digest.ratings import rate_story
from agents.draft.verdicts import give_verdict
from agents.inbox.marks import change_mark
from agents.runner import after_run, catalog
from agents.runner.page.contents import Edition, paper_of, part_of
from agents.runner.page.rendering import render, sections
from daybreak.web.search import MOST_MATCHES, Query, find, searchable_reports, with_found_line
from daybreak.web.views import Form, view
from memory import documents, interactions
from memory.errors import DaybreakError, UsageError
from memory.interactions import Interaction
from memory.ratings import Kind
from tools.evidence.terms import share_in
from tools.files import read_limited
from tools.outputs import LARGEST_OUTPUT, is_own_output
from tools.report.blocks import Link
from tools.report.wording import long_date, quoted
from tools.tables import MAX_BYTES
from tools.text import decode, one_line
from tools.web.addresses import link_to

_MEDIA_TYPES = {".svg": "image/svg+xml", ".html": "text/html"}

router = APIRouter(include_in_schema=False)
_SET_OR_UNDO = AliasChoices("set", "undo")  # Each button sends one of these, with its value.
_MARK_KEY = r"^((done|mute|task):[0-9a-f]{12}|later:[0-9a-f]{12}:[0-9-]{10})$"
LINES_AROUND = 40
TASK_LISTS = ("focus", "overdue", "due_today", "planned", "waiting", "marked")


def warm_up() -> None:
    """Compile the templates and read the archive's text while the user is still opening the link."""
    with suppress(DaybreakError):  # The page says it when it is asked for.
        front_page()
        searchable_reports()


@router.get("/")
def front_page() -> Response:
    return HTMLResponse(render(catalog.load_settings(), controls=True))


@router.get("/editions/{name}")
def edition_page(name: str) -> Response:
    try:
        day = date.fromisoformat(name)
    except ValueError:
        raise HTTPException(404, f"There is no edition named {quoted(name)}. The archive lists them by date.") from None
    if not interactions.has_edition(day):
        raise HTTPException(404, f"There is no edition of {long_date(day)}. The archive lists those that there are.")
    return HTMLResponse(render(catalog.load_settings(), day, controls=True))


@router.get("/archive")
def archive_page(q: str = "") -> Response:
    if not q.strip():
        return view("archive", typed="", days=interactions.edition_days())
    try:
        matches = find(Query(q))
    except UsageError as error:
        return view("archive", 422, typed=q, problem=str(error))
    return view("archive", typed=q, matches=matches, more=len(matches) == MOST_MATCHES)


def _logged_run_or_404(number: str) -> Interaction:
    catalog.open_home()
    try:
        return interactions.get(int(number))
    except (UsageError, ValueError):
        raise HTTPException(404, "There is no such report. It may have been forgotten. Try the archive.") from None


@router.get("/runs/{number}")
def report_page(number: str, q: str = "") -> Response:
    run = _logged_run_or_404(number)
    paper, section = None, ""
    if run.day:
        part, paper = part_of(run.agent, [run]), paper_of(run)
        paper = replace(paper, figures=part.figures)
        if part.is_whole:
            section = sections(Edition(date.fromisoformat(run.day), [run], {run.agent: part}), controls=True)
    body = with_found_line(section or (paper.html(served=True) if paper else ""), Query(q))
    return view("report", run=run, paper=paper, body=body, is_section=bool(section))


@router.get("/files/{name}")
def output_file(name: str) -> Response:
    """Serve a file of the output folder, if Daybreak wrote it: the folder may be part of a notes vault."""
    path = catalog.load_settings().output_dir / name
    plain = re.fullmatch(r"\w[^/\\:\0]{0,200}", name)
    if not (plain and is_own_output(path) and path.is_file()):
        raise HTTPException(404, f"Daybreak has no file {quoted(name)}.")
    return Response(read_limited(path, LARGEST_OUTPUT), media_type=_MEDIA_TYPES.get(path.suffix, "text/plain"))


class RateForm(BaseModel):
    day: date
    story: str
    rating: Kind = Field(validation_alias=_SET_OR_UNDO)


class MarkForm(BaseModel):
    box: str = Field(validation_alias=_SET_OR_UNDO, pattern=_MARK_KEY)
    anchor: str = "mail"


class ReviewForm(BaseModel):
    id: int
    verdict: Literal["approve", "reject"] = Field(validation_alias=_SET_OR_UNDO)


@router.post("/rate")
def rate(fields: Form, request: Request) -> Response:
    form = RateForm.model_validate(fields)
    rate_story(form.story, form.day, form.rating, holds="set" in fields)
    return _redirect_to_button(request, f"story-{form.story}")


@router.post("/mark")
def mark(fields: Form, request: Request) -> Response:
    """Set or undo a mark on a task or a mail: done, not today, or never this sender."""
    form, settings = MarkForm.model_validate(fields), catalog.open_home()
    change_mark(form.box, holds="set" in fields)
    after_run.refresh_page(settings)
    return _redirect_to_button(request, form.anchor)


@router.post("/review")
def review(fields: Form, request: Request) -> Response:
    form, settings = ReviewForm.model_validate(fields), catalog.open_home()
    give_verdict(form.id, {"approve": 1, "reject": -1}[form.verdict] if "set" in fields else 0)
    after_run.refresh_page(settings)
    return _redirect_to_button(request, f"run-{form.id}")


def _redirect_to_button(request: Request, anchor: str) -> Response:
    page = re.search(r"/(editions|runs)/[\d-]+$", request.headers.get("referer", "").partition("?")[0])
    return RedirectResponse(f"{page[0] if page else '/'}#{anchor}", 303)


def source_links(run: Interaction) -> list[tuple[int, str, str]]:
    """The number, name and address of each source of an answer."""
    links = []
    for source in run.data["sources"]:
        page = f", page {source['page']}" if source.get("page", 0) > 1 else ""
        web = Link("", link_to(source["url"], _quotes_from_source(run, source)[0])).target if "url" in source else None
        links.append((source["n"], source["title"] + page, web or f"/runs/{run.id}/sources/{source['n']}#found"))
    return links


@router.get("/runs/{number}/sources/{n}")
def source_at_its_quoted_line(number: str, n: int) -> Response:
    run = _logged_run_or_404(number)
    local = (source for source in run.data.get("sources", []) if "url" not in source)
    if not (cited := next((source for source in local if source["n"] == n), None)):
        raise HTTPException(404, "That answer has no such source.")
    quotes = _quotes_from_source(run, cited)
    stored = documents.of_file(cited["file"]) if "file" in cited else []
    lines = [line for passage in stored for line in passage.text.splitlines()] or cited.get("text", "").splitlines()
    pages = [passage.page for passage in stored for _ in passage.text.splitlines()] or [0] * len(lines)

    def likeness_to_quote(at: int) -> tuple[bool, bool, float]:
        is_on_page, has_quote = pages[at] == cited.get("page"), one_line(quotes[0]) in one_line(lines[at])
        return is_on_page, has_quote, share_in(quotes[0], lines[at])

    at = max(range(len(lines)), key=likeness_to_quote, default=0)
    return _page_around_line(cited["title"], cited.get("file", ""), lines or quotes, at)


@router.get("/runs/{number}/tasks/{key}")
def task_file_at_its_line(number: str, key: str) -> Response:
    run = _logged_run_or_404(number)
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
    start = max(at - LINES_AROUND, 0)
    shown = lines[start : at + LINES_AROUND + 1]
    return view("source", title=title, place=place, lines=shown, found=at - start, is_whole=shown == lines)
