"""What pages throw and log, and what their security policies stop."""

from __future__ import annotations

import re
import time
from collections import deque
from dataclasses import dataclass
from enum import StrEnum

from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.network.journal import MAX_TEXT

MAX_MESSAGES = 100
"""Of each kind, so that chatter cannot push an exception out."""


class MessageType(StrEnum):
    EXCEPTION = "exception"
    REJECTION = "rejection"
    CAUGHT = "caught"
    """An Error that was handed to `console.error`, as frameworks do with what they catch."""
    ERROR = "error"
    WARNING = "warning"
    LOG = "log"
    POLICY = "policy"
    REFUSED = "refused"
    """Chrome would not run a script, for its type or its integrity."""


@dataclass(frozen=True)
class ConsoleMessage:
    kind: MessageType
    text: str
    at: float
    tab: str = ""
    source: str = ""
    """The script's address."""
    line: int = 0
    directive: str = ""
    blocked_url: str = ""
    key: object = None


# Chrome has only a sentence for these.
_REFUSAL = re.compile(r"Failed to load module script|Refused to execute script from|Failed to find a valid digest")
_ERRORS = (MessageType.EXCEPTION, MessageType.REJECTION, MessageType.CAUGHT, MessageType.ERROR)


class ConsoleLog:
    def __init__(self) -> None:
        self._messages = {kind: deque[ConsoleMessage](maxlen=MAX_MESSAGES) for kind in MessageType}
        self._pushed_out: ConsoleMessage | None = None
        """It keeps `no-errors` failing, even if each later rejection is handled after all."""

    def messages(self) -> list[ConsoleMessage]:
        return sorted((one for some in self._messages.values() for one in some), key=lambda message: message.at)

    def errors(self) -> list[str]:
        """What `no-errors` is about."""
        errors = [one for one in (self._pushed_out, *self.messages()) if one and one.kind in _ERRORS]
        return [
            f"console.error: {one.text}" if one.kind in (MessageType.CAUGHT, MessageType.ERROR) else one.text
            for one in errors
        ]

    def follow(self, tab: str, method: str, event: Json) -> bool:
        """Take in a protocol event, and say whether it may have changed the errors."""
        match method:
            case "Runtime.exceptionThrown":
                return self._add(_thrown(tab, event["exceptionDetails"]))
            case "Runtime.exceptionRevoked":
                rejections = self._messages[MessageType.REJECTION]
                if handled := [one for one in rejections if one.key == (tab, event["exceptionId"])]:
                    rejections.remove(handled[-1])
                return True
            case "Runtime.consoleAPICalled":
                return self._add(_logged(tab, event))
            case "Audits.issueAdded" if found := event["issue"]["details"].get("contentSecurityPolicyIssueDetails"):
                return not found["isReportOnly"] and self._add(_stopped(tab, found))
            case "Log.entryAdded" if _REFUSAL.match((entry := event["entry"])["text"]) and entry["level"] == "error":
                return self._add(
                    ConsoleMessage(MessageType.REFUSED, entry["text"][:MAX_TEXT], time.monotonic(), tab, *_place(entry))
                )
        return False

    def _add(self, message: ConsoleMessage) -> bool:
        if message.source.startswith("chrome-extension://"):
            return False
        kept = self._messages[message.kind]
        if len(kept) == MAX_MESSAGES and message.kind in _ERRORS:
            self._pushed_out = self._pushed_out or kept[0]
        kept.append(message)
        return message.kind in _ERRORS


def _thrown(tab: str, details: Json) -> ConsoleMessage:
    thrown = _shown(details["exception"]) if "exception" in details else ""
    kind = MessageType.REJECTION if "promise" in details["text"][:30] else MessageType.EXCEPTION
    text, key = f"{details['text']} {thrown}".strip()[:MAX_TEXT], (tab, details["exceptionId"])
    return ConsoleMessage(
        kind, text, time.monotonic(), tab, *_place(details if "url" in details else _top(details)), key=key
    )


def _logged(tab: str, event: Json) -> ConsoleMessage:
    kind = {"error": MessageType.ERROR, "warning": MessageType.WARNING}.get(event["type"], MessageType.LOG)
    if kind is MessageType.ERROR and any(value.get("subtype") == "error" for value in event["args"]):
        kind = MessageType.CAUGHT
    return ConsoleMessage(
        kind, " ".join(map(_shown, event["args"]))[:MAX_TEXT], time.monotonic(), tab, *_place(_top(event))
    )


def _stopped(tab: str, violation: Json) -> ConsoleMessage:
    inline = {"kInlineViolation": "inline code", "kEvalViolation": "eval"}
    what = inline.get(violation["contentSecurityPolicyViolationType"], "an operation")
    url, directive = violation.get("blockedURL", "")[:MAX_TEXT], violation["violatedDirective"][:100]
    place = _place(violation.get("sourceCodeLocation", {}))
    return ConsoleMessage(
        MessageType.POLICY, f"{directive} forbids {url or what}", time.monotonic(), tab, *place, directive, url
    )


def _top(event: Json) -> Json:
    return next(iter(event.get("stackTrace", {}).get("callFrames", [])), {})


def _place(frame: Json) -> tuple[str, int]:
    return frame.get("url", "")[:MAX_TEXT], frame.get("lineNumber", -1) + 1


def _shown(value: Json) -> str:
    text = str(value.get("value", value.get("description", value.get("type", ""))))
    return text.partition("\n    at ")[0]
