"""Keeps the values of `${secret.X}` out of all output."""

from __future__ import annotations

import html
import json
import re
import unicodedata

HIDDEN = "[secret]"
# A field may put these between the characters of a card number or a code.
_SEPARATORS = r"[\s\-./()]{0,2}"
_MIN_SEPARATED_LENGTH = 6


class Secrets:
    def __init__(self) -> None:
        self.values: set[str] = set()
        self._patterns: list[re.Pattern[str]] = []

    def add(self, value: str) -> None:
        for form in (value.strip(), unicodedata.normalize("NFC", value.strip())):
            if form and form not in self.values:
                self.values.add(form)
                self._patterns.append(_pattern(form))

    def redact(self, text: str) -> str:
        """Do this before a text is cut short or quoted, since part of a secret cannot be recognised."""
        spans = sorted(found.span() for pattern in self._patterns for found in pattern.finditer(text))
        pieces, done = [], 0
        for start, end in spans:
            if start >= done:
                pieces += [text[done:start], HIDDEN]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def are_in(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self._patterns)


def _pattern(secret: str) -> re.Pattern[str]:
    """Each character may stand plain or encoded, as encoders differ in which they touch."""
    parts = [_spellings(part) for part in re.findall(r"\s+|.", secret, re.DOTALL)]
    is_code = len(secret) >= _MIN_SEPARATED_LENGTH and secret.isalnum()
    return re.compile((_SEPARATORS if is_code else "").join(parts), re.IGNORECASE)


def _spellings(part: str) -> str:
    forms = sorted({form for character in part for form in _forms_of(character)}, key=len, reverse=True)
    if part.isspace():
        return rf"(?:{'|'.join(forms)}|\s|\+|%2B|%20)+"
    return f"(?:{'|'.join(forms)})"


def _forms_of(character: str) -> set[str]:
    data = character.encode(errors="surrogatepass")
    units = character.encode("utf-16-be", errors="surrogatepass").hex()
    in_json = json.dumps(character)[1:-1]
    plain = {character, character.upper(), html.escape(character), f"&#{ord(character)};"}
    escaped = {in_json, "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))}
    if not character.isalnum():
        escaped |= {f"\\{character}", json.dumps(in_json)[1:-1], f"\\{ord(character):06x} "}
    in_url = "".join(f"%(?:25)*{byte:02x}" for byte in data)
    json_in_url = "".join(
        f"%(?:25)*{byte:02x}" if byte < 0x30 or byte == 0x5C else re.escape(chr(byte)) for byte in in_json.encode()
    )
    return {in_url, json_in_url, *map(re.escape, plain | escaped)}
