"""An HTTP server that only this machine can reach."""

from __future__ import annotations

from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from pytest_aite.support.system.host import IS_WINDOWS


class LoopbackServer(ThreadingHTTPServer):
    # On Windows this would let it take a port that is in use.
    allow_reuse_address = not IS_WINDOWS

    def __init__(self, handler: Callable[..., BaseHTTPRequestHandler], port: int = 0) -> None:
        """Raises OSError."""
        super().__init__(("127.0.0.1", port), handler)

    def server_bind(self) -> None:
        # HTTPServer would look its own name up, which can take half a minute on macOS.
        TCPServer.server_bind(self)
        self.server_port = self.socket.getsockname()[1]
