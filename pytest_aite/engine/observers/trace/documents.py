"""Makes a document's snapshots fit for a trace: with no secret, no script, and no URL that a browser would load."""

from __future__ import annotations

import bisect
import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_aite.browser.agent_types import Json
from pytest_aite.engine.observers.trace.styles import AssetTable
from pytest_aite.support import credentials
from pytest_aite.support.secrets import Secrets, Span, masked

NodeRecord = list[Any]
"""As extension/agent/snapshots.js describes it."""
_LOADED = ("src", "poster", "background", "href", "xlink:href")
_SET_ASIDE = frozenset(
    """srcset imagesrcset ping action formaction data manifest autofocus autoplay is target download sandbox allow
    csp loading attributionsrc xml:base""".split()
)
_DROPPED = ("srcdoc", "nonce", "integrity")
_LINKS = ("a", "area", "svg:a")
_FRAMES = ("iframe", "frame", "object", "embed", "fencedframe")
_STYLES = ("style", "svg:style")
_MIN_CREDENTIAL = 12


class DocumentCleaner:
    def __init__(self, assets: AssetTable, secrets: Secrets) -> None:
        self._assets, self._secrets = assets, secrets
        self._masks: defaultdict[tuple[int, int], set[Span]] = defaultdict(set)
        """By a record's identity and a child's place in it. A field's value has the place -1."""
        self._base, self._at = "", 0.0

    def clean(self, texts: Sequence[str], moments: Sequence[tuple[int, float]]) -> list[Json]:
        """One snapshot for each moment, which is a count of the texts and a time.

        What lay between two moments is left out. That includes a secret that was only half typed.
        """
        counts = [0, *(count for count, _ in moments)]
        snapshots = [_joined(texts[start:end]) for start, end in itertools.pairwise(counts)]
        nodes: dict[int, NodeRecord] = {}
        for snapshot in snapshots if self._secrets.values else ():
            nodes.update((record[0], record) for record in snapshot["nodes"])
            self._find_secrets(nodes)
        for snapshot, (_, self._at) in zip(snapshots, moments, strict=True):
            self._base = snapshot["page"].pop("base")
            snapshot["nodes"] = list(map(self._clean, snapshot["nodes"]))
        return snapshots

    def _find_secrets(self, nodes: dict[int, NodeRecord]) -> None:
        """A secret may be spread over several elements."""
        pieces = list(_texts_in(nodes))
        starts = [0, *itertools.accumulate(len(text) for _, text in pieces)]
        for start, end in self._secrets.spans_in("".join(text for _, text in pieces)):
            for at in range(bisect.bisect_right(starts, start) - 1, bisect.bisect_left(starts, end)):
                self._masks[pieces[at][0]].add((max(start - starts[at], 0), end - starts[at]))

    def _text(self, record: NodeRecord, place: int, text: str) -> str:
        return self._hidden(masked(text, self._masks.get((id(record), place), ())))

    def _hidden(self, text: str) -> str:
        text = self._secrets.redact(text.encode(errors="replace").decode())
        return credentials.redact_urls(text) if "://" in text or "eyJ" in text else text

    def _clean(self, record: NodeRecord) -> NodeRecord:
        number, tag, pairs, children, *rest = record
        attributes = dict(zip(pairs[::2], pairs[1::2], strict=True))
        state: Json = dict(*rest)
        if tag == "#image":
            return record
        if tag == "#rule" or tag in _STYLES:
            is_used = not state.get("is_off") and "rules" not in state
            text = "".join(child for child in children if isinstance(child, str) and is_used)
            children = [self._assets.css(text, self._base, self._at)]
        else:
            children = [self._text(record, at, one) if isinstance(one, str) else one for at, one in enumerate(children)]
        if tag == "link":
            is_sheet = "stylesheet" in attributes.get("rel", "").lower().split() and not state.get("is_off")
            state = {"sheet": self._reference(attributes.get("href", "")) if is_sheet else None}
            tag = "style" if is_sheet else "template"
        if source := state.pop("source", None):
            attributes["src"] = source
        if "value" in state:
            is_credential = attributes.get("type", "").lower() == "hidden" and _is_credential(
                attributes, state["value"]
            )
            state["value"] = credentials.HIDDEN if is_credential else self._text(record, -1, state["value"])
            attributes.update({"value": state["value"]} if "value" in attributes else {})
        if "files" in state:
            state["files"] = list(map(self._hidden, state["files"]))
        cleaned = [part for name, value in attributes.items() for part in self._attribute(tag, name, value)]
        tag = "iframe" if tag in _FRAMES and tag != "frame" else tag
        return [number, tag, cleaned, children, *([state] if state else [])]

    def _attribute(self, tag: str, name: str, value: str) -> tuple[str, ...]:
        """Names and values in turn. A URL that is taken out stays readable under another name."""
        key = name.lower()
        if key.startswith("on") or key in _DROPPED:
            return ()
        if key in _LOADED or key in _SET_ASIDE:
            is_inline = value.startswith(("data:", "#"))
            kept = (f"data-aite-{key.replace(':', '-')}", credentials.redact_urls(self._hidden(value)))
            if key in _SET_ASIDE or tag in (*_FRAMES, "style", "template", "audio", "source", "track"):
                return kept
            reference = "#" if tag in _LINKS else None if (tag, key) == ("video", "src") else self._reference(value)
            return (*((name, reference) if reference else ()), *(() if is_inline and reference == value else kept))
        if key == "style" or (tag.startswith("svg:") and "url(" in value.lower()):
            return name, self._assets.css(value, self._base, self._at)
        if len(value) >= _MIN_CREDENTIAL and credentials.is_credential_name(key):
            return name, credentials.HIDDEN
        return name, self._hidden(value)

    def _reference(self, url: str) -> str | None:
        return self._assets.reference(url, self._base, self._at)


def _is_credential(attributes: dict[str, str], value: str) -> bool:
    named = f"{attributes.get('name', '')} {attributes.get('id', '')}"
    return bool(value) and (credentials.is_credential_name(named) or credentials.redact_text(value) != value)


def _joined(texts: Sequence[str]) -> Json:
    parts = list(map(json.loads, texts))
    nodes = {record[0]: record for part in parts for record in part["nodes"]}
    handles = [handle for part in parts for handle in part["handles"]]
    return {"page": parts[-1]["page"], "handles": handles, "nodes": list(nodes.values())}


def _texts_in(nodes: dict[int, NodeRecord]) -> Iterator[tuple[tuple[int, int], str]]:
    """In the page's order."""
    stack: list[int | tuple[tuple[int, int], str]] = [0]
    seen = set()
    while stack:
        if not isinstance(top := stack.pop(), int):
            yield top
        elif top not in seen and (record := nodes.get(top)) and record[1] not in _STYLES:
            seen.add(top)
            state: Json = dict(*record[4:])
            children = (one if isinstance(one, int) else ((id(record), at), one) for at, one in enumerate(record[3]))
            value = [((id(record), -1), state["value"])] if "value" in state else []
            stack += reversed([*value, *([state["root"]] if "root" in state else []), *children])
