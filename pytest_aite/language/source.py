"""From a file's bytes to its lines."""

from __future__ import annotations

import codecs
import re

from pytest_aite.language.errors import Code, Problem, ScriptError, Span
from pytest_aite.support.text import encoding_of

MAX_SCRIPT_BYTES = 5 * 1024 * 1024
_LINE_END = re.compile(r"\r\n|\r|\n")
_CODECS = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be", codecs.BOM_UTF16_LE: "utf-16-le"}
_SAVE_AS_UTF8 = "save the file as UTF-8"


def split_lines(text: str) -> list[str]:
    # str.splitlines also breaks at form feeds and U+2028, which editors show inside a line.
    return _LINE_END.split(text)


def exact_codec_of(data: bytes) -> str:
    """One that keeps the byte order mark as a character, so that the file can be written back as it was."""
    if encoding_of(data) == "utf-8-sig":
        return "utf-8"
    return next((name for mark, name in _CODECS.items() if data.startswith(mark)), "utf-16-be")


def decode(data: bytes, file: str) -> str:
    if len(data) > MAX_SCRIPT_BYTES:
        raise _refuse(file, "", "the script is over the limit of 5 MB", "split it into several files")
    encoding = encoding_of(data)
    if encoding == "utf-8-sig":
        data, encoding = data.removeprefix(codecs.BOM_UTF8), "utf-8"
    if encoding == "utf-8" and b"\0" in data:
        before = data[: data.index(b"\0")].decode(encoding, "replace")
        raise _refuse(file, before, "a NUL byte: this is UTF-16 with no byte order mark, or not text", _SAVE_AS_UTF8)
    try:
        # Some Windows tools end a file with Ctrl-Z.
        return data.decode(encoding).removesuffix("\x1a")
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        after = split_lines(data[error.start : error.start + 200].decode(encoding, "replace"))[0]
        message = f"byte 0x{data[error.start]:02X} is not valid {encoding.upper()}"
        raise _refuse(file, before, message, _SAVE_AS_UTF8, after) from None


def _refuse(file: str, before: str, message: str, suggestion: str, after: str = "") -> ScriptError:
    lines = split_lines(before)
    span = Span(len(lines), len(lines[-1]), len(lines[-1]) + 1)
    return ScriptError([Problem(file, Code.BAD_TEXT, message, span, lines[-1] + after, suggestion)])
