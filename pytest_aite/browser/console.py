"""What pages throw and log, and what their security policies stop."""

from __future__ import annotations

import dataclasses
from collections import deque

from pytest_aite.browser import events
from pytest_aite.results.records import ERROR_TYPES, ConsoleMessage, MessageType

MAX_MESSAGES = 100
"""Of each kind, so that chatter cannot push an exception out."""


class ConsoleLog:
    def __init__(self) -> None:
        self._messages = {kind: deque[ConsoleMessage](maxlen=MAX_MESSAGES) for kind in MessageType}
        self._pushed_out: ConsoleMessage | None = None
        """It keeps `no-errors` failing, even if each later rejection is handled after all."""

    def messages(self) -> list[ConsoleMessage]:
        return sorted((one for some in self._messages.values() for one in some), key=lambda message: message.at)

    def errors(self) -> list[str]:
        """What `no-errors` is about."""
        errors = [one for one in (self._pushed_out, *self.messages()) if one and one.kind in ERROR_TYPES]
        return [
            f"console.error: {one.text}" if one.kind in (MessageType.CAUGHT, MessageType.ERROR) else one.text
            for one in errors
        ]

    def follow(self, page: str, event: events.Event) -> bool:
        """Whether the event may have changed the errors."""
        if isinstance(event, events.MessageLogged):
            return self._add(dataclasses.replace(event.message, tab=page))
        if isinstance(event, events.RejectionHandled):
            rejections = self._messages[MessageType.REJECTION]
            if handled := [one for one in rejections if (one.tab, one.key) == (page, event.key)]:
                rejections.remove(handled[-1])
            return True
        return False

    def _add(self, message: ConsoleMessage) -> bool:
        kept = self._messages[message.kind]
        if len(kept) == MAX_MESSAGES and message.kind in ERROR_TYPES:
            self._pushed_out = self._pushed_out or kept[0]
        kept.append(message)
        return message.kind in ERROR_TYPES
