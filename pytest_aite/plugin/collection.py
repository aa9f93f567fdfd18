"""Scripts as pytest's files, and their tests as its items."""

from __future__ import annotations

import dataclasses
import gc
import inspect
import os
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_aite.config import find_root, has_config
from pytest_aite.language.cases import Case, cases_of
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.grammar import Trait
from pytest_aite.language.plan import QUARANTINE, Line, plan
from pytest_aite.language.sessions import require_session_checks
from pytest_aite.language.together import require_separate_lanes
from pytest_aite.language.tree import Script
from pytest_aite.language.verbs import has_trait
from pytest_aite.plugin.failures import AiteFailure, AppFailed
from pytest_aite.plugin.options import id_of
from pytest_aite.plugin.outcome import BLANK_RESULT
from pytest_aite.plugin.stash_keys import NAMED_URLS
from pytest_aite.plugin.state import run_of
from pytest_aite.results import TestResult
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.text import printable

_LARGE_SUITE = 1000


class ScriptFile(pytest.Module):
    """A Module, so that fixtures of module scope work."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.obj = types.ModuleType(self.path.stem)
        self.obj.__file__ = str(self.path)

    def collect(self) -> list[pytest.Item]:
        # Nearly all that is made here stays, and looking for garbage in it would take half of the time.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            items = list(self._items())
            run_of(self.config).collected += len(items)
            if run_of(self.config).collected > _LARGE_SUITE:
                gc.freeze()
            return items
        finally:
            if was_enabled:
                gc.enable()

    def _items(self) -> Iterator[pytest.Item]:
        run = run_of(self.config)
        own = find_root(self.path.parent, run.paths.root)
        if own != run.paths.root and not has_config(run.paths.root) and has_config(own):
            raise self.CollectError(f"{self.path} would run without the config in {own}: run that folder by itself")
        try:
            script = run.worker.linker.load(relative_path(self.path, run_of(self.config).paths.root))
            cases = cases_of(script, run.variants)
            urls = {key: self._foresee(script, case) for key, case in {id(one.test): one for one in cases}.items()}
        except ScriptError as error:
            raise self.CollectError(str(error.moved(run.paths.script))) from None
        except OSError as error:
            raise self.CollectError(f"{self.path} cannot be read: {error.strerror or error}") from None
        except pytest.fail.Exception as error:
            raise self.CollectError(str(error)) from None
        names: set[str] = set()
        resolved: dict[tuple[str, ...], Any] = {}
        hooks = self.ihook.pytest_generate_tests.get_hookimpls()
        may_parametrize = any(not hook.function.__module__.startswith(("_pytest.", "pytest_aite.")) for hook in hooks)
        for case in cases:
            function, needs = self._function(script, case), tuple(case.headers.listed("fixture"))
            given: dict[str, Any] = {"callobj": function, "script": script, "case": case, "urls": urls[id(case.test)]}
            name = _item_name(case.full_name, names)
            item = ScriptTest.from_parent(self, name=name, fixtureinfo=_own_copy(resolved.get(needs)), **given)
            # Resolving the same fixtures for each test is slow. Should pytest rename this, it merely does so again.
            resolved.setdefault(needs, getattr(item, "_fixtureinfo", None))
            items = self._parametrized(name, function) if may_parametrize and not _has_params(resolved[needs]) else []
            for one in items:
                suffix = f" ({printable(one.callspec.id)})"
                made = ScriptTest.from_parent(
                    self, name=_item_name(name + suffix, names), suffix=suffix, fixtureinfo=one._fixtureinfo, **given
                )
                # Given to the constructor, it would put brackets into the node id.
                made.callspec = one.callspec
                made.own_markers += one.callspec.marks
                made.keywords.update({mark.name: mark for mark in one.callspec.marks})
                yield made
            if not items:
                yield item

    def _parametrized(self, name: str, function: Callable[..., None]) -> list[pytest.Function]:
        """What pytest makes of a Python test like this one, if `pytest_generate_tests` gives that any parameters."""
        function.__test__, function.__name__ = True, name  # type: ignore[attr-defined]
        attribute = f"{name} "  # So that a test named "pytestmark" or "setup_module" is taken for nothing else.
        setattr(self.obj, attribute, function)
        made = self.ihook.pytest_pycollect_makeitem(collector=self, name=attribute, obj=function)
        delattr(self.obj, attribute)
        return [one for one in made if hasattr(one, "callspec")] if isinstance(made, list) else []

    def _foresee(self, script: Script, case: Case) -> list[str] | None:
        """Notes its hosts and secrets, and gives its URLs if it can use no others. Raises ScriptError."""
        worker = run_of(self.config).worker
        steps = plan(worker.linker, script.file, case.test.steps, case.headers.get("start"))
        require_session_checks(steps, case.headers.session, run_of(self.config).aite_config.with_account)
        require_separate_lanes(steps, case.headers.session)
        worker.note_secrets(
            [*case.headers.statements, *case.headers.rows, *(line.statement for step in steps for line in step.lines)]
        )
        urls = [
            line.statement.values[0]
            for step in steps
            for line in step.lines
            if has_trait(line.statement.keyword, Trait.OPENS_URL)
        ]
        # A variable further on in the URL leaves its host known.
        known = [(str(url.parts()[0]), bool(url.references())) for url in urls]
        worker.note_urls(text for text, is_cut in known if not is_cut or text.count("/") > 2)
        lines = [line for step in steps for line in step.lines]
        if (
            case.headers.listed("fixture")
            or any(line.has(Trait.RUNS_COMMANDS) or line.profile for line in lines)
            or case.headers.session
        ):
            return None
        named = (line.statement.values[-1] for line in lines if line.has(Trait.OPENS_URL | Trait.SENDS_REQUEST))
        return [str(url.parts()[0]) for url in named]

    def _function(self, script: Script, case: Case) -> Callable[..., None]:
        needed = case.headers.listed("fixture")

        def test(**fixtures: Any) -> None:
            fixtures["aite"].run_case(
                script, case, {name: fixtures["request"].getfixturevalue(name) for name in needed}
            )

        names = dict.fromkeys([*filter(_is_parameter, needed), "aite", "request"])
        parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
        test.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        for tag in case.headers.listed("tags"):
            if not any(
                line.partition(":")[0].partition("(")[0].strip() == tag for line in self.config.getini("markers")
            ):
                self.config.addinivalue_line("markers", f"{tag}: a tag in an .aite script")
            getattr(pytest.mark, tag)(test)
        if QUARANTINE in case.headers.listed("tags") and QUARANTINE not in self.config.getoption("markexpr"):
            pytest.mark.skip(reason=f"quarantined, since it did not pass three runs: -m {QUARANTINE} runs it")(test)
        if skip := case.headers.get("skip"):
            pytest.mark.skip(reason=skip.values[0].literal())(test)
        if xfail := case.headers.get("xfail"):
            pytest.mark.xfail(reason=xfail.values[0].literal(), strict=True, raises=AppFailed)(test)
        return test


def _own_copy(fixtures: Any) -> Any:
    """Plugins add names to one item's list."""
    return fixtures and dataclasses.replace(fixtures, names_closure=[*fixtures.names_closure])


def _has_params(fixtures: Any) -> bool:
    """A script names its cases itself, so such a fixture is an error in `setup`."""
    return bool(fixtures) and any(one.params for named in fixtures.name2fixturedefs.values() for one in named)


def _is_parameter(name: str) -> bool:
    try:
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY)
    except ValueError:
        return False
    return True


def _item_name(name: str, taken: set[str]) -> str:
    """pytest reads brackets and `::` in a node id as its own syntax."""
    plain = printable(name).replace("[", "(").replace("]", ")").strip(": ") or "test"
    while "::" in plain:
        plain = plain.replace("::", ":")
    unique, number = plain, 1
    while unique in taken:
        number += 1
        unique = f"{plain} ({number})"
    taken.add(unique)
    return unique


class ScriptTest(pytest.Function):
    def __init__(self, *, script: Script, case: Case, urls: list[str] | None, suffix: str = "", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._script, self._case, self._suffix = script, case, suffix
        self.variant = case.variant
        self.stash[BLANK_RESULT] = self._blank_result
        if urls is not None:
            self.stash[NAMED_URLS] = urls

    @property
    def profile(self) -> str | None:
        return self._case.headers.session

    def planned_lines(self) -> list[Line]:
        case, linker = self._case, run_of(self.config).worker.linker
        steps = plan(linker, self._script.file, case.test.steps, case.headers.get("start"))
        return [line for step in steps for line in step.lines]

    def _blank_result(self) -> TestResult:
        case = self._case
        return TestResult(
            id=id_of(self.config, self.path, self.nodeid),
            name=case.full_name + self._suffix,
            variant=case.variant,
            file=self._script.file,
            line=case.test.head.line,
            tags=case.headers.listed("tags"),
            covers=case.headers.listed("covers"),
            posts=case.headers.get("posts") is not None,
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._case.test.head.line - 1, self.name

    def setup(self) -> None:
        try:
            super().setup()
        except pytest.FixtureLookupError as error:
            if error.argname not in self._case.headers.listed("fixture"):
                raise
            trouble = self._about_fixture(
                error.argname, f'there is no fixture "{error.argname}": see pytest --fixtures'
            )
        except pytest.fail.Exception as error:
            if "has no parameter defined" not in str(error):
                raise
            name = str(error).partition("Requested fixture '")[2].partition("'")[0]
            trouble = self._about_fixture(
                name, f'the fixture "{name}" has params=, which a script cannot take: use examples'
            )
        else:
            return
        pytest.fail(trouble, pytrace=False)

    def _about_fixture(self, name: str | None, message: str) -> str:
        needs = (header for header in self._case.headers.statements if name in [value.raw for value in header.values])
        statement = next(needs, self._case.test.head)
        place = f"{run_of(self.config).paths.script(self._script.file)}:{statement.line}"
        return f"{place}: {message}\n  {statement.line} | {printable(statement.source)}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        failure = excinfo.value
        if not isinstance(failure, AiteFailure):
            return super().repr_failure(excinfo)
        try:
            pytest.fail(str(failure), pytrace=False)
        except pytest.fail.Exception:
            shown: Any = pytest.ExceptionInfo.from_current().getrepr(style="value", chain=False)
        # This is what the short summary, JUnit and editors show.
        command = failure.command
        shown.reprcrash.path = (
            os.path.normpath(run_of(self.config).paths.root / command.file) if command else str(self.path)
        )
        shown.reprcrash.lineno = command.line if command else self._case.test.head.line
        shown.reprcrash.message = failure.headline
        return shown
