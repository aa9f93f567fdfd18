"""Serves the verdict page to this machine's user alone."""

from __future__ import annotations

import contextlib
import hmac
import json
import secrets
import socket
import sys
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from pytest_aite.report.gallery import Gallery
from pytest_aite.support.errors import UserError
from pytest_aite.support.loopback_server import LoopbackServer
from pytest_aite.tools.triage.failures import FailedTest
from pytest_aite.tools.triage.html import render_page, view_of
from pytest_aite.tools.triage.records import Verdict, VerdictKind
from pytest_aite.tools.triage.verdicts import VerdictService

MAX_BODY_BYTES = 16 * 1024
_LINGER_SECONDS = 1
_ALWAYS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_POLICY = "default-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    failure: int
    kind: VerdictKind


class _BadRequest(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class VerdictServer(LoopbackServer):
    """The token is in the URL and in a header. A cookie would go to every port of this machine."""

    def __init__(self, service: VerdictService, failures: Sequence[FailedTest], port: int = 0) -> None:
        """Raises OSError."""
        super().__init__(_VerdictHandler, port)
        self.service, self.failures, self.token = service, failures, secrets.token_urlsafe(32)
        self.on_verdict: Callable[[FailedTest, Verdict], object] = lambda failed, verdict: None
        self.url = f"http://127.0.0.1:{self.server_port}/?token={self.token}"

    def shutdown_request(self, request: Any) -> None:
        """Closing with a refused body unread would reset the connection, and the refusal would be lost."""
        deadline = time.monotonic() + _LINGER_SECONDS
        with contextlib.suppress(OSError):
            request.shutdown(socket.SHUT_WR)
            request.settimeout(_LINGER_SECONDS)
            while request.recv(65536) and time.monotonic() < deadline:
                pass
        self.close_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), (ConnectionError, TimeoutError)):
            super().handle_error(request, client_address)


class _VerdictHandler(BaseHTTPRequestHandler):
    server: VerdictServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._send(HTTPStatus(code), "text/plain", HTTPStatus(code).phrase.encode())

    def log_message(self, *_: Any, **__: Any) -> None:
        """Each URL holds the token."""

    def _answer(self, respond: Callable[[], None]) -> None:
        try:
            self._require_own_page()
            respond()
        except _BadRequest as refusal:
            self._send(refusal.status, "text/plain", str(refusal).encode(errors="replace"))

    def _require_own_page(self) -> None:
        hosts, port = self.headers.get_all("Host", []), self.server.server_port
        # A foreign Host is a web page that has pointed its own name at loopback.
        if hosts not in ([f"127.0.0.1:{port}"], [f"localhost:{port}"]):
            raise _BadRequest(HTTPStatus.FORBIDDEN, "this is not the server's own Host")
        if self.headers.get_all("Origin", []) not in ([], [f"http://{hosts[0]}"]):
            raise _BadRequest(HTTPStatus.FORBIDDEN, "this request came from a foreign Origin")
        if self.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            raise _BadRequest(HTTPStatus.FORBIDDEN, "this request came from another site: paste the URL instead")
        in_address = parse_qs(self.path.partition("?")[2]).get("token", [""])[0]
        given = in_address if self.command == "GET" else self.headers.get("X-Aite-Token", "")
        if not hmac.compare_digest(given.encode(errors="replace"), self.server.token.encode()):
            raise _BadRequest(HTTPStatus.FORBIDDEN, "the token is wrong: open the URL that aite verdict printed")

    def _get(self) -> None:
        path, folder = unquote(urlsplit(self.path).path), self.server.failures[0].folder.resolve()
        if path == "/":
            nonce = secrets.token_urlsafe(18)
            page = render_page(self.server.failures, self.server.token, nonce).encode()
            sources = (
                f"; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data: 'self'; connect-src 'self'"
            )
            self._send(HTTPStatus.OK, "text/html", page, sources)
            return
        file = (folder / path[1:]).resolve() if Gallery(folder).link(path[1:]) else None
        if not file or not file.is_relative_to(folder) or not file.is_file():
            raise _BadRequest(HTTPStatus.NOT_FOUND, "there is no such page")
        self._send(HTTPStatus.OK, "image/png", file.read_bytes())

    def _post(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdigit()) or "Transfer-Encoding" in self.headers:
            raise _BadRequest(HTTPStatus.LENGTH_REQUIRED, "the body needs a Content-Length")
        if len(length) > 9 or int(length) > MAX_BODY_BYTES:
            raise _BadRequest(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is over the limit of 16 KB")
        if self.path != "/verdicts":
            raise _BadRequest(HTTPStatus.NOT_FOUND, "there is no such page")
        if self.headers.get_content_type() != "application/json":
            raise _BadRequest(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the body must be JSON")
        try:
            given = _Given.model_validate_json(self.rfile.read(int(length)))
        except ValidationError:
            raise _BadRequest(HTTPStatus.BAD_REQUEST, "the body must name a failure and a kind of verdict") from None
        if not 1 <= given.failure <= len(self.server.failures):
            raise _BadRequest(HTTPStatus.NOT_FOUND, "there is no such failure")
        failed = self.server.failures[given.failure - 1]
        try:
            verdict = self.server.service.give(failed, given.kind)
        except UserError as error:
            raise _BadRequest(HTTPStatus.INTERNAL_SERVER_ERROR, str(error)) from None
        self.server.on_verdict(failed, verdict)
        self._send(HTTPStatus.OK, "application/json", json.dumps(view_of(verdict)).encode())

    def _send(self, status: HTTPStatus, kind: str, body: bytes, sources: str = "") -> None:
        self.send_response(status)
        own = {"Content-Type": kind + "; charset=utf-8" * kind.startswith("text/"), "Content-Length": str(len(body))}
        for name, value in (own | _ALWAYS | {"Content-Security-Policy": _POLICY + sources}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
