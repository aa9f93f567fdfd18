"""Turns an OpenAPI document into scripts, with no model."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.audit.safety import destructive_actions_of_url
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.kinds import METHODS
from pytest_aite.language.parser import parse
from pytest_aite.language.printer import string_literal
from pytest_aite.support.files import slug_of
from pytest_aite.support.schema.dialects import says_something
from pytest_aite.support.schema.documents import Part
from pytest_aite.support.schema.validation import require_schema
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.text import printable
from pytest_aite.tools.openapi.examples import NoExample, Variable, names_in
from pytest_aite.tools.openapi.operations import READING, Operation, operations_in
from pytest_aite.tools.openapi.request_lines import JSON_TYPE, RequestWriter, media_of

_MAX_LINKS = 3
_FROM_REPLY = re.compile(r"\$response\.body#((?:/[\w-]+)+)")
_DRAFT_NOTE = "# These change data. Read them, add cleanups, and then take .draft out of this file's name.\n\n"


@dataclass
class _Variant:
    """The operations of one test, each with its line. The last is the one that is tested."""

    operations: list[Operation] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


class ApiScriptWriter:
    """Its methods raise DocumentError."""

    def __init__(self, document: Part, folder: Path, sign_in: Path | None) -> None:
        self.skipped: list[str] = []
        self._document, self._folder, self._sign_in = document, folder, sign_in
        self._operations = list(operations_in(document))
        self._composer = RequestWriter(document, sends_credentials=sign_in is None)
        self._links: defaultdict[str, list[tuple[Operation, Part]]] = defaultdict(list)
        for operation in self._operations:
            success = operation.success()
            for link in (one.followed() for one in success.followed()["links"].children()) if success else ():
                self._links[str(link["operationId"].value or "")].append((operation, link))

    def scripts(self) -> dict[str, str]:
        """By the names of their files."""
        if not self._operations:
            raise self._document["paths"].fault("there is no operation")
        tests: defaultdict[str, list[str]] = defaultdict(list)
        for operation in self._operations:
            if operation.method.upper() not in METHODS:
                self.skipped.append(f"{operation.name}: a request line cannot send this method")
                continue
            contents = (media for one in operation.parameters for media in one["content"].children())
            holders = [*operation.parameters, *contents, *filter(None, [media_of(operation)])]
            names = list(dict.fromkeys(name for holder in holders for name in names_in(holder.followed())))
            for example in names or [""]:
                name = operation.name + f" ({example})" * (len(names) > 1)
                text, is_draft = self._test(operation, example, name)
                tests[f"{slug_of(operation.tag)}{'.draft' * is_draft}.aite"].append(text)
        return {file: _DRAFT_NOTE * (".draft." in file) + "\n".join(texts) for file, texts in tests.items()}

    def _test(self, operation: Operation, example: str | None, name: str) -> tuple[str, bool]:
        head, way = [f"test {string_literal(printable(name))}"], _Variant([operation])
        try:
            response = operation.response_to(example)
            way = self._way_to(operation, example, ())
            checks = list(self._checks(operation, response))
            way.lines[-1] += _status_of(response) + " as:reply" * bool(checks)
            steps = [("Prepare", way.lines[:-1]), (self._summary(operation), [way.lines[-1], *checks])]
        except NoExample as lack:
            self.skipped.append(f"{name}: the document has no example of {lack}")
            head.append(f"  skip {string_literal(printable(f'The document has no example of {lack}'))}")
            path = string_literal(printable(operation.path))
            steps = [(self._summary(operation), [f"request {operation.method.upper()} {path}"])]
        if self._sign_in and any(each.value for one in way.operations for each in one.security):
            steps.insert(0, ("Sign in", [f"run {string_literal(self._from_folder(self._sign_in))}"]))
        blocks = (
            f"\n  step {string_literal(title)}\n" + "".join(f"    {one}\n" for one in lines)
            for title, lines in steps
            if lines
        )
        text = "\n".join(head) + "\n" + "".join(blocks)
        try:
            parse(text)
        except ScriptError as error:
            raise operation.part.fault(f"an example cannot be used: {error.problems[0].suggestion}") from None
        return text, any(one.method not in READING or destructive_actions_of_url(one.path) for one in way.operations)

    def _summary(self, operation: Operation) -> str:
        return printable(" ".join(str(operation.part["summary"].value or "Send it").split()))

    def _way_to(self, operation: Operation, example: str | None, onward: tuple[Operation, ...]) -> _Variant:
        """A parameter with no example may come from the reply that links to it. Raises NoExample."""
        try:
            return _Variant([operation], [self._composer.request(operation, example, {})])
        except NoExample as error:
            lack = error
        identity = operation.part["operationId"].value
        for source, link in self._links[str(identity)] if identity and len(onward) < _MAX_LINKS else ():
            variable = f"earlier-{len(onward) + 1}"
            pointers = {one.keys[-1]: _FROM_REPLY.fullmatch(str(one.value)) for one in link["parameters"].children()}
            linked = {
                name.removeprefix("path.").removeprefix("query."): Variable(variable + pointer[1].replace("/", "."))
                for name, pointer in pointers.items()
                if pointer
            }
            try:
                line = self._composer.request(operation, example, linked)
                way = self._way_to(source, None, (*onward, operation))
            except NoExample:
                continue
            way.lines[-1] += f" as:{variable}"
            return _Variant([*way.operations, operation], [*way.lines, line])
        raise lack

    def _checks(self, operation: Operation, response: Part) -> Iterator[str]:
        offered = response.followed()["content"].children() if operation.method != "head" else ()
        media = next((one for one in offered if JSON_TYPE.fullmatch(one.keys[-1])), None)
        if media and says_something(schema := media.followed()["schema"]):
            main, named = self._document.file, schema.followed()
            require_schema(named, main)
            if list(schema.value) != ["$ref"] or named.file != main:
                keys = (*operation.route, "responses", response.keys[-1], *media.keys[-2:], "schema")
                named = Part(main, keys, None)
            address = f"{self._from_folder(main)}#{named.pointer}"
            yield f'verify "${{reply}}" schema:{string_literal(address)}'

    def _from_folder(self, path: Path) -> str:
        return relative_path(path, self._folder)


def _status_of(response: Part) -> str:
    return f" status:{response.keys[-1]}" * response.keys[-1].isdigit()
