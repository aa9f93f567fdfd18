"""The debugging protocol over a WebSocket, behind the face of a pipe's transport."""

from __future__ import annotations

import asyncio
import contextlib
import json
import urllib.request
from typing import Literal
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from pytest_aite.drivers.chromium.connection import CdpConnection
from pytest_aite.support.urls import is_loopback

_ASKING_SECONDS = 10


def _socket_of(address: str) -> str:
    """Behind a tunnel, the browser does not know the host by which it is reached."""
    parts = urlsplit(address)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_loopback(parts.hostname or "") else None))
    asked = parts._replace(path=f"{parts.path.rstrip('/').removesuffix('/json/version')}/json/version").geturl()
    try:
        with opener.open(asked, timeout=_ASKING_SECONDS) as reply:
            path = urlsplit(json.loads(reply.read(100_000))["webSocketDebuggerUrl"]).path
    except urllib.request.HTTPError as error:
        error.close()
        raise OSError(f"/json/version answers {error.code} there") from None
    except (ValueError, LookupError, TypeError):
        raise OSError("what answers there is no browser") from None
    return parts._replace(scheme=parts.scheme.replace("http", "ws"), path=path).geturl()


class WebSocketTransport:
    def __init__(self, socket: ClientConnection, connection: CdpConnection) -> None:
        self._socket, self._pipe = socket, connection
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue()
        self._tasks = [asyncio.create_task(self._read()), asyncio.create_task(self._write())]
        connection.connection_made(self)

    @classmethod
    async def open(cls, address: str, connection: CdpConnection) -> WebSocketTransport:
        """Raises OSError."""
        url = address if address.startswith("ws") else await asyncio.to_thread(_socket_of, address)
        proxy: Literal[True] | None = None if is_loopback(urlsplit(url).hostname or "") else True
        try:
            return cls(await connect(url, max_size=None, compression=None, ping_interval=None, proxy=proxy), connection)
        except WebSocketException as error:
            raise OSError(f"it refuses the connection ({type(error).__name__})") from None

    def write(self, data: bytes) -> None:
        for message in data.split(b"\0")[:-1]:
            self._unsent.put_nowait(message)

    def is_closing(self) -> bool:
        return self._pipe.is_lost

    def abort(self) -> None:
        self._socket.transport.abort()

    async def closed(self) -> None:
        await asyncio.wait(self._tasks)

    async def _read(self) -> None:
        try:
            with contextlib.suppress(WebSocketException):
                while True:
                    self._pipe.data_received(await self._socket.recv(decode=False) + b"\0")
        finally:
            self._tasks[1].cancel()
            self._pipe.connection_lost(None)

    async def _write(self) -> None:
        with contextlib.suppress(WebSocketException):
            while True:
                await self._socket.send(await self._unsent.get(), text=True)
