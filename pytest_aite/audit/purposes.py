"""What a control is for, as far as its role and its English words tell."""

from __future__ import annotations

import re

from pytest_aite.audit.facts import Control, PageSnapshot


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


_SEARCH = _pattern(r"\b(search|filter|find)\b")
_SORT = _pattern(r"\bsort|\border by\b")
_ADD_TO_CART = _pattern(r"\badd\b.*\bto (\w+ )?(cart|basket|bag|trolley)\b")
_CART = _pattern(r"\b(cart|basket|bag|trolley)\b")
_SHARE = _pattern(r"\b(share|tweet|pin it)\b|^(facebook|twitter|linkedin|pinterest|whatsapp)$")
_CLOSE = _pattern(r"^(close|cancel|dismiss|not now|no,? thanks|got it)\b|^[x×✕✖]$")
_MORE = _pattern(r"^(next|older|(load|show|view|see) (more|all)|page \d+|\d+$|[›»>→]+$)")


def plain(text: str) -> str:
    """Without its numbers and unique tokens, which change from row to row and from day to day."""
    return re.sub(r"[a-z]\d[a-z\d]{6}(?![a-z\d])|\d+", "#", text.casefold())


def is_search(control: Control) -> bool:
    is_named_so = _SEARCH.search(f"{control.name} {control.hints}") is not None and not control.suggests
    return control.kind == "text" and (control.type == "search" or control.role == "searchbox" or is_named_so)


def is_sort(control: Control) -> bool:
    is_in_header = control.is_in_header_cell and control.is_checked is None and bool(control.text)
    return (
        not control.is_typed_in and not control.controls_a_part and (is_in_header or bool(_SORT.search(control.name)))
    )


def is_toggle(control: Control) -> bool:
    return control.kind == "other" and (control.is_checked is not None or control.is_expanded is not None)


def adds_to_cart(control: Control) -> bool:
    return _ADD_TO_CART.search(control.name) is not None


def cart_of(snapshot: PageSnapshot) -> Control | None:
    """The link or button that leads to the cart."""
    named = (one for one in snapshot.controls if one.kind == "other" and _CART.search(one.name) and len(one.name) < 40)
    return next(
        (one for one in named if not adds_to_cart(one) and not re.search("empty|clear|remove", one.name.lower())), None
    )


def speaks_of_cart(text: str) -> bool:
    return _CART.search(text) is not None


def is_share(control: Control) -> bool:
    return control.kind == "other" and _SHARE.search(control.name) is not None


def is_closer(control: Control) -> bool:
    is_named_so = _CLOSE.search(control.name) or (not control.name and "close" in control.hints.lower())
    return control.kind == "other" and bool(is_named_so) and "account" not in control.name.lower()


def has_further_pages(snapshot: PageSnapshot) -> bool:
    return any(_MORE.search(one.name) for one in snapshot.controls if one.kind == "other" and one.is_enabled)


def fields_in(snapshot: PageSnapshot, group: int) -> list[Control]:
    fields = (one for one in snapshot.controls if one.kind != "other" or one.type in ("checkbox", "radio"))
    return [one for one in fields if group and one.group == group and one.is_enabled and not one.is_read_only]


def submitters_in(snapshot: PageSnapshot, group: int) -> list[Control]:
    """A dialog with fields and no form is sent with its last button."""
    buttons = [one for one in snapshot.controls if group and one.group == group and one.role == "button"]
    named = [one for one in buttons if one.text and not is_closer(one) and not is_toggle(one) and one.type != "reset"]
    if not fields_in(snapshot, group) or any(one.is_in_form for one in buttons):
        return [one for one in buttons if one.is_submit]
    return named[-1:]
