"""Serves a script's folder on loopback, for `file:` URLs."""

from __future__ import annotations

import functools
import threading
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any, BinaryIO

from pytest_aite.support.loopback_server import LoopbackServer
from pytest_aite.support.system.host import IS_WINDOWS, content_type
from pytest_aite.support.urls import host_of, is_loopback


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_head(self) -> BinaryIO | None:
        below = Path(self.translate_path(self.path)).relative_to(self.directory)
        # A foreign Host is a web page that has pointed its own name at loopback.
        is_local = is_loopback(host_of(f"http://{self.headers.get('Host')}") or "")
        if not is_local or any(part.startswith(".") for part in below.parts):
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        return super().send_head()

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def guess_type(self, path: Any) -> str:
        kind = (IS_WINDOWS and content_type(path)) or super().guess_type(path)
        return f"{kind}; charset=utf-8" if kind.startswith("text/") and _is_utf8(Path(path)) else kind

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


def _is_utf8(path: Path) -> bool:
    try:
        path.read_text(encoding="utf-8")
    except (OSError, ValueError):
        return False
    return True


class _Server(LoopbackServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Chrome drops connections whenever a page is left."""


class FileServers:
    def __init__(self) -> None:
        self._servers: dict[Path, _Server] = {}

    def origin_of(self, folder: Path) -> str:
        if folder not in self._servers:
            server = self._servers[folder] = _Server(functools.partial(_Handler, directory=str(folder)))
            threading.Thread(target=server.serve_forever, args=(0.05,), name="pytest-aite files", daemon=True).start()
        return f"http://127.0.0.1:{self._servers[folder].server_port}"

    def close(self) -> None:
        while self._servers:
            _, server = self._servers.popitem()
            server.shutdown()
            server.server_close()
