"""Puts the server together, opens its port and runs it."""

import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from daybreak.web import api, asking, reader, views
from daybreak.web.guard import Guard, lasting_token
from memory.errors import DaybreakError, UsageError
from memory.secrets import keep_secret, redact
from tools.text import printable


def create_app(guard: Guard) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from other people's servers.
    app = FastAPI(title="Daybreak", version=version("daybreak"), docs_url=None, redoc_url=None)
    app.state.jobs = api.Jobs()
    app.add_middleware(guard.around)  # `app.middleware` would add a task and a stream to each request.
    for router in (api.router, reader.router, asking.router):
        app.include_router(router)

    @app.get("/docs", include_in_schema=False)
    def docs(request: Request) -> Response:
        return views.view("docs", spec=app.openapi(), address=request.base_url, open=guard.on_loopback)

    for kind in (HTTPException, RequestValidationError, ValidationError, DaybreakError):
        app.add_exception_handler(kind, _error_as_page_or_json)
    return app


def _error_as_page_or_json(request: Request, error: Exception) -> Response:
    headers: Mapping[str, str] | None = None
    detail: object
    if isinstance(error, RequestValidationError | ValidationError):
        # The input is not echoed: it may be long, or impossible to write as JSON.
        status = 422
        detail = [
            {
                "loc": [printable(part) if isinstance(part, str) else part for part in fault["loc"]],
                "msg": printable(fault["msg"].removeprefix("Value error, ")),
                "type": fault["type"],
            }
            for fault in error.errors()
        ]
        message = "The page that sent this is out of date. Go back, reload it, and try again."
    elif isinstance(error, HTTPException):
        status, detail, message, headers = error.status_code, error.detail, error.detail, error.headers
        if status in (404, 405) and message == HTTPStatus(status).phrase:
            message = "There is no page at this address."
    else:
        status = 422 if isinstance(error, UsageError) else 500
        message = printable(redact(str(error)))
        detail = message = api.without_local_paths(message) if request.state.is_guest else message
    if views.is_from_a_person(request):
        return views.error_page(status, message)
    return JSONResponse({"detail": detail}, status, headers)


@contextmanager
def listening(host: str, port: int, *, new_token: bool = False) -> Iterator[tuple[Guard, Callable[[], None]]]:
    """Open the port, and yield the guard, which has the link, and a function that serves until it is stopped."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise DaybreakError(f"Can't listen on {host} port {port}: {error}. Choose another --port or --host.") from None
    with listener:
        # Else a reply's body waits 40 ms for its headers to be acknowledged. asyncio sets it only on its own sockets.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        guard = Guard(host, listener.getsockname()[1], lasting_token(renew=new_token))
        keep_secret(guard.token)
        # An access log would hold the token.
        config = uvicorn.Config(create_app(guard), access_log=False, log_level="warning", timeout_graceful_shutdown=1)

        def run() -> None:
            threading.Thread(target=reader.warm_up, daemon=True).start()
            uvicorn.Server(config).run([listener])

        yield guard, run
