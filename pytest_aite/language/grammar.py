"""The parts from which the verb table describes a line."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from functools import cached_property

from pytest_aite.language import kinds
from pytest_aite.language.kinds import Kind

TEXT_KEYS = ("text", "text~", "text-i", "text~i")
SELECTORS: dict[str, Kind] = {
    "role": kinds.ROLE,
    **dict.fromkeys(("name", "name~", "label", "label~", "placeholder", "placeholder~"), kinds.NEEDLE),
    **dict.fromkeys((*TEXT_KEYS, "has"), kinds.NEEDLE),
    "testid": kinds.WORD,
    "css": kinds.CSS,
    "xpath": kinds.XPATH,
    "index": kinds.INDEX,
}
INCLUDE_HIDDEN = "include-hidden"
"""The one selector that has no value."""


def fold(word: str) -> str:
    """The form in which keywords are compared, so that `double-click` equals `doubleClick`."""
    return word.lower().replace("-", "")


@dataclass(frozen=True)
class TargetSlot:
    optional: bool = False
    text_only: bool = False
    """Takes only a target whose own selector is one text selector."""
    leaves_text: bool = False
    """A text selector that ends the line is left for the next slot."""
    may_include_hidden: bool = False

    def usage(self) -> str:
        return 'text:"…" [in T]' if self.text_only else "[T]" if self.optional else "T"


@dataclass(frozen=True)
class WordSlot:
    words: tuple[str, ...]

    def usage(self) -> str:
        return "|".join(self.words)


@dataclass(frozen=True)
class ValueSlot:
    kind: Kind
    least: int = 1
    many: bool = False
    needs_variable: bool = False

    def usage(self) -> str:
        shown = '"${x}"' if self.needs_variable else self.kind.placeholder + ("…" if self.many else "")
        return shown if self.least else f"[{shown}]"


@dataclass(frozen=True)
class KeySlot:
    """One `key:value` pair, with any one of these keys."""

    keys: dict[str, Kind]
    required: bool = True
    many: bool = False

    def usage(self) -> str:
        shown = " | ".join(f"{key}:{kind.placeholder}" for key, kind in self.keys.items()) + ("…" if self.many else "")
        return f"[{shown}]" if not self.required else f"({shown})" if len(self.keys) > 1 else shown


Slot = TargetSlot | WordSlot | ValueSlot | KeySlot


@dataclass(frozen=True)
class Form:
    """`slots` come in order. Then `options` and `flags` come in any order."""

    name: str
    summary: str
    slots: tuple[Slot, ...] = ()
    options: tuple[KeySlot, ...] = ()
    flags: tuple[str, ...] = ()
    free_pairs: bool = False
    """Any other `NAME:value` is an argument that the line hands on."""

    def usage(self) -> str:
        parts = [slot.usage() for slot in (*self.slots, *self.options)] + [f"[{flag}]" for flag in self.flags]
        return " ".join([*parts, '[NAME:"…"…]'] if self.free_pairs else parts)


class Family(StrEnum):
    BLOCK = "block"
    HEADER = "header"
    NAVIGATION = "navigation"
    INPUT = "input"
    WINDOW = "window"
    DATA = "data"
    CHECK = "check"
    STAGING = "staging"


class Trait(Flag):
    """What the engine and the tools must know of a verb, beyond its family. Most verbs need none."""

    NONE = 0
    OPENS_URL = auto()
    """Its first value is a page's URL, and it gets more time to load that."""
    SENDS_REQUEST = auto()
    """It is an action that can do without a browser."""
    NEEDS_NO_PAGE = auto()
    """No browser is opened for it."""
    RUNS_COMMANDS = auto()
    """It may use and change the page through commands of its own."""
    SWITCHES_TAB = auto()
    """Later commands may run in another tab."""
    ACTIVATES = auto()
    """It triggers what its target's text says, or with FILLS what its value says, so authoring checks that text."""
    FILLS = auto()
    """It gives a field its value. Several such lines may stand in any order."""
    TYPES = auto()
    """Its value is typed, and so is kept out of locks."""
    FINDS_FIRST = auto()
    """It changes nothing until it has told the observers, so a screenshot may still be taken meanwhile."""
    HAS_NO_RECEIPT = auto()
    """The agent does not confirm that its input has landed."""
    SETS_BROWSER_OPTION = auto()
    """It is a header for the browser option of the same name."""
    SETS_STATE = auto()
    """It is an action that changes the browser's state, connection or time, and sends no input."""
    NEGATES = auto()
    """It passes when its condition does not hold."""


COMMON_OPTIONS = (KeySlot({"timeout": kinds.DURATION}, required=False), KeySlot({"on": kinds.PROFILE}, required=False))


@dataclass(frozen=True)
class Verb:
    name: str
    family: Family
    forms: tuple[Form, ...]
    summary: str = ""
    asserts: bool = False
    repeats: bool = field(default=False, kw_only=True)
    """A header that may stand several times, and adds to the file's."""
    traits: Trait = field(default=Trait.NONE, kw_only=True)
    by_hand: str = field(default="", kw_only=True)
    """How a person would do it, for an issue's text. `language.prose` fills in the names in braces."""
    fails_as: str | None = field(default=None, kw_only=True)
    """The reason with which a check fails when its condition is not met, if that is not the condition's own."""

    @property
    def is_command(self) -> bool:
        return self.family not in (Family.BLOCK, Family.HEADER)

    def options_of(self, form: Form) -> tuple[KeySlot, ...]:
        return form.options + COMMON_OPTIONS if self.is_command and self.family is not Family.STAGING else form.options

    @cached_property
    def keys(self) -> dict[str, str]:
        """Every key that this verb knows, by its folded spelling."""
        names: list[str] = []
        for form in self.forms:
            for slot in (*form.slots, *self.options_of(form)):
                names += slot.keys if isinstance(slot, KeySlot) else SELECTORS if isinstance(slot, TargetSlot) else ()
        return {fold(name): name for name in names}

    @cached_property
    def words(self) -> list[str]:
        slots = [slot for form in self.forms for slot in form.slots if isinstance(slot, WordSlot)]
        words = [
            *(word for slot in slots for word in slot.words),
            *(flag for form in self.forms for flag in form.flags),
        ]
        targets = (slot for form in self.forms for slot in form.slots if isinstance(slot, TargetSlot))
        return list(dict.fromkeys(words + [INCLUDE_HIDDEN] * any(slot.may_include_hidden for slot in targets)))

    def usage(self) -> str:
        if self.family is Family.CHECK:
            return f'{self.name} text:"…", or a target and then its condition: {self.name} testid:total text:"5"'
        return ", or ".join(f"{self.name} {form.usage()}".strip() for form in self.forms)
