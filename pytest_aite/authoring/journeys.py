"""A journey in plain words, and the outcomes that it quotes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from pytest_aite.engine.texts import tidy

_QUOTE = re.compile(
    r"\"([^\"\n]+)\"|“([^”\n]+)”|„([^“”\n]+)[“”]|«([^»\n]+)»|`([^`\n]+)`|(?<!\w)['‘]([^\n]+?)['’](?!\w)"
)
_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\{[^}]*\}|<[^<>]*>|…|\.\.\.")
_CUES = re.compile(
    r"\b(?:(?P<shown>sees?|seen|shows?|shown|says?|said|displays?|displayed|reads?|appears?|expects?|expected|verif(?:y|ies)"
    r"|check that|gets?|told|tells?|greets?|greeted|becomes?|contains?|states?|reports?|confirms? with|message|notice"
    r"|should(?! (?:click|press|type|enter|select|choose|open))|result|outcome)"
    r"|(?P<used>clicks?|press(?:es)?|taps?|types?|enters?|fills?|selects?|chooses?|picks?|opens?"
    r"|go(?:es)? to|visits?|uploads?|ticks?|search(?:es)?|starts?|sign(?:s)? in|log(?:s)? in|adds?))\b",
    re.IGNORECASE,
)
_PLACE_BEFORE = re.compile(r"\b(in|into|on|at|under|beside|for|of|from|labell?ed)( the| an?)? *$", re.IGNORECASE)
_SHOWN_AFTER = re.compile(
    r"[ *_]*(appears?|is (shown|displayed|visible)|(should|must) (appear|be)|shows up)\b", re.IGNORECASE
)
_SUBJECT_AFTER = re.compile(r"[ *_]*(\w+ )?(shows|reads|says|contains|becomes|has)\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(no|not|never|without|gone|disappears?|vanish(es)?|hidden|removed|longer)\b|n['’]t\b", re.IGNORECASE
)
_OF_OUTCOMES = re.compile(r"\W*(expect\w*|outcomes?|results?|then)\b", re.IGNORECASE)
_IS_HEADING = re.compile(r"#.*|[^\"“]*:\W*")
_MAX_PIECES = 4
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()


class Part(Enum):
    OUTCOME = auto()
    INPUT = auto()
    """Or the name of a control."""
    UNCLEAR = auto()


@dataclass(frozen=True)
class Quoted:
    text: str
    part: Part
    may_be_absent: bool

    def fillings_in(self, text: str) -> tuple[str, ...] | None:
        """What stands for its placeholders there, if the text is this one filled in."""
        pieces = [re.escape(plain(piece)) for piece in _PLACEHOLDER.split(self.text)]
        found = re.fullmatch(" ?(.+?) ?".join(pieces), plain(text)) if 1 < len(pieces) <= _MAX_PIECES else None
        return found.groups() if found else None

    def is_within(self, expected: str) -> bool:
        """Whole, apart from placeholders such as <name>."""
        pieces = [piece for piece in _PLACEHOLDER.split(self.text) if plain(piece)]
        return all(says(expected, piece) for piece in pieces)


def plain(text: str) -> str:
    """Case, spacing and the shape of quotes aside."""
    straight = re.sub("[‘’]", "'", re.sub("[“”]", '"', tidy(text)))
    return unicodedata.normalize("NFKC", straight).casefold()


def says(text: str, wanted: str) -> bool:
    """As whole words, so "1 MALLBUCK" is not in "11 MALLBUCKS"."""
    letters = plain(wanted).replace(" ", "")
    # Chinese and Japanese have no spaces between words.
    edge = r"[^\W\u2e80-\u9fff]"
    before, after = (rf"(?<!{edge})", rf"(?!{edge})") if letters else ("", "")
    before, after = before * bool(re.match(edge, letters[:1])), after * bool(re.match(edge, letters[-1:]))
    return re.search(before + " ?".join(map(re.escape, letters)) + after, plain(text)) is not None


def has_number(text: str, number: str) -> bool:
    wanted = abs(float(number))
    written = re.findall(r"\d+(?:[.,]\d+)*", text)
    readings = {one.replace(",", "") for one in written} | {one.replace(".", "").replace(",", ".") for one in written}
    in_words = (at for at, word in enumerate(_NUMBER_WORDS) if says(text, word))
    return wanted in {0, *in_words, *(float(one) for one in readings if one.count(".") < 2)}


def quotes_in(journey: str) -> Iterator[Quoted]:
    """The nearest verb tells an outcome from an input."""
    is_under_outcomes = False
    for line in _unwrapped(journey):
        if _IS_HEADING.fullmatch(line):
            is_under_outcomes = bool(_OF_OUTCOMES.match(line))
        masked = _QUOTE.sub(lambda found: '"' * len(found[0]), line)
        part = Part.OUTCOME if is_under_outcomes or re.match(r"\W*(Then|Expect\w*:)", line) else Part.UNCLEAR
        done = 0
        for found in _QUOTE.finditer(line):
            before = masked[done : found.start()]
            if not is_under_outcomes and re.search(r"[.!?;] ", before):
                before, part = re.split(r"[.!?;] ", before)[-1], Part.UNCLEAR
            after, done = re.split(r'"|[.!?;,] | and ', masked[found.end() :])[0], found.end()
            if cues := list(_CUES.finditer(before)):
                part = Part.OUTCOME if cues[-1]["shown"] else Part.INPUT
            names_place = _PLACE_BEFORE.search(before) or _SUBJECT_AFTER.match(after)
            own = Part.OUTCOME if _SHOWN_AFTER.match(after) else Part.INPUT if names_place else part
            text = next(filter(None, found.groups()))
            if not line.startswith("#") and plain(text):
                yield Quoted(text, own, bool(_NEGATION.search(f"{re.split(r', | and | but ', before)[-1]} {after}")))


def _unwrapped(text: str) -> list[str]:
    """An editor may have broken a sentence, and a quote in it, across lines."""
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        goes_on = lines and lines[-1] and line and not _IS_HEADING.fullmatch(lines[-1])
        if goes_on and not re.match(r"#|[-*+|>] |\d+[.)] |(Given|When|Then|And|But)\b|\w+:", line):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return lines
