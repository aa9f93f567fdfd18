"""Finds known secrets in a text: whole in any spelling, encoded, or in part."""

from __future__ import annotations

import base64
import contextlib
import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

HIDDEN = "[secret]"
MIN_SECRET_LENGTH = 4
"""Of one that is not declared as a secret. Nearly every text holds a shorter one."""
Span = tuple[int, int]

# A field may put these between the characters of a card number or a code.
_SEPARATORS = r"[\s\-./()]{0,2}"
_MIN_SEPARATED_LENGTH = 6
_BACKSLASH = r"(?:\\|%(?:25)*5c)"
# Each round of escaping doubles the backslashes of the round before.
_ESCAPE = f"{_BACKSLASH}{{1,8}}"
_LETTERS = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_MIN_ENCODED = 4
_LONG_PART = 10
_MIN_PART = 8
"""From this length a part counts if it is most of its secret, and is no plain word."""
_PROBE = 5
_STRIDE = _MIN_PART - _PROBE + 1
"""Every part then holds a whole probe."""
_MIN_AT_ELLIPSIS = 3
_ELLIPSIS = re.compile(r"\.{3}|…")
_URL_START = re.compile(r"[a-z][a-z0-9+]*://(?:([^/@]*)@)?[^/?#]*", re.IGNORECASE)
_REST_OF_BASE64 = re.compile(r"[A-Za-z0-9]*={0,2}")
_MAX_NEEDLES = 200


def masked(text: str, spans: Iterable[Span], replacement: str = HIDDEN) -> str:
    """Spans that overlap get one replacement."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


class Secrets:
    def __init__(self) -> None:
        self.values: frozenset[str] = frozenset()
        self._secrets: tuple[_Secret, ...] = ()
        self.listeners: list[Callable[[str], None]] = []
        """They hear of each new one before it is used."""

    def add(self, value: str) -> None:
        for form in (value.strip(), unicodedata.normalize("NFC", value.strip())):
            if form and form not in self.values:
                # Other threads may be reading both.
                self.values, self._secrets = self.values | {form}, (*self._secrets, _Secret(form))
                for listener in self.listeners:
                    listener(form)

    def redact(self, text: str, replacement: str = HIDDEN, *, keeps_words: bool = False) -> str:
        """Do this before a text is cut short or quoted, since a short part of a secret cannot be recognised.

        With `keeps_words`, a very short secret inside a longer word stays, as "pass" does in "passed".
        """
        spans = list(self._spans(text, keeps_words))
        earlier = [found.span() for found in re.finditer(re.escape(replacement), text)] if spans else []
        new = (span for span in spans if not any(left <= span[0] and span[1] <= right for left, right in earlier))
        return masked(text, new, replacement)

    def spans_in(self, text: str) -> list[Span]:
        return sorted(self._spans(text, keeps_words=False))

    def are_in(self, text: str) -> bool:
        return any(self._spans(text, keeps_words=False))

    def needles(self) -> list[str]:
        """Plain texts, for a search in the page: an element that holds one shows a secret or much of it."""
        return sorted({needle for secret in self._secrets for needle in secret.needles})

    def _spans(self, text: str, keeps_words: bool) -> Iterator[Span]:
        for secret in self._secrets:
            yield from secret.whole_in(text, keeps_words)
            yield from secret.encoded_in(text)
            yield from secret.parts_in(text)


class _Secret:
    def __init__(self, value: str) -> None:
        self._is_short = len(value) < _MIN_SEPARATED_LENGTH
        self._whole = _pattern(value)
        encoded = sorted({*_encodings(value), *_encodings(quote(value, safe="!'()*", errors="replace"))})
        self._encoded = re.compile("|".join(map(_base64_pattern, encoded))) if encoded else None
        # A URL's scheme and host are in many texts that tell nothing of the secret.
        url = _URL_START.match(value)
        self._plain = [_folded(part) for part in ((url[1] or "", value[url.end() :]) if url else (value,))]
        forms = [*self._plain, *map(_folded, encoded)]
        self._probes: dict[str, list[tuple[str, int]]] = {}
        for form in forms:
            for at in range(len(form) - _PROBE + 1):
                self._probes.setdefault(form[at : at + _PROBE], []).append((form, at))
        self.needles = [value, *encoded, *(part for form in forms for part in _long_parts(form))]

    def whole_in(self, text: str, keeps_words: bool) -> Iterator[Span]:
        for found in self._whole.finditer(text):
            start, end = found.span()
            is_in_word = text[max(start - 1, 0) : start].isalnum() or text[end : end + 1].isalnum()
            if not (keeps_words and self._is_short and is_in_word):
                yield start, end

    def encoded_in(self, text: str) -> Iterator[Span]:
        """The characters at both ends hold bits of the secret too."""
        for found in self._encoded.finditer(text) if self._encoded else ():
            before = _REST_OF_BASE64.match(text[max(found.start() - 200, 0) : found.start()][::-1])
            after = _REST_OF_BASE64.match(text, found.end())
            assert before
            assert after
            yield found.start() - len(before[0].rstrip("=")), after.end()

    def parts_in(self, text: str) -> Iterator[Span]:
        text, done = _folded(text), 0
        for at in range(0, len(text) - _PROBE + 1, _STRIDE):
            for form, offset in self._probes.get(text[at : at + _PROBE], ()) if at + _PROBE > done else ():
                start = at - _shared_end(text[max(at - offset, 0) : at], form[:offset])
                end = at + _shared_start(text[at : at + len(form) - offset], form[offset:])
                if _is_telling(text[start:end], form):
                    done = max(done, end)
                    yield start, end
        for dots in _ELLIPSIS.finditer(text):
            for form in self._plain:
                yield from _cut_ends(text, dots.span(), form)


def _is_telling(part: str, form: str) -> bool:
    is_most = len(part) >= max(_MIN_PART, 0.6 * len(form)) and not part.isalpha()
    return len(part) >= _LONG_PART or is_most


def _cut_ends(text: str, dots: Span, form: str) -> Iterator[Span]:
    """pytest keeps the two ends of a long value, as in 'Tr0ub...st9x7'."""
    left, right = dots
    for length in range(_MIN_AT_ELLIPSIS, min(len(form), _LONG_PART) + 1):
        start, end = left - length, right + length
        if start >= 0 and text[start:left] == form[:length] and (length > 4 or not text[:start][-1:].isalnum()):
            yield start, left
        if text[right:end] == form[-length:] and (length > 4 or not text[end : end + 1].isalnum()):
            yield right, end


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def _shared_end(one: str, other: str) -> int:
    return _shared_start(one[::-1], other[::-1])


def _folded(text: str) -> str:
    """In lower case, and of the same length."""
    return text.replace("İ", "i").lower()


def _long_parts(form: str) -> list[str]:
    stride = len(form) // _MAX_NEEDLES + 1
    parts = (form[at : at + _LONG_PART] for at in range(0, len(form) - _LONG_PART + 1, stride))
    return [part for part in parts if len("".join(part.split())) >= _MIN_PART]


def _encodings(secret: str) -> Iterator[str]:
    """In base64 it may begin at any of three offsets. Only the characters that depend on it alone are given."""
    # A page's btoa() encodes as Latin-1.
    for encoding in ("utf-8", "latin-1"):
        with contextlib.suppress(UnicodeEncodeError):
            data = secret.encode(encoding)
            if len(data) >= _MIN_ENCODED:
                yield from (data.hex(), data.hex().upper())
                for offset in range(3):
                    whole = base64.b64encode(bytes(offset) + data).decode()
                    yield whole[-(-offset * 8 // 6) : (offset + len(data)) * 8 // 6]


def _base64_pattern(encoded: str) -> str:
    """It may be URL-safe, escaped or broken into lines."""
    spellings = {"+": r"(?:[-+ ]|%2[Bb])", "/": r"(?:_|\\?/|%2[Ff])"}
    return r"(?:\r?\n)?".join(spellings.get(character, character) for character in encoded)


def _pattern(secret: str) -> re.Pattern[str]:
    """Each character may stand plain or encoded, as encoders differ in which they touch."""
    parts = [_spellings(part) for part in re.findall(r"\s+|\\+|.", secret, re.DOTALL)]
    is_code = len(secret) >= _MIN_SEPARATED_LENGTH and secret.isalnum()
    return re.compile((_SEPARATORS if is_code else "").join(parts), re.IGNORECASE)


def _spellings(part: str) -> str:
    if part.startswith("\\"):
        return rf"(?:{_ESCAPE}u005c|{_BACKSLASH})+"
    forms = "|".join(sorted({form for character in part for form in _forms_of(character)}, key=len, reverse=True))
    return rf"(?:{forms}|\s|\+|%(?:25)*2[0B])+" if part.isspace() else f"(?:{forms})"


def _forms_of(character: str) -> set[str]:
    units = character.encode("utf-16-be", errors="surrogatepass").hex()
    in_url = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="surrogatepass"))
    plain = {character, character.upper(), html.escape(character), f"&#{ord(character)};"}
    forms = {
        *map(re.escape, plain),
        in_url,
        "".join(f"{_ESCAPE}u{units[at : at + 4]}" for at in range(0, len(units), 4)),
    }
    if character.isalnum():
        return forms
    # As JSON, Python, a regex and CSS escape it.
    escaped = {character, _LETTERS.get(character, character), f"x{ord(character):02x}", f"{ord(character):06x} "}
    return forms | {_ESCAPE + form for form in (in_url, *map(re.escape, escaped))}
