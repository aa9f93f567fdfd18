"""Tells when further pages of one template would show nothing new."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl

from pytest_aite.results import Record
from pytest_aite.support.urls import parts_of

_NUMBERED = re.compile(r"[^/]*\d[^/]*")
_WORD = re.compile(r"[^\W\d]+(-[^\W\d]+)*")


@dataclass(frozen=True)
class _Sampling:
    whole: int
    """A family that is no larger is opened whole."""
    alike: int
    """A larger one is left after so many pages in a row with nothing new."""
    most: int


# Pages that have names are less likely to be alike than those that have numbers, or a query.
_NAMED, _NUMBERED_PATH = _Sampling(30, 3, 1000), _Sampling(6, 2, 40)
_NAMED_QUERY, _NUMBERED_QUERY, _COMBINED = _Sampling(4, 2, 30), _Sampling(0, 1, 6), _Sampling(0, 1, 2)


def template_of(url: str) -> str:
    """The path and the route, without their numbers."""
    parts = parts_of(url)
    route = f"#{parts.fragment.partition('?')[0]}" if parts.fragment[:1] in ("/", "!") else ""
    return _NUMBERED.sub(lambda part: "*" if _is_id(part[0]) else re.sub(r"\d+", "*", part[0]), parts.path + route)


def _is_id(part: str) -> bool:
    return len(part) >= 8 and re.fullmatch(r"[\da-fA-F-]+|[A-Za-z\d]{16,}", part) is not None


def query_of(url: str) -> list[tuple[str, str]]:
    parts = parts_of(url)
    return parse_qsl(parts.query or parts.fragment.partition("?")[2], keep_blank_values=True)


def family_of(url: str) -> str:
    """In it, `*` stands for a number and `…` for a name."""
    template, query = template_of(url), query_of(url)
    if len(query) > 1:
        return f"{template}?*&*"
    if query:
        return f"{template}?{query[0][0]}={'…' if _WORD.fullmatch(query[0][1]) else '*'}"
    # A number beside a word is part of a name.
    if re.search(r"/[^/a-z]*\*[^/a-z]*(/|\.\w+$|$)", template):
        return re.sub(r"(?<=\*/)\w+(-\w+){2,}(?=/?$)", "*", template)
    return re.sub(r"[^/]+(?=/?$)", "…", template)


def _sampling_of(family: str) -> _Sampling:
    if "?" not in family:
        return _NAMED if "…" in family else _NUMBERED_PATH
    return _COMBINED if family.endswith("&*") else _NAMED_QUERY if family.endswith("…") else _NUMBERED_QUERY


class PageFamily(Record):
    known: list[str] = []
    opened: int = 0
    builds: list[str] = []
    alike: int = 0
    """How many of the latest had a build that was known."""

    def note_opened(self, build: str, *, is_like_its_parent: bool) -> None:
        self.opened += 1
        self.alike = self.alike + 1 if is_like_its_parent or build in self.builds else 0
        self.builds += [build] * (build not in self.builds)

    def is_spent(self, name: str) -> bool:
        sampling = _sampling_of(name)
        return self.opened >= sampling.most or (len(self.known) > sampling.whole and self.alike >= sampling.alike)
