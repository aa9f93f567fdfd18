"""Marks where a wanted and a found text differ."""

from __future__ import annotations

import difflib
import re

Pieces = list[tuple[str, bool]]
"""A text's parts, each with whether it differs."""
_MAX_TOKENS = 600


def differences(wanted: str, found: str) -> tuple[Pieces, Pieces]:
    """By whole words and numbers, since the shared digits of two amounts mean nothing."""
    ours, theirs = (re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+|.", text, re.DOTALL) for text in (wanted, found))
    if max(len(ours), len(theirs)) > _MAX_TOKENS:
        return _by_ends(wanted, found), _by_ends(found, wanted)
    left: Pieces = []
    right: Pieces = []
    for kind, start, end, other_start, other_end in difflib.SequenceMatcher(None, ours, theirs, False).get_opcodes():
        # A space that two changed stretches happen to share would only break them up.
        is_gap = kind == "equal" and "".join(ours[start:end]).isspace() and start > 0 and end < len(ours)
        _add(left, "".join(ours[start:end]), kind != "equal" or is_gap)
        _add(right, "".join(theirs[other_start:other_end]), kind != "equal" or is_gap)
    return left, right


def _add(pieces: Pieces, text: str, differs: bool) -> None:
    if pieces and pieces[-1][1] == differs:
        pieces[-1] = (pieces[-1][0] + text, differs)
    elif text:
        pieces.append((text, differs))


def _by_ends(text: str, other: str) -> Pieces:
    head = _shared(text, other)
    tail = len(text) - _shared(text[head:][::-1], other[head:][::-1])
    return [piece for piece in ((text[:head], False), (text[head:tail], True), (text[tail:], False)) if piece[0]]


def _shared(one: str, other: str) -> int:
    unequal = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(unequal, min(len(one), len(other)))
