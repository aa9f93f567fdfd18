"""Whether a text says something, case, spacing and the shape of quotes aside."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal

from pytest_aite.engine.values.texts import tidy
from pytest_aite.tools.guard.meanings import unknown

# Chinese and Japanese have no spaces between words.
_LETTER = r"[^\W\u2e80-\u9fff]"
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_UNIQUE = re.compile(rf"[ _-]?{unknown('unique')}")
"""A name that a script makes unique is still the journey's name."""
_DENIAL = re.compile(r"\b(no|not|never|cannot|fail\w*|error|unable|declined|denied)\b|n['’]t\b", re.IGNORECASE)
_NOTHING = re.compile(r"\b(unchanged|same|empty|free|none|no change|not change)\b", re.IGNORECASE)


def plain(text: str) -> str:
    straight = re.sub("[‘’]", "'", re.sub("[“”]", '"', tidy(_UNIQUE.sub("", text))))
    return unicodedata.normalize("NFKC", straight).casefold()


def says(text: str, wanted: str) -> bool:
    """As whole words, so "1 MALLBUCK" is not in "11 MALLBUCKS"."""
    letters = plain(wanted).replace(" ", "")
    before = rf"(?<!{_LETTER})" * bool(re.match(_LETTER, letters[:1]))
    after = rf"(?!{_LETTER})" * bool(re.match(_LETTER, letters[-1:]))
    return re.search(before + " ?".join(map(re.escape, letters)) + after, plain(text)) is not None


def is_part_of(text: str, wanted: str) -> bool:
    """The text says it, and what stands round it does not deny it."""
    return says(text, wanted) and len(_DENIAL.findall(text)) <= len(_DENIAL.findall(wanted))


def numbers_in(text: str) -> set[Decimal]:
    """Each way in which they can be read."""
    written = re.findall(r"((?<!\w)[-−][^\w\s]?)?(\d+(?:[.,]\d+)*)", text)
    readings = (
        "-" * bool(sign) + reading
        for sign, digits in written
        for reading in (digits.replace(",", ""), *[digits.replace(".", "").replace(",", ".")] * ("," in digits))
    )
    in_words = {Decimal(at) for at, word in enumerate(_NUMBER_WORDS) if says(text, word)}
    return (
        {Decimal(one) for one in readings if one.count(".") < 2}
        | in_words
        | ({Decimal(0)} if _NOTHING.search(text) else set())
    )
