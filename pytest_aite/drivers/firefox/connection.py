"""WebDriver BiDi over Firefox's WebSocket. Commands, results and events stay plain JSON."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import itertools
import json
import logging
from collections.abc import Callable
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from pytest_aite.browser.errors import ConnectionLost, ProtocolError
from pytest_aite.drivers.futures import mapped, optional

Json = dict[str, Any]
_CLOSED = "the browser has closed"

_log = logging.getLogger(__name__)


class BidiConnection:
    def __init__(self, on_event: Callable[[str, Json], None], on_lost: Callable[[], None]) -> None:
        self.is_lost = False
        self._on_event, self._on_lost = on_event, on_lost
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[str, asyncio.Future[Json]]] = {}
        self._unsent: asyncio.Queue[str] = asyncio.Queue()
        self._socket: ClientConnection | None = None
        self._tasks: list[asyncio.Task[None]] = []

    async def open(self, port: int) -> None:
        """Raises OSError."""
        options: Json = {"max_size": None, "max_queue": None, "compression": None, "ping_interval": None, "proxy": None}
        try:
            self._socket = await connect(f"ws://127.0.0.1:{port}/session", open_timeout=None, **options)
        except WebSocketException as error:
            raise OSError(f"it refuses the connection ({type(error).__name__})") from None
        self._tasks = [asyncio.create_task(self._read(self._socket)), asyncio.create_task(self._write(self._socket))]

    def send(self, command: str, /, **params: object) -> asyncio.Future[Json]:
        """Commands go out in the order of these calls, whether or not their results are awaited."""
        result: asyncio.Future[Json] = optional(asyncio.get_running_loop().create_future())
        if self.is_lost:
            result.set_exception(ConnectionLost(_CLOSED))
            return result
        number = next(self._ids)
        self._waiting[number] = command, result
        self._unsent.put_nowait(json.dumps({"id": number, "method": command, "params": params}))
        return result

    def tell(self, command: str, /, **params: object) -> asyncio.Future[None]:
        return mapped(self.send(command, **params), lambda _: None)

    def abort(self) -> None:
        if self._socket:
            self._socket.transport.abort()

    async def close(self) -> None:
        self.abort()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _write(self, socket: ClientConnection) -> None:
        with contextlib.suppress(WebSocketException):
            while True:
                await socket.send(await self._unsent.get())

    async def _read(self, socket: ClientConnection) -> None:
        try:
            with contextlib.suppress(WebSocketException):
                while True:
                    text = await socket.recv()
                    try:
                        self._dispatch(json.loads(text))
                    except Exception:
                        _log.exception("a message from Firefox could not be handled")
                    # Firefox holds its next message back until this one is acknowledged, which the system would put
                    # off for 40 ms if we sent nothing.
                    await socket.pong()
        finally:
            self.is_lost = True
            self._tasks[1].cancel()
            for _, result in self._waiting.values():
                if not result.done():
                    result.set_exception(ConnectionLost(_CLOSED))
            self._on_lost()

    def _dispatch(self, message: Json) -> None:
        if message["type"] == "event":
            self._on_event(message["method"], message["params"])
        elif (waiting := self._waiting.pop(message["id"], None)) and not waiting[1].done():
            command, result = waiting
            if message["type"] == "error":
                result.set_exception(ProtocolError(f"{command}: {message['error']}: {message['message']}"))
            else:
                result.set_result(message["result"])


def text_value(text: str) -> Json:
    return {"type": "string", "value": text}


def bytes_in(value: Json) -> bytes:
    given: str = value["value"]
    return base64.b64decode(given) if value["type"] == "base64" else given.encode(errors="replace")


def text_in(value: Json) -> str:
    return bytes_in(value).decode(errors="replace")


def channel(name: str) -> Json:
    """A function for a script, whose calls come as `script.message` events."""
    return {"type": "channel", "value": {"channel": name}}
