"""A web site on loopback whose pages a test sets."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Visit:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Site:
    """A body is text, bytes, a dict or list (sent as JSON), or an iterator of bytes (streamed).

    It may also be a function from the `Visit` to a body, or to (status, headers, body).
    """

    def __init__(self):
        self.pages, self.requests = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                address = urlsplit(self.path)
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                visit = Visit(self.command, address.path, dict(parse_qsl(address.query)), self.headers, sent)
                site.requests.append(visit)
                status, headers, body = site.pages.get(visit.path, (404, {}, "not found"))
                if callable(body):
                    body = body(visit)
                    if isinstance(body, tuple):
                        status, headers, body = body
                with suppress(OSError):
                    self.send(status, dict(headers), body)

            def send(self, status, headers, body):
                if isinstance(body, dict | list):
                    body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
                if isinstance(body, str):
                    body = body.encode()
                if isinstance(body, bytes):
                    body, headers = [body], {"Content-Length": str(len(body))} | headers
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for chunk in body:
                    self.wfile.write(chunk)

            do_GET = do_POST = do_PUT = do_HEAD = do_PROPFIND = do_REPORT = answer

            def log_message(self, *args):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self.server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, path, body, status=200, headers=None):
        self.pages[path] = (status, headers or {}, body)
        return self.url + path

    def close(self):
        self.server.shutdown()
        self.server.server_close()
