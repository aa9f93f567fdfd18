"""Puts the entries of a page's view into lines. Each is a target with a comment, or a comment alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pytest_aite.browser.agent_types import Json
from pytest_aite.engine.context.locator import Locator
from pytest_aite.language.printer import string_literal

_MAX_TEXT = 300
_FIRST_OPTIONS = 12
_KINDS = {"editor": "rich text", "select": "select", "file": "file", "password": "password"}
_TOLD_BY_ROLE = ("text", "custom", "other", "combobox", "listbox", "slider", "range")
_FLAGS = ("filled", "selected", "multiple", "required", "disabled", "read_only")


@dataclass(frozen=True)
class LineWriter:
    redact: Callable[[str], str]
    """It comes before any cut, which could fall inside a secret."""

    def line(self, entry: Json, locator: Locator | None, depth: int) -> str:
        told = dict(locator.levels[-1]) if locator else {}
        remark = ", ".join(self._remarks(entry, told))
        return "  " * depth + "  ".join(filter(None, [str(locator or ""), remark and f"# {remark}"]))

    def _quoted(self, text: str) -> str:
        text = self.redact(text)
        return string_literal(text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}…")

    def _remarks(self, entry: Json, told: dict[str, object]) -> Iterator[str]:
        if entry["kind"] == "more":
            yield f"{entry['count']:,} more items of this list are left out"
            return
        state, words = entry.get("state"), entry["words"]
        kind = "frame" if entry["kind"] == "frame" else entry["role"]
        if state:
            kind = (kind or "clickable") if state["kind"] in _TOLD_BY_ROLE else state["kind"]
            kind = _KINDS.get(kind, kind)
        elif entry["kind"] == "text" and kind not in ("heading", "alert", "status", "image", "tooltip"):
            kind = ""
        is_told = words.rstrip(":* ") in (str(value).rstrip(":* ") for value in told.values())
        shown = "" if is_told or not words else self._quoted(words)
        if head := f"{'' if kind == told.get('role') else kind} {shown}".strip():
            yield head
        yield from self._of_state(state, told) if state else ()

    def _of_state(self, state: Json, told: dict[str, object]) -> Iterator[str]:
        if (value := state["value"]) is not None:
            yield f"value {self._quoted(value)}" if value else "empty"
        if state["placeholder"] and "placeholder" not in told:
            yield f"placeholder {self._quoted(state['placeholder'])}"
        if state["range"]:
            yield "from {} to {}".format(*map(self._quoted, state["range"]))
        if state["checked"] is not None:
            yield {True: "checked", False: "unchecked"}.get(state["checked"], "partly checked")
        if state["expanded"] is not None:
            yield "expanded" if state["expanded"] else "collapsed"
        yield from (flag.replace("_", "-") for flag in _FLAGS if state[f"is_{flag}"])
        if state["is_invalid"]:
            yield f"invalid: {self._quoted(state['complaint'])}" if state["complaint"] else "invalid"
        if options := state["options"]:
            more = " …" * (len(options) > _FIRST_OPTIONS)
            yield f"options {' '.join(map(self._quoted, options[:_FIRST_OPTIONS]))}{more}"
