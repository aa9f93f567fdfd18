"""Makes a descriptor from what the page agent saw, without what varies between loads or must not be stored."""

from __future__ import annotations

import functools
import math
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pytest_aite.results.fingerprints import Descriptor
from pytest_aite.support.credentials import is_credential_name, without_path_tokens

VARIES = "#"
Seen = Mapping[str, Any]
"""An element's facts, under the names of a descriptor's fields, with `top` in place of `band`."""

_SAMPLED_OPTIONS = 8
_MAX_WORDS = 160
_MAX_CONTEXT = 80
_BAND_PIXELS = 150
_MONTHS = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
_MONTHS += "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
_WEEKDAYS = "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_DATE = re.compile(
    rf"""\b(?:{_WEEKDAYS},?\s+)?(?:
        \d{{4}}-\d\d-\d\d(?:T[\d:.]+Z?)? | \d{{1,4}}[./]\d\d?[./]\d{{2,4}}
      | (?:{_MONTHS})\.?\s+\d+(?:st|nd|rd|th)?(?:,?\s+\d{{4}})?
      | \d\d?(?:st|nd|rd|th|\.)?\s+(?:{_MONTHS})\b\.?(?:\s+\d{{4}})?
      | \d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[ap]\.?m\b\.?)?(?:\s+(?:GMT|UTC)[-+\d]*)?
      | (?:\d+|an?)\s?(?:s|m|h|d|sec|min|second|minute|hour|day|week|month|year)s?\s+ago
      | just\ now | (?:mon|tues|wednes|thurs|fri|satur|sun)day\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_COUNTER = re.compile(
    r"(?<=[(\[])\d+\+?(?=[^\d.,()\[\]$€£]*[)\]])|\b\d[\d,.]*\+?(?=\s(?:unread|new|online|views|visits|likes|comments|notifications))",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=\w*\d\w*\d)(?=\w*[a-z])\w{6,}\b|\d{5,}", re.IGNORECASE
)
_WITH_DIGITS = re.compile(r"[^\W_]*\d[^\W_]*(?:[-.,:][^\W_]*\d[^\W_]*)*")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_FRAMEWORK_ID = re.compile(r"[:«_]r_?[0-9a-z]{1,4}[:»_]", re.IGNORECASE)
_STYLE_HASH = re.compile(r"^(css|sc|jsx|svelte|emotion|ng|jss)-")
_STATE_CLASS = re.compile(
    r"hover|focus|active|touched|dirty|pristine|loading|ready|animat|enter|fade|^(is|has)-", re.IGNORECASE
)
_VARYING_KEY = re.compile(r"utm_|ref_?$|[fg]b?clid$|_ga$|.*code", re.IGNORECASE)


def placeholder_for(source: str) -> str:
    """A word that stands for a value, and is the same on every run. `source` is how the script spells the value."""
    return "value_" + "".join(chr(ord("a") + int(digit, 16)) for digit in f"{zlib.crc32(source.encode()) % 4096:03x}")


def without_varying_parts(text: str) -> str:
    """Each date, time, id and number is `#`."""
    return _WITH_DIGITS.sub(VARIES, _UUID.sub(VARIES, _DATE.sub(VARIES, text))) if _has_digits(text) else text


@dataclass(frozen=True)
class Normalizer:
    page: str = ""
    """The URL of the page."""
    base_path: str = ""
    named: str = ""
    """The target's own source. A number that the script names does not vary."""
    values: Mapping[str, str] = field(default_factory=dict)
    """Typed and other data, each with the word that stands for it."""
    omits: frozenset[str] = frozenset()
    """The fields that hold what is being checked or captured."""

    redact: Callable[[str], str] = str
    """Hides secrets, in all their forms."""

    def describe(self, seen: Seen) -> Descriptor:
        facts = {name: "" if name in self.omits else value for name, value in seen.items()}
        words, classes = self.words(facts["words"]), _classes(self.without_values(facts["classes"]))
        return Descriptor.model_construct(
            kind=facts["kind"],
            words=words,
            placeholder=self.words(facts["placeholder"]),
            beside="" if words else self.context(facts["beside"], keeps_small_numbers=True),
            testid=self.identifier(facts["testid"]),
            id=self.identifier(facts["id"]),
            name=self.identifier(facts["name"], keeps_small_numbers=True),
            href=self.address(facts["href"]),
            options=self._sample(facts.get("options", ())),
            shape=f"{facts['shape']} {classes}".strip() if facts.get("peers") else "",
            peers=facts.get("peers", 0),
            row=self.context(facts["row"]),
            heading=self.context(facts["heading"]),
            regions=facts["regions"],
            tag=facts["tag"],
            classes=classes,
            around=" | ".join(map(self.context, facts["around"] or ())).strip(" |"),
            path=facts["path"],
            section=self.identifier(facts.get("section", "")),
            band=int(2 * math.log2(1 + max(seen["top"], 0) / _BAND_PIXELS)),
            is_in_list=facts["is_in_list"],
            page=self.page_path,
        )

    def _sample(self, labels: Iterable[str]) -> str:
        """The least of their hashes, so that two lists with many options in common have some of these in common."""
        steady = {self.without_values(label).casefold() for label in labels}
        hashes = {f"{zlib.crc32(label.encode(errors='replace')) >> 16:04x}" for label in steady}
        return " ".join(sorted(hashes)[:_SAMPLED_OPTIONS])

    def without_values(self, text: str) -> str:
        text = text and self.redact(text)
        # Compiling a pattern costs far more than ruling a value out.
        lowered, is_plain = text.lower(), text.isascii() and "..." not in text
        values = [value for value, needed in self._needs if not is_plain or needed in lowered] if text else []
        if not values:
            return text
        pattern = "|".join(f"(?P<v{at}>{_value_regex(value)})" for at, value in enumerate(values))
        return re.sub(
            pattern, lambda found: self.values[values[int((found.lastgroup or "v0")[1:])]], text, flags=re.IGNORECASE
        )

    def words(self, text: str) -> str:
        """Other numbers stay, since Pay 5 is not Pay 50."""
        text = self.without_values(text)
        for pattern in (_DATE, _COUNTER, _CODE) if _has_digits(text) else ():
            text = pattern.sub(self._unless_named, text)
        return text[:_MAX_WORDS]

    def context(self, text: str, *, keeps_small_numbers: bool = False) -> str:
        text = self.without_values(text)
        if _has_digits(text):
            keep = keeps_small_numbers and re.fullmatch(r"\D*\d\d?\D*", text)
            text = text if keep else _WITH_DIGITS.sub(self._unless_named, _UUID.sub(VARIES, _DATE.sub(VARIES, text)))
        return text[:_MAX_CONTEXT].strip()

    def identifier(self, text: str, *, keeps_small_numbers: bool = False) -> str:
        if not text or re.search(rf"(?<![\w-]){re.escape(text)}(?![\w-])", self.named):
            return self.without_values(text)
        text = _FRAMEWORK_ID.sub(VARIES, _UUID.sub(VARIES, self.without_values(text)))
        steady = re.sub(r"[^\W_]+", lambda part: _steady_part(part[0], keeps_small_numbers), text)
        return steady[:_MAX_CONTEXT] if re.search(r"[^\W_]", steady) else ""

    def address(self, url: str) -> str:
        """With no host or port of our own, so that the app may move."""
        try:
            parts, here = urlsplit(self.redact(url)), urlsplit(self.page)
        except ValueError:
            return ""
        is_dummy = parts[:4] == here[:4] and not re.search(r"[^\W\d]{2}", parts.fragment)
        if parts.scheme not in ("http", "https", "mailto", "tel") or is_dummy:
            return ""
        host = (parts.hostname or "").removeprefix("www.")
        is_ours = host in ("localhost", "127.0.0.1", "::1", (here.hostname or "").removeprefix("www."))
        pairs = sorted(parse_qsl(parts.query))
        pairs = [(key, value) for key, value in pairs if not _VARYING_KEY.match(key) and not is_credential_name(key)]
        query = "&".join(f"{key}={VARIES if '://' in value else self._segment(value)}" for key, value in pairs)
        path = self._path(parts.path.removeprefix(self.base_path) if is_ours else parts.path)
        tail = ("?" + query if query else "") + ("@" + self._path(parts.fragment) if parts.fragment else "")
        return (("" if is_ours else host) + (path or "/") + tail)[:_MAX_WORDS]

    def _path(self, path: str) -> str:
        return "/".join(
            self._segment(unquote(part)) for part in without_path_tokens(path, VARIES).rstrip("/").split("/")
        )

    def _segment(self, text: str) -> str:
        text = self.without_values(text)
        return VARIES if _has_digits(text) or any(map(_looks_random, re.findall(r"[^\W_]+", text))) else text

    @cached_property
    def page_path(self) -> str:
        parts = urlsplit(self.page)
        route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!/")) else ""
        path = without_path_tokens(parts.path.removeprefix(self.base_path) + route, VARIES)
        # Only ids are set aside, so /step-1 is not /step-2.
        segments = (self.without_values(unquote(part)) for part in path.strip("/").split("/"))
        return "/" + "/".join(VARIES if _is_id(part) else part for part in segments)

    def _unless_named(self, found: re.Match[str]) -> str:
        return found[0] if re.search(rf"(?<!\w){re.escape(found[0])}(?!\w)", self.named) else VARIES

    @cached_property
    def _needs(self) -> list[tuple[str, str]]:
        ordered = sorted(filter(str.strip, self.values), key=lambda value: (-len(value), value))
        return [(value, _needed_for(value)) for value in ordered]


@cache
def _needed_for(value: str) -> str:
    """What any ASCII text that `_value_regex` matches has in it, in lower case, unless it is cut short."""
    words = re.findall(r"[^\W_]+", value.lower()) if value.isascii() and value.isprintable() else []
    return words[-1] if words else ""


def _value_regex(value: str) -> str:
    """A page may make a slug or an id of it, so what stands between its words is left open."""
    words = re.findall(r"[^\W_]+", value)
    body = r"(?:%[0-9a-f]{2}|[\W_]){0,6}".join(map(re.escape, words)) if words else re.escape(value)
    if len(value) >= 8 and words:
        lines = [_value_regex(line) for line in value.splitlines() if line.strip() and line != value]
        cut_short = rf"{re.escape(value[:5])}.{{0,{len(value)}}}?(?:…|\.\.\.)"
        return "|".join([body, *lines, cut_short])
    return body if not words else rf"(?<![^\W_]){body}(?![^\W_])"


def _has_digits(text: str) -> bool:
    return re.search(r"\d| ago|just now|day\b", text) is not None


def _is_id(segment: str) -> bool:
    return segment.isdigit() or bool(_CODE.search(segment)) or _looks_random(segment)


def _steady_part(part: str, keeps_small_numbers: bool) -> str:
    counted = re.fullmatch(r"([^\W\d]*)(\d+)", part)
    if counted and not _looks_random(counted[1]) and (len(counted[1]) > 2 or not counted[1] or len(part) <= 3):
        return part if keeps_small_numbers and len(counted[2]) <= 2 else counted[1] + VARIES
    return VARIES if _looks_random(part) or re.search(r"\d", part) else part


@functools.lru_cache(maxsize=50_000)
def _looks_random(part: str) -> bool:
    """Such as APjFqb or xkqzvt."""
    if len(part) < 5 or not part.isascii():
        return False
    short_humps = [hump for hump in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part) if len(hump) <= 2]
    return len(short_humps) >= 2 or (re.search(r"[^aeiouy\W\d]{5}", part.lower()) is not None and part.islower())


@functools.lru_cache(maxsize=50_000)
def _classes(text: str) -> str:
    def is_steady(name: str) -> bool:
        parts: Iterable[str] = re.findall(r"[^\W_]+", name)
        is_made = _STYLE_HASH.match(name) or re.search(r"\d", name) or any(map(_looks_random, parts))
        return not is_made and not _STATE_CLASS.search(name)

    return " ".join(sorted(set(filter(is_steady, text.split())))[:8])
