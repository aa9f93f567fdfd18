"""Turns Chrome's reports of what pages throw and log into neutral events."""

from __future__ import annotations

import re
import time

from pytest_aite.browser import events
from pytest_aite.drivers.chromium.connection import Json
from pytest_aite.results.records import MAX_TEXT, ConsoleMessage, MessageType

# Chrome has only a sentence for these.
_REFUSAL = re.compile(r"Failed to load module script|Refused to execute script from|Failed to find a valid digest")


def console_event(method: str, params: Json) -> events.Event | None:
    if method == "Runtime.exceptionRevoked":
        return events.RejectionHandled(params["exceptionId"])
    message = _message_of(method, params)
    return events.MessageLogged(message) if message and not message.source.startswith("chrome-extension://") else None


def _message_of(method: str, params: Json) -> ConsoleMessage | None:
    match method:
        case "Runtime.exceptionThrown":
            return _thrown(params["exceptionDetails"])
        case "Runtime.consoleAPICalled":
            return _logged(params)
        case "Audits.issueAdded" if found := params["issue"]["details"].get("contentSecurityPolicyIssueDetails"):
            return None if found["isReportOnly"] else _stopped(found)
        case "Log.entryAdded" if _REFUSAL.match((entry := params["entry"])["text"]) and entry["level"] == "error":
            return ConsoleMessage(MessageType.REFUSED, entry["text"][:MAX_TEXT], time.monotonic(), "", *_place(entry))
    return None


def _thrown(details: Json) -> ConsoleMessage:
    thrown = _shown(details["exception"]) if "exception" in details else ""
    kind = MessageType.REJECTION if "promise" in details["text"][:30] else MessageType.EXCEPTION
    text, key = f"{details['text']} {thrown}".strip()[:MAX_TEXT], details["exceptionId"]
    return ConsoleMessage(
        kind, text, time.monotonic(), "", *_place(details if "url" in details else _top(details)), key=key
    )


def _logged(event: Json) -> ConsoleMessage:
    kind = {"error": MessageType.ERROR, "warning": MessageType.WARNING}.get(event["type"], MessageType.LOG)
    if kind is MessageType.ERROR and any(value.get("subtype") == "error" for value in event["args"]):
        kind = MessageType.CAUGHT
    return ConsoleMessage(
        kind, " ".join(map(_shown, event["args"]))[:MAX_TEXT], time.monotonic(), "", *_place(_top(event))
    )


def _stopped(violation: Json) -> ConsoleMessage:
    inline = {"kInlineViolation": "inline code", "kEvalViolation": "eval"}
    what = inline.get(violation["contentSecurityPolicyViolationType"], "an operation")
    url, directive = violation.get("blockedURL", "")[:MAX_TEXT], violation["violatedDirective"][:100]
    place = _place(violation.get("sourceCodeLocation", {}))
    return ConsoleMessage(
        MessageType.POLICY, f"{directive} forbids {url or what}", time.monotonic(), "", *place, directive, url
    )


def _top(event: Json) -> Json:
    return next(iter(event.get("stackTrace", {}).get("callFrames", [])), {})


def _place(frame: Json) -> tuple[str, int]:
    return frame.get("url", "")[:MAX_TEXT], frame.get("lineNumber", -1) + 1


def _shown(value: Json) -> str:
    text = str(value.get("value", value.get("description", value.get("type", ""))))
    return text.partition("\n    at ")[0]
