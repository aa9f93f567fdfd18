"""Turns the agent's description of an element into a target, or into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pytest_aite.engine.context.locator import Level, Locator
from pytest_aite.language import escaping
from pytest_aite.language.escaping import Piece

Description = dict[str, Any]
_MAX_WORDS_IN_TARGET = 200


def levels_for(element: Description) -> Iterator[Level]:
    """Selectors that should lead to the element, the best first."""
    role = element["role"] if element["is_reachable"] else ""
    is_field = element["tag"] in ("input", "select", "textarea") and role != "button"
    is_prose = not element["is_control"] and role not in ("heading", "image", "dialog", "alertdialog")
    words = {key: text if len(text) <= _MAX_WORDS_IN_TARGET else "" for key, text in _words(element).items()}
    if words["label"] and (is_field or element["tag"] == "input"):
        yield (("label", words["label"]),)
    if element["testid"] and is_prose:
        yield (("testid", element["testid"]),)
    if role and words["name"] and not is_prose:
        yield ("role", role), ("name", words["name"])
    if words["placeholder"]:
        yield (("placeholder", words["placeholder"]),)
    if element["testid"] and not is_prose:
        yield (("testid", element["testid"]),)
    if role in ("alert", "status", "tooltip"):
        yield (("role", role),)
    if words["text"] and not is_field and role not in ("dialog", "alertdialog"):
        yield (("text", words["text"]),)
    if role:
        yield (("role", role),)
    html_id = element["html_id"] and escaping.css([Piece("#", False), Piece(element["html_id"], True)])
    yield (("css", html_id or element["tag"]),)


def scopes_for(element: Description) -> Iterator[Level]:
    if scope := element["scope"]:
        yield from ((("role", scope["role"]), ("has", words)) for words in scope["words"] if words)
        yield (("role", scope["role"]), ("name", scope["name"])) if scope["name"] else (("role", scope["role"]),)


def target_for(element: Description) -> str:
    return str(Locator((next(levels_for(element)),)))


def in_words(element: Description) -> str:
    """Such as `<button class="danger"> "Delete" in role:row has:"Alice"`."""
    mark = next((f' {name}="{element[f"html_{name}"]}"' for name in ("id", "class") if element[f"html_{name}"]), "")
    words = element["name"] or element["text"]
    scope = next(scopes_for(element), None)
    parts = (f"<{element['tag']}{mark}>", words and f'"{words}"', scope and f"in {Locator((scope,))}")
    return " ".join(part for part in parts if part)


def _words(element: Description) -> dict[str, str]:
    return {key: element[key] for key in ("label", "name", "placeholder", "text")}
