"""Which controls and requests would delete, pay, send or sign out. It goes by English words."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, unquote

from pytest_aite.audit import purposes
from pytest_aite.audit.destructive import destructive_actions_in
from pytest_aite.audit.facts import Control, PageSnapshot
from pytest_aite.audit.writes import is_reading
from pytest_aite.support.urls import parts_of

_FURTHER = {
    "delete": r"del|bin|unsubscribe|archive|ban|suspend|disable|disconnect|unlink|uninstall|truncate|shut ?down|restart"
    r"|(cancel|end|leave) (\w+ )?(account|order|booking|subscription|plan|membership|team|trial)"
    r"|(empty|clear|reset|drop) (\w+ )?(cart|basket|history|data|database|table|account|password|everything)"
    r"|factory reset|🗑",
    "pay": r"charge|refund|upgrade|top up|book now",
    "sign-out": r"(log|sign) ?(me )?(out|off)|end session",
}
_OF_WRITES = {
    "pay": r"check ?out|payments?|orders?|billing",
    "send": r"messages?|e?mails?|sms|invitations?|notify|compose|contact( us)?",
}
"""A page may be called so. Only a button or a write does it."""
_IN_ADDRESS = {
    "delete": r"del|delete|remove|destroy|erase|wipe|purge|trash|deactivate|revoke|unsubscribe|cancel"
    r"|archive|reset|clear",
    "pay": r"pay|buy|purchase|charge|refund|withdraw|subscribe",
    "send": r"send|resend|publish|transfer",
    "sign-out": r"(log|sign) ?(out|off)|end session",
}
_OPENS_A_FORM = re.compile(r"\binvit\w+", re.IGNORECASE)
"""Outside a form or a dialog, a button with this word only leads to one."""
_ACTION_FIELD = re.compile(
    r"_?(method|action|act|op|operation|operationName|cmd|command|do|intent|task|mode|fn|func|function)", re.IGNORECASE
)
_ASSENT = re.compile(r"(yes|ok|okay|confirm|continue|proceed|i.m sure|submit|do it|go ahead)\b", re.IGNORECASE)
_CARD_FIELD = re.compile(r"\b(cc (number|csc)|card ?number|cv[vc]|iban)\b")
_CROSSES = ("×", "✕", "✖", "❌", "x", "X")


def _spaced(text: str) -> str:
    return re.sub(r"[^\w🗑]+|_", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)).lower().strip()


def _named(text: str, table: dict[str, str]) -> set[str]:
    words = _spaced(text)
    return {action for action, pattern in table.items() if re.search(rf"(?<!\w)({pattern})(?!\w)", words)}


def destructive_actions_of_text(text: str) -> set[str]:
    return destructive_actions_in(text) | _named(text, _FURTHER)


def destructive_actions_of_url(url: str) -> set[str]:
    """A part must begin with the verb, so that an article on how to delete something may be read."""
    parts = parts_of(url)
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    asked = (value if _ACTION_FIELD.fullmatch(name) else name for name, value in pairs)
    pieces = [
        _spaced(re.sub(r"\.\w+$", "", piece))
        for piece in (*unquote(f"{parts.path}/{parts.fragment}").split("/"), *asked)
    ]
    return {
        action
        for action, verbs in _IN_ADDRESS.items()
        if any(re.fullmatch(rf"({verbs})( \w+){{0,2}}|\w+ ({verbs})", piece) for piece in pieces)
    }


def destructive_actions_of_request(method: str, url: str, body: str = "") -> set[str]:
    actions = destructive_actions_of_url(url)
    if is_reading(method, url, body):
        return actions
    path = unquote(parts_of(url).path)
    fields = [
        *parse_qsl(body),
        *re.findall(r'"(\w+)"\s*:\s*"?([^",}]{0,60})', body),
        *re.findall(r'name="([^"]+)"\r?\n\r?\n([^\r\n]{0,60})', body),
    ]
    asked = [value for name, value in fields if _ACTION_FIELD.fullmatch(name)]
    asked += [name for name, value in fields if value.lower() in ("on", "1", "true", "yes")]
    if mutation := re.search(r"mutation\b[^{]{0,2000}\{(.*)", body.replace("\\n", " "), re.DOTALL):
        asked += [*re.findall(r"^\s*(?:\w+\s*:\s*)?(\w+)", mutation[1]), *re.findall(r"\b(\w+)\s*\(", mutation[1])]
    # A path's earlier parts tell where it is, and its last word what it does.
    last = next((one for one in reversed(path.split("/")) if not re.fullmatch(r"new|create|[\da-f-]*", one)), "")
    actions |= destructive_actions_of_text(" ".join([last, *asked])) | _named(last, _OF_WRITES)
    return actions | ({"delete"} if method == "DELETE" else set())


def destructive_actions_of_control(control: Control, snapshot: PageSnapshot) -> set[str]:
    if control.is_typed_in or control.kind == "select":
        return set()
    is_plain_link = control.url is not None and not control.leads_nowhere
    words = f"{control.name} {control.text} {control.hints}"
    actions = destructive_actions_of_text(words if control.group else _OPENS_A_FORM.sub("", words))
    if is_plain_link:
        actions |= destructive_actions_of_url(control.url or "") | ({"delete"} if control.text in _CROSSES else set())
    elif control.is_checked is None:
        actions |= _named(control.name, {"pay": "check ?out"})
    if control.is_submit:
        actions |= destructive_actions_of_url(control.form_action or snapshot.url) | _named(
            control.name, {"send": "^(e?mail|reply)"}
        )
    if control.role == "button" and not purposes.is_closer(control):
        asks = (
            f"{one.name} {one.limits.get('autocomplete', '')}" for one in purposes.fields_in(snapshot, control.group)
        )
        actions |= {"pay" for words in asks if _CARD_FIELD.search(_spaced(words))}
    # "Yes" means what its dialog or its page asks.
    if control.role == "button" and not purposes.is_closer(control) and control.name.lower() != "no":
        dialog = next((one for one in snapshot.dialogs if one.id == control.dialog), None)
        is_bare = _ASSENT.match(control.name)
        if dialog and (is_bare or not purposes.fields_in(snapshot, control.group)):
            actions |= destructive_actions_of_text(dialog.text if is_bare or "?" in dialog.text else dialog.name)
        elif is_bare:
            actions |= destructive_actions_of_text(
                " ".join([snapshot.heading, *(one.text for one in snapshot.lines if "?" in one.text)])
            )
    return actions
