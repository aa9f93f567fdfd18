"""A script in the standard spelling and layout."""

from __future__ import annotations

import itertools
import re
from typing import NamedTuple

from pytest_aite.language.parser import parse
from pytest_aite.language.printer import print_script
from pytest_aite.language.source import decode, exact_codec_of, split_lines


class FormatError(Exception):
    """The message names the cause."""


def formatted(data: bytes, file: str) -> bytes:
    """It keeps its encoding, and the line end of its first line. Raises ScriptError or FormatError."""
    script, codec = parse(data, file), exact_codec_of(data)
    before, printed = data.decode(codec), _with_comments_in_place(print_script(script), decode(data, file))
    if parse(printed, file) != script:
        raise FormatError(f"{file} is left as it is, since formatting would change its meaning")
    ending = re.search(r"\r\n|\r|\n", before)
    return ("\ufeff" * before.startswith("\ufeff") + printed.replace("\n", ending[0] if ending else "\n")).encode(codec)


def _with_comments_in_place(printed: str, source: str) -> str:
    """The tree gives each comment to the next line. One that is indented further stays with the line before it."""
    old, new = _lines_of(source), _lines_of(printed)
    lines: list[str] = []
    begin = 0
    for end in [*(at for at, line in enumerate(new) if not line.is_comment), len(new)]:
        next_depth = len(old[end].margin.expandtabs()) if end < len(old) else 0
        opens_block = 0 < begin < end and new[begin].follows_gap
        at = begin
        while opens_block and at < end and len(old[at].margin.expandtabs()) > next_depth:
            at += 1
        # Under an empty block's head it could not be told from a comment on the next.
        margin = new[begin - 1].margin if at > begin else ""
        at = at if len(margin) > (len(new[end].margin) if end < len(new) else 0) else begin
        lines += [margin + line.text for line in new[begin:at]]
        for place in range(at, min(end + 1, len(new))):
            has_gap = new[begin].follows_gap if place == at else old[place].follows_gap
            lines += [""] * has_gap + [new[place].margin + new[place].text]
        begin = end + 1
    return "".join(f"{line}\n" for line in lines)


class _SourceLine(NamedTuple):
    margin: str
    text: str
    follows_gap: bool

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")


def _lines_of(text: str) -> list[_SourceLine]:
    """Those that are not blank."""
    pairs = itertools.pairwise(["top", *split_lines(text)])
    return [
        _SourceLine(line.removesuffix(line.lstrip()), line.lstrip(), not before.strip())
        for before, line in pairs
        if line.strip()
    ]
