"""`ollama run` wraps its lines at 80 columns even when it writes to a file, which breaks a script's commands."""

from __future__ import annotations

import re
import unicodedata

_RUN = re.compile(r"(?<![\w.-])ollama[ \t]+run(?=\s)")
_LINE_BREAK = re.compile(r"(?:\x1b\[(\d{1,4})D|(?<!\x1b\[m)(?<!\x1b\[0m))\x1b\[K\n")
"""A tool that prints colours, such as grep, erases to the end of a real line after it resets them."""


def without_wrapping(command: str) -> str:
    """Better than `rejoined` alone, since wrapping repeats a very long word and leaves no sign of that."""
    return _RUN.sub(r"\g<0> --nowordwrap", command)


def rejoined(output: str) -> str:
    """At each break it moves back over the word that it has begun, and prints that again on the next line."""
    parts = _LINE_BREAK.split(output)
    breaks = zip(parts[::2], parts[1::2], parts[2::2], strict=False)
    return parts[0] + "".join(after[_length_of_end(before, int(back or 0)) :] for before, back, after in breaks)


def _length_of_end(line: str, columns: int) -> int:
    """How many characters fill the line's last columns. An accent fills none."""
    length = 0
    while columns:
        length += 1
        columns -= length > len(line) or not unicodedata.combining(line[-length])
    return length
