"""Keeps secrets out of what pytest and the tests' own Python write.

Nothing is changed that a test can read back through caplog, capsys or recwarn, or a test that looks for a leak in
its app would pass falsely.
"""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from pytest_aite.plugin.junit import editing_junit
from pytest_aite.plugin.stash_keys import STREAMS
from pytest_aite.support.secrets import Secrets

_JUNIT_TEXTS = ("name", "message", "value")


class Redactor:
    def __init__(self, config: pytest.Config, secrets: Secrets) -> None:
        self._config, self._secrets = config, secrets

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """The terminal, live logs, output under -s and the log file."""
        streams = {id(one): one for one in (*self._config.stash[STREAMS], sys.__stdout__, sys.__stderr__) if one}
        log_file = getattr(self._config.pluginmanager.getplugin("logging-plugin"), "log_file_handler", None)
        with contextlib.ExitStack() as stack:
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            # Handlers and pytest's reporter hold the streams already, so the objects themselves are changed.
            for stream in streams.values():
                patch.setattr(stream, "write", self._writing(stream.write))
            if log_file:
                formatted = log_file.format
                patch.setattr(log_file, "format", lambda record: self._of_others(formatted(record)))
            self._config.pluginmanager.register(self, "aite-redactor")
            yield

    def _writing(self, write: Callable[[str], int]) -> Callable[[str], int]:
        def redacting_write(text: Any) -> int:
            # Libraries try bytes, to learn what kind of stream it is.
            write(self._of_others(text) if isinstance(text, str) else text)
            return len(text)

        return redacting_write

    def _of_others(self, text: str) -> str:
        return self._secrets.redact(text, keeps_words=True)

    def redact_report(self, report: pytest.TestReport) -> None:
        """Other plugins write reports to files, and xdist sends them to a process that knows no secret."""
        if not self._secrets.values:
            return
        redact = self._secrets.redact
        report.sections = [(title, redact(text)) for title, text in report.sections]
        if isinstance(report.longrepr, tuple):
            report.longrepr = (*report.longrepr[:2], redact(report.longrepr[2]))
        elif report.longrepr:
            # The first line is what the short summary shows.
            crash = getattr(report.longrepr, "reprcrash", None)
            if redact(text := (f"{crash.message}\n\n" if crash else "") + report.longreprtext) != text:
                report.longrepr = redact(text)
        if hasattr(report, "wasxfail"):
            report.wasxfail = redact(report.wasxfail)
        report.user_properties = [(self._value(name), self._value(value)) for name, value in report.user_properties]

    def _value(self, value: Any) -> Any:
        shown = self._of_others(str(value))
        return value if shown == str(value) else shown

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        warning_message.message = self._value(warning_message.message)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        """JUnit also has the suite's own properties, and the tests that ended before a secret was known."""
        if not self._secrets.values:
            return
        with editing_junit(self._config) as suites:
            for element in (element for suite in suites for element in suite.iter()):
                element.text = element.text and self._of_others(element.text)
                element.attrib |= {key: self._of_others(text) for key, text in element.items() if key in _JUNIT_TEXTS}
