"""Finds the ids of requirements in a document's text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_aite.tools.author.documents import AppDocument

_STANDARDS = "UTF|UCS|ISO|IEC|IEEE|RFC|SHA|AES|RSA|CVE|CWE|PEP|TLS|HTTP|ECMA|GPL|BSD|UTC|GMT|COVID"
_USUAL = re.compile(
    rf"(?<![A-Za-z0-9-])(?!(?:{_STANDARDS})-)[A-Z][A-Z0-9]*(?:-[A-Z][A-Z0-9]*)*-[0-9]+(?:\.[0-9]+)*[a-z]?(?![A-Za-z0-9])"
)
_UNREAD = re.compile(r"^[ \t]*(```|~~~)[^`\n]*$.*?^[ \t]*\1|(`[^`\n]+`)|<!--.*?-->", re.MULTILINE | re.DOTALL)
_HYPHENS = str.maketrans("\u2010\u2011", "--")
_MARKUP = " \t#*_`|>[]():.-–—+"
_MAX_TITLE = 120


@dataclass(frozen=True)
class Requirement:
    id: str
    title: str
    place: str


def requirements_in(documents: Iterable[AppDocument], pattern: re.Pattern[str] | None) -> list[Requirement]:
    """Each where it first opens a line, or else where it is first named. Code blocks and comments are not read."""
    defined: dict[str, Requirement] = {}
    named: dict[str, Requirement] = {}
    for document in documents:
        text = _UNREAD.sub(lambda found: found[2] or "\n" * found[0].count("\n"), document.text).translate(_HYPHENS)
        for number, line in enumerate(text.split("\n"), 1):
            for found in (one for one in (pattern or _USUAL).finditer(line) if one[0]):
                opens = not line[: found.start()].strip(_MARKUP + "0123456789")
                words = " ".join((line[found.end() :] if opens else line).split()).lstrip(_MARKUP).rstrip(" |*_#")
                title = words if len(words) <= _MAX_TITLE else f"{words[:_MAX_TITLE]}…"
                requirement = Requirement(found[0], title, f"{document.file}:{number}")
                named.setdefault(found[0], requirement)
                if opens:
                    defined.setdefault(found[0], requirement)
    return list((named | defined).values())
