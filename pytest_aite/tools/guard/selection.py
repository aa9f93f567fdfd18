"""Whether a test that is moved or renamed is still run, and run as it was."""

from __future__ import annotations

import fnmatch
import functools
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.tools.guard.findings import ChangeKind, Weakening
from pytest_aite.tools.guard.outlines import Outline
from pytest_aite.tools.guard.settings import settings_in
from pytest_aite.tools.guard.suites import Suite

_SELECTS_BY_NAME = re.compile(
    r"(?<![\w-])-k|--deselect|\.aite::|\.node\b"
    r"|def pytest_(collection_modifyitems|ignore_collect|collect_|itemcollected|runtest_)"
)
_PATH = re.compile(r"[\w./*?-]*[\w*?]")


class Selection:
    def __init__(self, old: Suite, new: Suite) -> None:
        self._old, self._new, self._settings = old, new, settings_in(new.files)
        self._by_name = next((file for file, text in self._settings.items() if _SELECTS_BY_NAME.search(text)), None)
        self._setting_of = functools.cache(self._settings_for)

    def of_move(self, was: Outline, now: Outline) -> Iterator[Weakening]:
        before, after = was.head.file, now.head.file
        if was.is_fragment:
            return
        if _app_of(self._old, before) != _app_of(self._new, after):
            message = "the test now belongs to an app with another URL or profile"
        elif self._by_name and (before, was.name) != (after, now.name):
            message = f"the test has another file, name or row number, and {self._by_name} may select tests by these"
        elif before != after and (differing := self._setting_of(before) ^ self._setting_of(after)):
            message = f"the test is moved, and {min(differing)[0]} may treat its new place differently"
        else:
            return
        yield Weakening(ChangeKind.TEST_MOVED, message, was.head, now.head, now.name)

    def _settings_for(self, script: str) -> set[tuple[str, str]]:
        """The files of settings that lie above it, and each word of any that may name it or one of its folders."""
        parts = script.split("/")
        paths = {"/".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
        found = {(file, "") for file in self._settings if script.startswith(f"{posixpath.dirname(file)}/")}
        for file, text in self._settings.items():
            for word in set(_PATH.findall(text.replace("\\n", " "))):
                pattern = re.sub(r"^(\.*/)+", "", word)
                if any(fnmatch.fnmatchcase(form, pattern) for path in paths for form in (path, f"/{path}")):
                    found.add((file, word))
        return found


def _app_of(suite: Suite, script: str) -> tuple[str | None, str | None] | None:
    """None unless its app sets anything of its own."""
    root = Path("/project")
    app = suite.config.apps.get(suite.config.app_of(root / script, root) or "")
    own = (app.url if app.url != suite.config.base_url else None, app.profile) if app else (None, None)
    return own if any(own) else None
