"""What is remembered of an element, so that it can be known again. Lock files and run.json both hold it."""

from __future__ import annotations

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

Trait = Literal["words", "section", "neighbours"]


class ElementKind(StrEnum):
    BUTTON = "button"
    LINK = "link"
    TEXT_FIELD = "text field"
    PASSWORD = "password field"
    CHECKBOX = "checkbox"
    RADIO = "radio button"
    SELECT = "select"
    FILE = "file input"
    SLIDER = "slider"
    CHOICE = "tab, option or menu item"
    HEADING = "heading"
    OTHER = "element"


class Fingerprint(BaseModel):
    """What tells an element from others. `#` stands for what may differ from one load to the next."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    kind: ElementKind
    words: str = ""
    """Its name or text. Empty where that is what the script checks or captures."""
    beside: str = ""
    """The text that introduces it, such as a term or a column's heading."""
    placeholder: str = ""
    testid: str = ""
    id: str = ""
    name: str = ""
    """The `name` attribute."""
    href: str = ""
    options: str = ""
    """A sample of a select's options, as short hashes."""
    shape: str = ""
    """A field's type, size, limit and classes."""
    row: str = ""
    """The first other words in its row, item or paragraph."""
    heading: str = ""
    regions: str = ""
    """The landmarks round it, the outermost first."""


class Descriptor(Fingerprint):
    tag: str = ""
    classes: str = ""
    around: str = ""
    """The texts just before and after it."""
    path: str = ""
    """The tags of its ancestors."""
    section: str = ""
    """The id of its nearest ancestor that has one."""
    band: int = 0
    """How far down the page it is, in steps that grow with the distance."""
    is_in_list: bool = False
    page: str = ""
    """The path of the page's URL."""
    shares_address: bool = False
    """Another link led to the same URL."""
    unique: tuple[Trait, ...] = ()
    """What it alone had: its words, or else what set it apart from every element with those words."""
    copies: int = 0
    """If its section or neighbours set it apart: how many of its kind had its words, with itself."""
    look_alikes: tuple[Fingerprint, ...] = ()
    """The most similar of the other elements that were there."""
    neighbours: tuple[Fingerprint, ...] | None = None
    """For a field: those of its kind just before and after it, however unlike it they are."""
    peers: int = 0
    """For a field: how many of its kind share its caption, with itself."""


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    target: str
    """For people who read the file. The key alone decides which line the entry is for."""
    element: Descriptor | None = None
    """Missing if the target matched several elements, as a check that one is visible may."""
    longer_names: tuple[str, ...] | None = None
    """For a check of absence: the names of the elements of its role that hold its own name as whole words."""
