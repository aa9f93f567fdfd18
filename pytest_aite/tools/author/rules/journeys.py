"""The quotes in a journey, and the part that each runs. It goes by English words."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from pytest_aite.tools.author.wording import plain, says


def _words(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(alternatives)})\b", re.IGNORECASE)


_QUOTE = re.compile(
    r"\"([^\"\n]+)\"|“([^”\n]+)”|„([^“”\n]+)[“”]|«([^»\n]+)»|`([^`\n]+)`|(?<!\w)['‘]([^\n]+?)['’](?!\w)"
)
_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\{[^}]*\}|<[^<>]*>|…|\.\.\.")
_MAX_PIECES = 4
_SHOWING = _words(
    "sees?|seen|shows?|shown|says?|said|displays?|displayed|reads?|appears?|expects?|expected|verif(y|ies)|check that",
    "told|tells?|greets?|greeted|becomes?|changes? to|contains?|reports?|wait(s|ing)? (for|until)|lands? on|should be",
)
_TYPING = _words("types?|enters?|fills?|writes?|selects?|chooses?|picks?|search(es)?|adds?|pastes?")
_PRESSING = _words(
    "clicks?|press(es)?|taps?|hits?|opens?|go(es)? to|visits?|uploads?|(un)?ticks?|starts?|navigates?|hovers?|scrolls?"
)
_CLICKING = _words("clicks?|press(es)?|taps?|hits?|(un)?ticks?")
_CLICKS_NEXT = re.compile(rf"{_CLICKING.pattern}( on)?( the)? *$", re.IGNORECASE)
_OPENING = _words("opens?|go(es)? to|visits?|starts?|navigates?|loads?|looks? at")
_SETTING = re.compile(r"\W*(on|in|at|as|under|given)\b[^,]{0,60}$", re.IGNORECASE)
_UNCHANGED = _words("still|remains?|stays?|unchanged|as before")
_CLAUSE_END = re.compile(r"[.!?;:](?:\s|$)|, | and | then |\||->|→|=>")
_PLACE_BEFORE = re.compile(r"\b(in|into|under|beside|labell?ed)( the| an?)? *$", re.IGNORECASE)
_ROLE_BEFORE = re.compile(r"\bas( the| an?)? *$", re.IGNORECASE)
_PLACE_AFTER = re.compile(
    r"[ *_]*((field|box|column|row|menu|tab|section)\b|(\w+ )?(shows|reads|says|becomes|has)\b|is *$)"
)
_SHOWN_AFTER = re.compile(r"[ *_]*(\w+ )?(appears?|is (shown|displayed|visible)|(should|must) (appear|be)|shows up)\b")
_ABSENT_BEFORE = re.compile(
    r"(\b(no|not|never|no longer)|n['’]t)( \w+){0,3} *$|\bwithout( the| an?)? *$", re.IGNORECASE
)
_ABSENT_AFTER = re.compile(
    r"[ *_]*(\w+ ){0,2}(gone|disappears?|vanish(es)?|goes away|closes|no longer|(is|are) (deleted|removed|hidden|not)"
    r"|(does|should|must)( not|n['’]t))\b"
)
_OF_OUTCOMES = re.compile(r"\W*(expect\w*|outcomes?|results?|then)\b", re.IGNORECASE)
_IS_HEADING = re.compile(r"#.*|[^\"“]*:\W*")


class QuoteRole(Enum):
    OUTCOME = auto()
    """It must be checked."""
    PLACE = auto()
    """It names a control or a page, which a script may find in another way."""
    UNCLEAR = auto()
    """It must be checked, or used."""


@dataclass(frozen=True)
class Quoted:
    text: str
    part: QuoteRole
    is_absent: bool = False
    is_clicked: bool = False
    is_effect: bool = False
    """It is an outcome that an earlier action of the journey is to bring about."""
    cause: str | None = None
    """For an effect: the control that the journey quotes, if its last action before this is a click on that."""

    @property
    def pieces(self) -> list[str]:
        """Between its placeholders, such as <name>."""
        return _PLACEHOLDER.split(self.text)

    def is_within(self, expected: str) -> bool:
        return all(says(expected, piece) for piece in self.pieces if plain(piece))

    def fillings_in(self, text: str) -> tuple[str, ...] | None:
        """What stands for its placeholders there, if the text is this one filled in."""
        pattern = " ?(.+?) ?".join(re.escape(plain(piece)) for piece in self.pieces)
        found = re.fullmatch(pattern, plain(text)) if 1 < len(self.pieces) <= _MAX_PIECES else None
        return found.groups() if found else None


def quotes_in(journey: str) -> Iterator[Quoted]:
    told: list[str] = []
    for line, is_under_outcomes in _lines_of(journey):
        for quoted in _quotes_of_line(line, is_under_outcomes, told):
            # Gherkin's "<greeting>" stands for each value of that column.
            for text in _column(journey, quoted.text) or [quoted.text]:
                yield from [dataclasses.replace(quoted, text=text)] * bool(plain(text))
        told += [] if is_under_outcomes else _actions_in(line)[-1:]


def asks_for_input(journey: str) -> bool:
    """False only if all that it tells is which page to open, and what is to be seen there."""
    return any(_actions_in(line) for line, is_under_outcomes in _lines_of(journey) if not is_under_outcomes)


def _lines_of(journey: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it stands under a heading such as "Expected"."""
    is_under_outcomes = False
    for line in _unwrapped(journey):
        if _IS_HEADING.fullmatch(line):
            is_under_outcomes = bool(_OF_OUTCOMES.match(line))
        if not line.startswith("#"):
            yield line, is_under_outcomes


def _masked(line: str) -> str:
    return _QUOTE.sub(lambda found: '"' * len(found[0]), line)


def _actions_in(text: str) -> list[str]:
    """The clauses that may ask for input."""

    def acts(clause: str) -> bool:
        is_told = _SHOWING.search(clause) or re.search(r'\b(is|are|has|have)\b|^\W*(the |an? )?"', clause)
        if _CLICKING.search(clause) or (_TYPING.search(clause) and not is_told):
            return True
        return not (is_told or _OPENING.search(clause) or _SETTING.match(clause) or _OF_OUTCOMES.fullmatch(clause))

    masked = _masked(text)
    edges = [0, *(at for found in _CLAUSE_END.finditer(masked) for at in found.span()), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [
        text[start:end] for start, end in spans if re.search(r"[^\W\d]", masked[start:end]) and acts(masked[start:end])
    ]


def _clicked_in(clause: str) -> str | None:
    quotes = (found for found in _QUOTE.finditer(clause) if _CLICKS_NEXT.search(clause[: found.start()]))
    return next((next(filter(None, found.groups())) for found in quotes), None)


def _quotes_of_line(line: str, is_under_outcomes: bool, told: list[str]) -> Iterator[Quoted]:
    """`told` are the actions of earlier lines."""
    masked, done = _masked(line), 0
    goes_on_showing = is_under_outcomes or bool(re.match(r"\W*(Then|Expect\w*:)", line))
    for found in _QUOTE.finditer(line):
        sentences = re.split(r"[.!?;] ", masked[done : found.start()])
        goes_on_showing &= is_under_outcomes or len(sentences) == 1
        clauses = re.split(r", | and | then |\||->|→|=>", sentences[-1])
        rest = re.split(r"[.!?;,] | and ", masked[found.end() :])[0]
        after, done = rest.partition('"')[0], found.end()
        is_absent = bool(_ABSENT_BEFORE.search(clauses[-1]) or _ABSENT_AFTER.match(after))
        part = _part(clauses[-1], after, goes_on_showing or bool(_SHOWING.search(sentences[-1])), '"' in rest)
        if part is QuoteRole.UNCLEAR and found[5] and not _TYPING.search(clauses[-1]):
            part = QuoteRole.PLACE
        goes_on_showing = part is QuoteRole.OUTCOME or (goes_on_showing and not _acts(clauses[-1]))
        part = QuoteRole.OUTCOME if is_absent and not _acts(clauses[-1]) else part
        own = _CLAUSE_END.split(masked[: found.start()])[-1]
        actions = [*told[-1:], *_actions_in(line[: found.start() - (0 if _CLICKING.search(own) else len(own))])]
        is_effect = part is QuoteRole.OUTCOME and bool(actions) and not _UNCHANGED.search(own + after)
        yield Quoted(
            next(filter(None, found.groups())),
            part,
            is_absent,
            is_clicked=part is QuoteRole.PLACE and not is_absent and bool(_CLICKS_NEXT.search(own)),
            is_effect=is_effect,
            cause=_clicked_in(actions[-1]) if is_effect else None,
        )


def _acts(clause: str) -> bool:
    return bool(_TYPING.search(clause) or _PRESSING.search(clause))


def _part(clause: str, after: str, is_among_outcomes: bool, has_next: bool) -> QuoteRole:
    is_shown = bool(_SHOWING.search(clause))
    if _SHOWN_AFTER.match(after) and not has_next:
        return QuoteRole.OUTCOME
    if _PLACE_BEFORE.search(clause) or (_ROLE_BEFORE.search(clause) and not is_shown):
        return QuoteRole.PLACE
    if _PLACE_AFTER.match(after) and (has_next or not is_shown):
        return QuoteRole.PLACE
    if _acts(clause):
        return QuoteRole.UNCLEAR if is_shown or _TYPING.search(clause) else QuoteRole.PLACE
    return QuoteRole.OUTCOME if is_shown or is_among_outcomes else QuoteRole.UNCLEAR


def _column(journey: str, quote: str) -> list[str]:
    if not (quote.startswith("<") and quote.endswith(">")):
        return []
    rows = [
        [cell.strip() for cell in line.strip().split("|")] for line in journey.splitlines() if line.strip()[:1] == "|"
    ]
    head = next((at for at, row in enumerate(rows) if quote[1:-1] in row), None)
    if head is None:
        return []
    column = rows[head].index(quote[1:-1])
    return [row[column] for row in rows[head + 1 :] if len(row) == len(rows[head]) and row[column].strip("-:")]


def _unwrapped(text: str) -> list[str]:
    """An editor may have broken a sentence, and a quote in it, across lines."""
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        goes_on = lines and lines[-1] and line and not _IS_HEADING.fullmatch(lines[-1])
        if goes_on and not re.match(r"[#|]|[-*+>] |\d+[.)] |(Given|When|Then|And|But)\b|\w+:", line):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return lines
