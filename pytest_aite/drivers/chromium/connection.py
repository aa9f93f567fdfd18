"""Chrome's debugging protocol, over the pipe that it was started with.

Commands are built by mycdp. Responses and events stay plain JSON, so a field or an event that is new stops nothing.
"""

from __future__ import annotations

import asyncio
import base64
import itertools
import json
import logging
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from mycdp import runtime

from pytest_aite.browser.errors import ConnectionLost, PageClosed, ProtocolError
from pytest_aite.drivers.futures import mapped

Json = dict[str, Any]
CdpCommand = Generator[Json, Json, Any]
CdpListener = Callable[[str, Json], None]
BROWSER = ""
"""The id of the browser's own session."""

_log = logging.getLogger(__name__)


class CdpConnection(asyncio.Protocol):
    def __init__(self, on_lost: Callable[[], None]) -> None:
        self.is_lost = False
        self.listeners: dict[str, CdpListener] = {}
        self.observers: list[Callable[[str, str, Json], None]] = []
        """They get each event with its session's id, before a listener can let a new target run."""
        self._on_lost = on_lost
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[str, str, asyncio.Future[Json]]] = {}
        self._received = bytearray()
        self._unsent: list[str] = []

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.Transport = transport

    def send(self, command: CdpCommand, session: str = BROWSER) -> asyncio.Future[Json]:
        """Commands go out in the order of these calls, whether or not their responses are awaited."""
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        request = {**next(command), "id": next(self._ids)}
        if self.is_lost:
            reply.set_exception(ConnectionLost("the browser has closed"))
            return reply
        if session:
            request["sessionId"] = session
        self._waiting[request["id"]] = (session, request["method"], reply)
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._flush)
        self._unsent.append(f"{json.dumps(request)}\0")
        return reply

    def _flush(self) -> None:
        """One write for all, since each wakes Chrome and takes the processor from us."""
        unsent, self._unsent = self._unsent, []
        if not self._transport.is_closing():
            self._transport.write("".join(unsent).encode())

    def end_session(self, session: str) -> None:
        self.listeners.pop(session, None)
        self._fail(PageClosed("the page has closed"), session)

    def close(self) -> None:
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self._received += data
        if b"\0" in data:
            *messages, self._received = self._received.split(b"\0")
            for message in messages:
                try:
                    self._dispatch(json.loads(message.decode(errors="replace")))
                except Exception:
                    _log.exception("a message from Chrome could not be handled")

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_lost = True
        self._fail(ConnectionLost("the browser has closed"))
        self._on_lost()

    def _dispatch(self, message: Json) -> None:
        if "id" not in message:
            session, params = message.get("sessionId", BROWSER), message.get("params", {})
            for observer in self.observers:
                observer(session, message["method"], params)
            if listener := self.listeners.get(session):
                listener(message["method"], params)
        elif waiting := self._waiting.pop(message["id"], None):
            _, method, reply = waiting
            if reply.done():
                return
            if "error" in message:
                reply.set_exception(ProtocolError(f"{method}: {message['error'].get('message')}"))
            else:
                reply.set_result(message.get("result", {}))

    def _fail(self, error: Exception, only_session: str | None = None) -> None:
        for number, (session, _, reply) in list(self._waiting.items()):
            if only_session in (None, session):
                del self._waiting[number]
                if not reply.done():
                    reply.set_exception(error)


@dataclass(frozen=True)
class Session:
    """The protocol's line to one page, cross-site frame or worker."""

    connection: CdpConnection
    id: str

    def send(self, command: CdpCommand) -> asyncio.Future[Json]:
        return self.connection.send(command, self.id)

    def tell(self, *commands: CdpCommand) -> asyncio.Future[None]:
        """Done when all are, or one has failed."""
        sent = [self.send(command) for command in commands]
        return mapped(sent[0] if len(sent) == 1 else asyncio.gather(*sent), lambda _: None)

    def flush_events(self) -> asyncio.Future[None]:
        """A session's events come before its later answers."""
        return self.tell(runtime.evaluate("0", silent=True))


def body_in(result: Json) -> bytes:
    body: str = result["body"]
    return base64.b64decode(body) if result["base64Encoded"] else body.encode(errors="replace")
