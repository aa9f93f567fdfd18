"""What may be typed at a place in a line, and what a line means. All of it comes from the verb table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.audit.catalogue import BUILT_IN
from pytest_aite.checks.registry import CheckRegistry
from pytest_aite.config import AiteConfig
from pytest_aite.language.aria import ROLES
from pytest_aite.language.cases import Headers
from pytest_aite.language.errors import LineError
from pytest_aite.language.grammar import Family, Verb, fold
from pytest_aite.language.linker import fragment_path, variable_set_by
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.statements import keyword_of, parse_statement
from pytest_aite.language.tree import Script, Statement
from pytest_aite.language.verbs import VERBS

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


@dataclass(frozen=True)
class CursorPlace:
    root: Path
    config: AiteConfig
    script: Script
    line: int
    text: str
    """The whole line."""
    column: int


@dataclass(frozen=True)
class Completion:
    text: str
    kind: str
    detail: str = ""


def offers_at(place: CursorPlace) -> tuple[int, list[Completion]]:
    """With the column at which what they replace begins."""
    before = place.text[: place.column]
    bare = _STRING.sub(lambda found: "x" * len(found[0]), before)
    verb, word = VERBS.get(keyword_of(place.text) or ""), re.split(r"\s", bare)[-1]
    if re.search(r"(^|\s)#", bare.partition('"')[0]):
        return place.column, []
    if opened := re.search(r"\$\{([\w-]*)$", before):
        return opened.start(1), [Completion(name, "variable") for name in dict.fromkeys(_variables_at(place))]
    if '"' in bare:
        start = bare.index('"') + 1
        is_path = verb and verb.name == "run" and len(bare[: start - 1].split()) == 1
        return start, list(_fragments_near(place, before[start:].rpartition("/")[0])) if is_path else []
    start = place.column - len(word)
    if not bare[:start].strip():
        return start, [Completion(one.name, "keyword", one.usage()) for one in VERBS.values()]
    key, colon, _ = word.partition(":")
    if colon:
        known = {"role": sorted(ROLES), "on": list(place.config.profiles), "rule": [one.id for one in BUILT_IN]}
        values = known.get(fold(key), [])
        return start + len(key) + 1, [Completion(value, "value") for value in values]
    return start, list(_arguments_of(verb, bare[:start].split()[1:], place)) if verb else []


def _arguments_of(verb: Verb, earlier: list[str], place: CursorPlace) -> Iterator[Completion]:
    if verb.name == "call" and not earlier:
        names = [SESSION_CHECK, *CheckRegistry(place.root, place.config.checks).names()]
        yield from (Completion(name, "function") for name in names)
    elif verb.name == "needs" and earlier[:1] == ["session"]:
        yield from (Completion(name, "value") for name in place.config.profiles)
    else:
        yield from (Completion(f"{key}:", "property") for key in verb.keys.values())
        words = [*verb.words, *["in"] * ("role" in verb.keys)]
        yield from (Completion(word, "keyword") for word in dict.fromkeys(words))


def _variables_at(place: CursorPlace) -> Iterator[str]:
    script = place.script
    test = next((one for one in reversed(script.tests) if one.head.line <= place.line), None)
    if test:
        headers = Headers.of(script, test)
        yield from (*headers.listed("fixture"), *(cell.raw for row in headers.rows[:1] for cell in row.values))
    commands = (one for step in (test.steps if test else script.steps) for one in step.commands)
    yield from filter(None, (variable_set_by(one) for one in commands if one.line < place.line and one.arguments))
    yield from ("unique", "env.", "secret.")


def _fragments_near(place: CursorPlace, typed_folder: str) -> Iterator[Completion]:
    own = place.root / place.script.file
    folder = own.parent / typed_folder.lstrip("/").replace("\0", "")
    for path in sorted([*folder.glob("*.aite"), *folder.glob("*/*.aite")]):
        if path != own:
            yield Completion(path.relative_to(own.parent).as_posix(), "file")


def _statement_at(place: CursorPlace) -> Statement | None:
    try:
        parsed = parse_statement(place.text, place.line)
    except LineError:
        return None
    return parsed if isinstance(parsed, Statement) else None


def help_at(place: CursorPlace) -> str | None:
    """As Markdown, with no text of the script's own."""
    if not (verb := VERBS.get(keyword_of(place.text) or "")):
        return None
    statement = _statement_at(place)
    forms = [form for form in verb.forms if not statement or form.name == statement.form]
    if verb.family is Family.CHECK and not statement:
        return f"```\n{verb.name} CONDITION\n```\n{verb.summary}"
    told = (f"```\n{f'{verb.name} {form.usage()}'.strip()}\n```\n{form.summary}" for form in forms)
    return "\n\n".join([*told, verb.summary]).strip()


def definition_at(place: CursorPlace) -> Path | None:
    """The fragment of a `run` line, or the check of a `call` line."""
    statement = _statement_at(place)
    if statement and statement.keyword == "run":
        file = fragment_path(place.script.file, statement)
    elif statement and statement.keyword == "call":
        file = CheckRegistry(place.root, place.config.checks).file_of(statement.values[0].literal())
    else:
        return None
    return path.resolve() if (path := place.root / file).is_file() else None
