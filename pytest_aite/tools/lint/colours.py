"""One set of patterns, as a Pygments lexer and as a TextMate grammar."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from pygments import token
from pygments.lexer import RegexLexer, bygroups

from pytest_aite.language.grammar import Family, fold
from pytest_aite.language.verbs import VERBS


def _any_of(words: Iterable[str]) -> str:
    """In any letter case, and with hyphens anywhere."""
    spellings = ("-?".join(map(re.escape, word)) for word in sorted({fold(word) for word in words}))
    return f"(?i:{'|'.join(spellings)})(?!\\S)"


def _opening(*families: Family) -> str:
    return rf"^([ \t]*)({_any_of(verb.name for verb in VERBS.values() if verb.family in families)})"


_COMMANDS = [family for family in Family if family not in (Family.BLOCK, Family.HEADER, Family.CHECK)]
# Each is a pattern, its TextMate scope and its Pygments token.
_OPENINGS = (
    (_opening(Family.BLOCK), "keyword.control", token.Keyword),
    (_opening(Family.HEADER), "storage.type", token.Keyword.Declaration),
    (_opening(Family.CHECK), "keyword.other", token.Keyword.Pseudo),
    (_opening(*_COMMANDS), "support.function", token.Name.Builtin),
)
_VARIABLE = (r"\$\{[^}\s\"]*\}", "variable.other", token.String.Interpol)
_IN_STRING = ((r"\\.", "constant.character.escape", token.String.Escape), _VARIABLE)
_IN_LINE = (
    (r"(?<!\S)#.*", "comment.line.number-sign", token.Comment.Single),
    (r"(?<!\S)[A-Za-z][\w~-]*:(?!//)", "entity.other.attribute-name", token.Name.Attribute),
    (
        r"(?<!\S)" + _any_of(["in", *(word for verb in VERBS.values() for word in verb.words)]),
        "keyword.operator",
        token.Operator.Word,
    ),
    (r"(?<![^\s:])-?\d+(?:\.\d+)?(?:ms|s|m|h|d)?(?!\S)", "constant.numeric", token.Number),
    _VARIABLE,
)


class AiteLexer(RegexLexer):
    name = "aite"
    aliases = ("aite",)
    filenames = ("*.aite",)
    tokens = {  # noqa: RUF012 - Pygments reads it from the class.
        "root": [
            *((pattern, bygroups(token.Whitespace, kind)) for pattern, _, kind in _OPENINGS),  # type: ignore[no-untyped-call]
            *((pattern, kind) for pattern, _, kind in _IN_LINE),
            ('"', token.String.Double, "string"),
            (r"\n|[^\S\n]+", token.Whitespace),
            (r"\w+|.", token.Text),
        ],
        "string": [
            *((pattern, kind) for pattern, _, kind in _IN_STRING),
            (r'"|\n', token.String.Double, "#pop"),
            (r'[^"\\$\n]+|.', token.String.Double),
        ],
    }


def textmate_grammar() -> dict[str, Any]:
    def matches(rules: Iterable[tuple[str, str, object]]) -> list[dict[str, str]]:
        return [{"match": pattern, "name": f"{scope}.aite"} for pattern, scope, _ in rules]

    openings = [{"match": pattern, "captures": {"2": {"name": f"{scope}.aite"}}} for pattern, scope, _ in _OPENINGS]
    string = {"begin": '"', "end": '"|$', "name": "string.quoted.double.aite", "patterns": matches(_IN_STRING)}
    patterns = [*openings, string, *matches(_IN_LINE)]
    return {"name": "aite", "scopeName": "source.aite", "fileTypes": ["aite"], "patterns": patterns}
