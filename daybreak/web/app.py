"""Puts the server together."""

from collections.abc import Mapping
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from daybreak.web import api, asking, buttons, chatting, guests, reader, sources
from daybreak.web.guard import Guard
from daybreak.web.jobs import Jobs
from daybreak.web.views import is_from_a_person, problem, view
from memory.errors import DaybreakError, UsageError
from memory.secrets import redact
from tools.text import printable


def create_app(guard: Guard) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from other people's servers.
    app = FastAPI(title="Daybreak", version=version("daybreak"), docs_url=None, redoc_url=None)
    app.state.jobs = Jobs()
    app.middleware("http")(guard.check)
    for router in (api.router, reader.router, buttons.router, asking.router, chatting.router, sources.router):
        app.include_router(router)

    @app.get("/docs", include_in_schema=False)
    def docs(request: Request) -> Response:
        return view("docs", spec=app.openapi(), address=request.base_url, open=guard.on_loopback)

    for kind in (HTTPException, RequestValidationError, ValidationError, DaybreakError):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    """JSON for a program, and a page for a person."""
    headers: Mapping[str, str] | None = None
    detail: object
    if isinstance(error, RequestValidationError | ValidationError):
        # The input is not echoed: it may be long, or impossible to write as JSON.
        faults = [
            {
                "loc": [printable(part) if isinstance(part, str) else part for part in fault["loc"]],
                "msg": printable(fault["msg"].removeprefix("Value error, ")),
                "type": fault["type"],
            }
            for fault in error.errors()
        ]
        status, detail = 422, faults
        message = "The page that sent this is out of date. Go back, reload it, and try again."
    elif isinstance(error, HTTPException):
        status, detail, message, headers = error.status_code, error.detail, error.detail, error.headers
        if status in (404, 405) and message == HTTPStatus(status).phrase:
            message = "There is no page at this address."
    else:
        status = 422 if isinstance(error, UsageError) else 500
        message = printable(redact(str(error)))
        detail = message = guests.told(message) if request.state.is_guest else message
    if is_from_a_person(request):
        return problem(status, message)
    return JSONResponse({"detail": detail}, status, headers)
