"""The private pages: editions, single reports, files and the archive."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from agents.runner.catalog import load_settings, open_home
from agents.runner.page.contents import Edition, paper_of, part_of
from agents.runner.page.rendering import render, sections
from daybreak.web.search import MOST_MATCHES, Query, find, searchable_reports, with_found_line
from daybreak.web.views import view
from memory import archive, interactions
from memory.errors import DaybreakError, UsageError
from memory.interactions import Interaction
from tools.files import read_limited
from tools.outputs import LARGEST_OUTPUT, is_own_output
from tools.report.wording import long_date, quoted

_MEDIA_TYPES = {".svg": "image/svg+xml", ".html": "text/html"}

router = APIRouter(include_in_schema=False)


def warm_up() -> None:
    """Compile the templates and read the archive's text while the user is still opening the link."""
    with suppress(DaybreakError):  # The page says it when it is asked for.
        front_page()
        searchable_reports()


@router.get("/")
def front_page() -> Response:
    return HTMLResponse(render(load_settings(), controls=True))


@router.get("/editions/{name}")
def edition_page(name: str) -> Response:
    try:
        day = date.fromisoformat(name)
    except ValueError:
        raise HTTPException(404, f"There is no edition named {quoted(name)}. The archive lists them by date.") from None
    if not archive.has_edition(day):
        raise HTTPException(404, f"There is no edition of {long_date(day)}. The archive lists those that there are.")
    return HTMLResponse(render(load_settings(), day, controls=True))


@router.get("/archive")
def archive_page(q: str = "") -> Response:
    """The list of all editions, or the matches of a search for `q`."""
    if not q.strip():
        return view("archive", typed="", days=archive.days())
    try:
        matches = find(Query(q))
    except UsageError as error:
        return view("archive", 422, typed=q, problem=str(error))
    return view("archive", typed=q, matches=matches, more=len(matches) == MOST_MATCHES)


def logged_run(number: str) -> Interaction:
    """The logged run with the id that an address gives. Raises a 404 if there is none."""
    open_home()
    try:
        return interactions.get(int(number))
    except (UsageError, ValueError):
        raise HTTPException(404, "There is no such report. It may have been forgotten. Try the archive.") from None


@router.get("/runs/{number}")
def report_page(number: str, q: str = "") -> Response:
    """The page of one run's report, with the line that best matches the search `q` marked."""
    run = logged_run(number)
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
    path = load_settings().output_dir / name
    plain = re.fullmatch(r"\w[^/\\:\0]{0,200}", name)
    if not (plain and is_own_output(path) and path.is_file()):
        raise HTTPException(404, f"Daybreak has no file {quoted(name)}.")
    return Response(read_limited(path, LARGEST_OUTPUT), media_type=_MEDIA_TYPES.get(path.suffix, "text/plain"))
