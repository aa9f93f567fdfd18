"""Whether two wordings mean the same. The lists of words are English; any other change is taken for a real one."""

from __future__ import annotations

import functools
import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

if TYPE_CHECKING:
    from spellchecker import SpellChecker


def _words(text: str) -> set[str]:
    return set(text.split())


_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    rf"(?<![\w.])[-+−]?\.?\d[\d.,:/-]*(?<=\d)|[{_UNSPACED}]|(?:(?![{_UNSPACED}])[^\W\d])+(?:'[a-z]{{1,2}}\b)?|\d+|\S"
)
_PUNCTUATION = set(".,:;!*…·•|()[]\"'“”«»《》›→-–—_/▾▼⌄")
_FILLERS = _words("now please a an the my your our his her their its")
_JOINERS = _words("and or of for with")
_NEW_TAB_NOTE = re.compile(r"\(?\bopens? (?:the link |link )?(?:in )?(?:a )?new (?:tab|window)\)?", re.IGNORECASE)
_NEGATIONS = _words("no not never without don't dont cannot can't won't isn't non nicht kein keine pas sans sin")
_NEGATING_PREFIXES = ("un", "dis", "de", "non", "in", "im")
_OPPOSITE_GROUPS = """
    enable disable; enabled disabled; on off; in out up; login logout; signin signout signup; yes no; show hide;
    open close closed; start stop pause resume; play pause; add remove delete; accept reject decline deny;
    allow block deny; approve reject; import export; upload download; next previous prev back; back forward;
    first last; up down; left right; more less fewer; increase decrease; min max; minimum maximum; buy sell;
    send receive; deposit withdraw; save discard cancel delete; ok cancel; confirm cancel; keep discard delete;
    undo redo; expand collapse; include exclude; public private; from to; old new current; now later; join leave;
    before after; ascending descending; asc desc; credit debit; success error failure failed warning; pass fail;
    passed failed; online offline; billing shipping; home work; archive restore; start end; mine all;
    upgrade downgrade; approved rejected declined; accepted rejected declined
"""
_OPPOSITES = [_words(group) for group in _OPPOSITE_GROUPS.split(";")]
_MIN_TYPO_LENGTH = 4
# The word list has first names too, the commonest of them at just under this count.
_COMMONER_THAN_NAMES = 7500
_LONGER_THAN_NAMES = 7
_WEIGHTY = _words("all everything permanently delete remove cancel discard erase reset")


class Change(IntEnum):
    """From the mildest to the gravest."""

    NONE = 0
    HARMLESS = 1
    """Filler words, spacing, punctuation or a fixed typo."""
    REWORDED = 2
    """A word was added, dropped or replaced."""
    UNRELATED = 3
    OPPOSED = 4
    """It says the opposite, or has another number or name."""


@dataclass(frozen=True)
class Comparison:
    change: Change
    overlap: float
    """The share of words that the two have in common."""


@functools.lru_cache(maxsize=50_000)
def tokens(text: str) -> tuple[str, ...]:
    """Words, numbers and symbols, as they are written."""
    text = unicodedata.normalize("NFC", text).replace("’", "'").replace("&", " and ")
    found = [token for token in _TOKEN.findall(text) if unicodedata.category(token[0]) not in ("Co", "Cf", "Mn")]
    # An arrow beside a word is decoration, and on its own it is the word.
    return tuple([token for token in found if token not in _PUNCTUATION] or found)


@functools.lru_cache(maxsize=50_000)
def essence(text: str) -> tuple[str, ...]:
    """The words that carry the meaning, in lower case."""
    return tuple(token.casefold().removesuffix("'s") for token in _significant(text))


def _significant(text: str) -> list[str]:
    written = tokens(_NEW_TAB_NOTE.sub("", text)) or tokens(text)
    # The A of "Plan A" is no article.
    kept = [
        word
        for at, word in enumerate(written, 1)
        if word.casefold() not in _FILLERS or (word in "aA" and at == len(written))
    ]
    return kept or list(written)


def overlap(old: str, new: str) -> float:
    one, other = set(essence(old)) - _JOINERS, set(essence(new)) - _JOINERS
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def compare(old: str, new: str) -> Comparison:
    before, after = essence(old), essence(new)
    if [word.casefold() for word in tokens(old)] == [word.casefold() for word in tokens(new)]:
        return Comparison(Change.NONE, 1.0)
    is_respaced = "".join(before) == "".join(after) and _numbers(before) == _numbers(after)
    if before == after or is_respaced or _is_fixed_typo(_significant(old), _significant(new)):
        return Comparison(Change.HARMLESS, 1.0)
    share = overlap(old, new)
    if is_opposed(old, new) or _numbers(before) != _numbers(after) or _has_other_name(old, new):
        return Comparison(Change.OPPOSED, share)
    share = max(share, 0.5) if _is_inflected(before, after) else share
    return Comparison(Change.REWORDED if share else Change.UNRELATED, share)


def is_opposed(old: str, new: str) -> bool:
    before, after = ({word.casefold() for word in tokens(text)} for text in (old, new))
    lost, gained = before - after, after - before
    if bool(before & _NEGATIONS) != bool(after & _NEGATIONS) or any(
        lost & group and gained & group for group in _OPPOSITES
    ):
        return True
    if any(_is_symbol(word) for word in lost) and any(_is_symbol(word) for word in gained):
        return True
    return any(
        prefix + one == other or prefix + other == one
        for one in lost
        for other in gained
        for prefix in _NEGATING_PREFIXES
    )


def _is_symbol(word: str) -> bool:
    return not word[-1].isalnum() and word != "#"


def _numbers(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if word[-1].isdigit()]


def _has_other_name(old: str, new: str) -> bool:
    before, after = _significant(old), _significant(new)
    lost = [word for word in before if word.casefold() not in essence(new)]
    gained = [word for word in after if word.casefold() not in essence(old)]
    names = [[word for word in side if word.istitle() and _may_be_name(word)] for side in (lost, gained)]
    # Some names, such as Bob, are words too.
    is_swap = len(lost) == len(gained) == 1 and lost[0].istitle() and gained[0].istitle() and any(names)
    return (all(names) or is_swap) and not _is_inflected(essence(old), essence(new))


def _may_be_name(word: str) -> bool:
    """Other words have plurals, past tenses or participles."""
    word = word.casefold()
    stem = word.removesuffix("e")
    # Johns and Marinas are words too, so the plural of a short one shows nothing.
    plurals = (f"{word}s", f"{word[:-1]}ies") if len(word) >= _LONGER_THAN_NAMES else ()
    forms = (*plurals, f"{stem}ed", f"{stem}ing", *([word[:-1]] if word.endswith("ings") else []))
    is_inflected = any(map(_frequency, forms)) or (word.endswith("s") and _frequency(word[:-1]) > _COMMONER_THAN_NAMES)
    return _frequency(word) < _COMMONER_THAN_NAMES and not is_inflected


def changes_weighty_word(old: str, new: str) -> bool:
    """Delete all may lead to the same URL as Delete did."""
    return not _WEIGHTY.isdisjoint(set(essence(old)) ^ set(essence(new)))


def _is_inflected(before: tuple[str, ...], after: tuple[str, ...]) -> bool:
    """Video and Videos, or Confirm and Confirmation."""
    pairs = zip(before, after, strict=False)
    return len(before) == len(after) and all(one == other or _share_a_stem(one, other) for one, other in pairs)


def _share_a_stem(one: str, other: str) -> bool:
    stems = [re.sub(r"(ies|y|es|s|ed|ing|ation|e)$", "", word) for word in (one, other)]
    return stems[0] == stems[1] and len(stems[0]) >= 3


def _is_fixed_typo(before: list[str], after: list[str]) -> bool:
    """One word that was none has become one, by one slip of a finger."""
    if len(before) != len(after):
        return False
    changed = [at for at in range(len(before)) if before[at].casefold() != after[at].casefold()]
    if len(changed) != 1:
        return False
    (at,) = changed
    old, new = before[at].casefold(), after[at].casefold()
    if not (old + new).isalpha() or len(old) < _MIN_TYPO_LENGTH or OSA.distance(old, new) > 1:
        return False
    is_coined = any(old.startswith(prefix) and _frequency(old[2:]) > _COMMONER_THAN_NAMES for prefix in ("un", "re"))
    if _frequency(old) or is_coined or not _frequency(new) or old + "s" == new:
        return False
    return after[at].islower() or not _may_be_name(new)


def _frequency(word: str) -> int:
    return int(_dictionary().word_frequency[word.casefold()])


@functools.cache
def _dictionary() -> SpellChecker:
    # It takes a quarter of a second to load, and most runs never need it.
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)
