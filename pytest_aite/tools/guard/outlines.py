"""A test as the guard sees it: its actions in order, each with the lines that follow it."""

from __future__ import annotations

import dataclasses
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from urllib.parse import unquote

from pytest_aite.config.defaults import DEFAULT_TIMEOUT, MIN_LOAD_SECONDS
from pytest_aite.language import kinds
from pytest_aite.language.baselines import baseline_pattern
from pytest_aite.language.cases import Case, Headers, cases_of
from pytest_aite.language.grammar import INCLUDE_HIDDEN, TEXT_KEYS, Family, Trait
from pytest_aite.language.linker import Linker, run_arguments, variable_set_by
from pytest_aite.language.plan import Line, PlannedStep, plan
from pytest_aite.language.tree import Script, Statement, Test
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.repair.keys import uses_in
from pytest_aite.repair.locks import Entries
from pytest_aite.results.fingerprints import Descriptor, Entry
from pytest_aite.tools.guard.files import Files
from pytest_aite.tools.guard.findings import Quote
from pytest_aite.tools.guard.meanings import Known, Meaning, VariableScope, unknown
from pytest_aite.tools.guard.schemas import digest_of_schema

_CHECKS = ("verify", "verifyNot", "require", "call")
_OF_THIS_STEP = ("request", "download")
_HAVE_OWN_RULES = ("start", "timeout", "tags", "covers", "skip", "xfail", "posts", "examples")


class Role(Enum):
    ACTION = auto()
    CHECK = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Timeout:
    value: str
    """Seconds, unless only a run can tell."""
    source: Quote | None = field(default=None, compare=False)
    is_default: bool = False
    """No line sets it, so `--aite-timeout` may."""


@dataclass(frozen=True)
class OutlinePaths:
    """Of the files that a line names. One of the two forms stays when the script is moved."""

    as_written: tuple[str, ...]
    from_root: tuple[str, ...]
    digests: tuple[str, ...] = ()
    """Of what the line reads from files."""


@dataclass(frozen=True)
class OutlineLine:
    """One line. Two are equal if a run could not tell them apart."""

    role: Role
    meaning: Meaning
    timeout: Timeout
    status: str | None
    leniencies: tuple[str, ...]
    """The words by which it asks for less: `optional`, `unverified` and `include-hidden`."""
    is_cleanup: bool
    watches_from: int | None
    """For a check of what happened during its step: the number of that step's first action, if one came before."""
    watches_until: int | None
    """For a count of requests, which is judged again when its step ends: the number of that step's last action."""
    is_concurrent: bool
    """It is in a `together` block."""
    variables: frozenset[tuple[str, str]]
    """For a `call`: those that its Python code may read, with their values."""
    captured_after: frozenset[int]
    """The numbers of the actions after which the values that it uses were read from the app."""
    paths: OutlinePaths
    entry: Entry | None
    lock_key: str | None = field(compare=False)
    elements: tuple[Descriptor | None, ...] = field(compare=False)
    """What the lock remembers of each of its targets."""
    quote: Quote = field(compare=False)
    as_written: Meaning = field(compare=False)
    """With its variables left as they are."""

    @property
    def keyword(self) -> str:
        return self.meaning.keyword

    @property
    def is_optional(self) -> bool:
        return "optional" in self.leniencies


@dataclass(frozen=True)
class Header:
    meaning: Meaning
    quote: Quote = field(compare=False)


@dataclass(frozen=True)
class Stretch:
    action: OutlineLine | None
    """Actions are numbered from 1, and the stretch before the first has none."""
    moves: tuple[OutlineLine, ...]

    @property
    def checks(self) -> list[OutlineLine]:
        return [move for move in self.moves if move.role is Role.CHECK]


@dataclass(frozen=True)
class Outline:
    """A test, one row of its examples, or a fragment by itself. Names and places play no part in equality."""

    name: str = field(compare=False)
    test_name: str = field(compare=False)
    head: Quote = field(compare=False)
    is_fragment: bool
    marks: frozenset[tuple[str, str]]
    """Each tag and `covers` id under its keyword, and `posts`."""
    off: str | None
    """`skip` or `xfail`."""
    headers: tuple[Header, ...]
    """Those in effect that no other field holds."""
    start: OutlineLine | None
    stretches: tuple[Stretch, ...]
    comments: tuple[str, ...] = field(compare=False)
    stored: Entries = field(compare=False)
    """All that its script's lock holds."""

    def moves(self) -> Iterator[OutlineLine]:
        for stretch in self.stretches:
            yield from filter(None, (stretch.action, *stretch.moves))


def outlines_of(linker: Linker, script: Script, entries: Entries, files: Files | None = None) -> Iterator[Outline]:
    """Without `files`, the files that lines name are not read."""
    if script.steps:
        whole = Test(script.steps[0].head, (), script.steps)
        yield _outline(linker, script, Case(script.file, whole, Headers(())), {}, files)
    for case in cases_of(script, linker.variants):
        yield _outline(linker, script, case, entries, files)


def _outline(linker: Linker, script: Script, case: Case, entries: Entries, files: Files | None) -> Outline:
    headers = case.headers
    steps = plan(linker, script.file, case.test.steps, headers.get("start"))
    reader = _Reader(script.file, case, entries, files)
    moves = reader.read(steps)
    start = moves[0] if headers.get("start") else None
    marks = {(form, value) for form in ("tags", "covers") for value in headers.listed(form)}
    statements = [one for step in steps for one in (step.head, *(line.statement for line in step.lines))]
    statements += [test.head for test in script.tests if test.head.line > case.test.head.line][:1]
    return Outline(
        name=case.name,
        test_name=case.test.name if script.tests else script.file,
        head=_quote(script.file, case.row or case.test.head),
        is_fragment=not script.tests,
        marks=frozenset(marks | ({("posts", "")} if headers.get("posts") else set())),
        off=next((keyword for keyword in ("skip", "xfail") if headers.get(keyword)), None),
        headers=reader.headers,
        start=start,
        stored=entries,
        stretches=tuple(_stretches(moves)),
        comments=(*(text for one in statements for text in one.comments_above), *script.closing_comments),
    )


def _stretches(moves: list[OutlineLine]) -> Iterator[Stretch]:
    action: OutlineLine | None = None
    following: list[OutlineLine] = []
    for move in moves:
        if move.role is Role.ACTION:
            yield Stretch(action, tuple(following))
            action, following = move, []
        else:
            following.append(move)
    yield Stretch(action, tuple(following))


def _quote(file: str, statement: Statement) -> Quote:
    return Quote(file, statement.line, statement.source)


class _Reader:
    def __init__(self, file: str, case: Case, entries: Entries, files: Files | None) -> None:
        self._file = file
        self._case, self._entries, self._files, self._scope = case, entries, files, VariableScope()
        for name, cell in zip(case.columns, case.row.values if case.row else (), strict=True):
            self._scope.own[name] = self._scope.handed_on(cell)
        self.headers = tuple(
            Header(self._scope.meaning_of(one, None), _quote(file, one))
            for one in sorted(case.headers.statements, key=lambda one: (one.keyword, one.form))
            if one.keyword not in _HAVE_OWN_RULES
            and (VERBS[one.keyword].repeats or one is case.headers.get(one.keyword))
        )
        header = case.headers.get("timeout")
        self._timeouts = [
            Timeout(self._scope.read(header.values[0]), _quote(file, header))
            if header
            else Timeout(str(DEFAULT_TIMEOUT), is_default=True)
        ]
        self._moves: dict[int, OutlineLine] = {}
        self._checked_origins: set[int] = set()
        self._actions, self._is_concurrent = 0, False
        self._actions_until: dict[int, int] = {}

    def read(self, steps: list[PlannedStep]) -> list[OutlineLine]:
        keys: dict[int, dict[int, str]] = {}
        for use in uses_in(self._case, steps):
            keys.setdefault(use.position, {})[use.number] = use.key
        position = 0
        for step in steps:
            first = self._actions + 1
            for line in step.lines:
                self._read_line(line, position, step, first, keys.get(position, {}))
                position += 1
            for at in range(position - len(step.lines), position):
                if (move := self._moves.get(at)) and _counts_requests(move):
                    self._moves[at] = dataclasses.replace(move, watches_until=self._actions)
        # What a check expects may have been captured. That line is then a part of the check.
        return [
            dataclasses.replace(move, role=Role.CHECK)
            if at in self._checked_origins and move.role is Role.OTHER
            else move
            for at, move in self._moves.items()
        ]

    def _read_line(self, line: Line, position: int, step: PlannedStep, first_action: int, keys: dict[int, str]) -> None:
        statement, scope, quote = line.statement, self._scope, _quote(line.file, line.statement)
        del scope.arguments[len(line.via) :], self._timeouts[len(line.via) + 1 :]
        own = statement.option("timeout")
        timeout = Timeout(scope.read(own), quote) if own else self._timeouts[-1]
        if statement.keyword == "run":
            scope.arguments.append({name: scope.handed_on(value) for name, value in run_arguments(statement).items()})
            self._timeouts.append(timeout)
            return
        if statement.keyword in ("together", "end"):
            self._is_concurrent = statement.keyword == "together"
        if statement.keyword in ("caption", "film", "end"):
            return
        if statement.keyword == "set":
            scope.set(statement.values[0].literal(), scope.handed_on(statement.values[1]))
            return
        scope.origins_read = set()
        whole = scope.meaning_of(statement, line.profile or self._case.headers.session)
        meaning, role, status = _without_folders(whole), _role_of(line, whole), statement.option("status")
        if has_trait(statement.keyword, Trait.OPENS_URL) and not own and timeout.value.replace(".", "").isdecimal():
            least = Timeout(str(MIN_LOAD_SECONDS), is_default=timeout.is_default)
            timeout = timeout if float(timeout.value) > MIN_LOAD_SECONDS else least
        key = keys[max(keys)] if keys else None
        entries = (self._entries.get(keys.get(number, "")) for number in range(len(statement.targets)))
        watches = VERBS[statement.keyword].family is Family.CHECK and statement.form in _OF_THIS_STEP
        self._moves[position] = OutlineLine(
            role=role,
            meaning=meaning,
            timeout=timeout,
            status=scope.read(status) if status else None,
            leniencies=(
                *filter(statement.says, ("optional", "unverified")),
                *[INCLUDE_HIDDEN] * statement.includes_hidden,
            ),
            is_cleanup=step.is_cleanup,
            watches_from=first_action if watches and role is Role.CHECK and first_action <= self._actions else None,
            watches_until=None,
            is_concurrent=self._is_concurrent,
            variables=self._read_by_call(whole),
            captured_after=frozenset(self._actions_until[origin] for origin in scope.origins_read),
            paths=self._paths_in(line, whole),
            entry=self._entries.get(key or "") if role is not Role.ACTION else None,
            lock_key=key,
            elements=tuple(entry.element if entry else None for entry in entries),
            quote=quote,
            as_written=VariableScope().meaning_of(statement, None) if "${" in statement.source else _as_anyone(meaning),
        )
        self._actions += role is Role.ACTION
        self._actions_until[position] = self._actions
        if role is Role.CHECK or is_asserting_action(meaning):
            self._checked_origins |= scope.origins_read
        if name := variable_set_by(statement):
            scope.set(name, Known(unknown(repr(meaning)), frozenset({position, *scope.origins_read})))

    def _read_by_call(self, meaning: Meaning) -> frozenset[tuple[str, str]]:
        if meaning.keyword != "call" or not self._files:
            return frozenset()
        named = self._files.words_in_checks | {text.partition(".")[0].lower() for _, text in meaning.rest}
        scopes = (self._scope.own, *self._scope.arguments)
        known = {name: value.text for scope in scopes for name, value in scope.items()}
        return frozenset((name, text) for name, text in known.items() if name.lower() in named)

    def _paths_in(self, line: Line, meaning: Meaning) -> OutlinePaths:
        def from_root(path: str) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(line.file), path.replace("\\", "/")))

        attached = (one for one in line.statement.all_values() if one.kind is kinds.ATTACHMENT)
        sent = (unquote(self._scope.handed_on(one).text.split("=", 1)[-1]) for one in attached)
        schemas = [value for key, value in meaning.rest if key == "schema" and meaning.form == "variable"]
        paths = (*_files_of(meaning), *sent)
        paths += tuple(address.partition("#")[0] for address in schemas)
        digests: list[str] = []
        if files := self._files:
            values = line.statement.all_values()
            digests += (files.digest(from_root(self._scope.read(one))) for one in values if one.kind is kinds.FILE)
            if pattern := baseline_pattern(line.statement):
                digests += files.digests_of_baselines(self._file, pattern)
            elif schemas:
                digests.append(digest_of_schema(files, from_root(paths[0]), schemas[0].partition("#")[2]))
            elif has_trait(meaning.keyword, Trait.OPENS_URL):
                digests += (files.digest_of_page(from_root(unquote(re.split("[?#]", one)[0]))) for one in paths)
            elif meaning.keyword == "request":
                digests += (files.digest(from_root(one)) for one in paths)
            elif meaning.keyword == "call":
                # Only the check knows which of its arguments are paths, and from where.
                digests += (files.digest(one) for _, text in meaning.rest[1:] for one in (from_root(text), text))
        return OutlinePaths(paths, tuple(map(from_root, paths)), tuple(digests))


def _counts_requests(move: OutlineLine) -> bool:
    return move.keyword != "request" and move.meaning.form == "request" and "count" in dict(move.meaning.rest)


def _as_anyone(meaning: Meaning) -> Meaning:
    return dataclasses.replace(meaning, profile=None)


def _files_of(meaning: Meaning) -> list[str]:
    values = [value for key, value in meaning.rest if not key]
    is_page = has_trait(meaning.keyword, Trait.OPENS_URL) and values[0].startswith("file:")
    return [values[0].removeprefix("file:")] if is_page else values if meaning.keyword == "upload" else []


def _without_folders(meaning: Meaning) -> Meaning:
    """The way from a script to its files changes when the script is moved."""
    if meaning.form == "variable" and (schema := dict(meaning.rest).get("schema")):
        return dataclasses.replace(meaning, rest=(meaning.rest[0], ("schema", re.sub(r"^[^#]*/", "", schema))))
    names = [("", "file:" + re.sub(r"^[^?#]*/", "", path)) for path in _files_of(meaning)]
    return dataclasses.replace(meaning, rest=(*names, *meaning.rest[len(names) :])) if names else meaning


def _role_of(line: Line, meaning: Meaning) -> Role:
    if meaning.keyword == "request" and meaning.rest[0][1] in ("GET", "HEAD"):
        return Role.CHECK
    if line.is_action or VERBS[line.statement.keyword].family is Family.WINDOW:
        return Role.ACTION
    return Role.CHECK if line.statement.keyword in _CHECKS else Role.OTHER


def is_asserting_action(meaning: Meaning) -> bool:
    """A request checks its status, and a dialog's answer may check its text."""
    return meaning.keyword == "request" or (
        meaning.keyword == "dialog" and any(key in TEXT_KEYS for key, _ in meaning.rest)
    )
