"""`aite snapshot`."""

from __future__ import annotations

import contextlib
import os
import tempfile
from pathlib import Path
from urllib.parse import quote

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.finding import find_chrome
from pytest_aite.browser.process import Launch
from pytest_aite.cli.errors import CommandError
from pytest_aite.config import ConfigError, checked_base_url, chrome_arguments, find_root, load_config
from pytest_aite.engine.performer import Performer
from pytest_aite.engine.setting import Setting, Shared, linker_for
from pytest_aite.engine.typed import step_of
from pytest_aite.language import kinds
from pytest_aite.language.errors import ScriptError, printable
from pytest_aite.language.printer import string_literal
from pytest_aite.results import CommandResult, TestResult


def snapshot_lines(url: str, base_url: str | None, viewport: str, chrome: str | None) -> list[str]:
    here = Path.cwd()
    with contextlib.ExitStack() as stack:
        try:
            config = load_config(find_root(Path.cwd()))
            launch = Launch(find_chrome(chrome, config.chrome), chrome_arguments(config))
            shared = Shared(here, linker_for(here, config))
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="aite-")))
            stack.callback(shared.pool.close)
            setting = Setting(
                shared, config, lambda: launch, scratch, checked_base_url(base_url) if base_url else config.base_url
            )
            performer = Performer(setting, TestResult(id="snapshot", name="snapshot", file="", line=0))
            performer.set_viewport(kinds.VIEWPORT.read(viewport))
            _open(performer, f"file:{quote(url)}" if os.path.isfile(url) else url)  # noqa: PTH113 - takes any text.
            return [printable(line) for line in performer.snapshot()]
        except (ConfigError, LaunchError, ScriptError, ValueError) as error:
            raise CommandError(error) from None


def _open(performer: Performer, url: str) -> None:
    # A page that draws itself from later requests is given a moment, and one that never goes quiet is read anyway.
    step = step_of([f"goto {string_literal(url)}", "wait network-idle timeout:3s"], "<url>", 1, performer.linker, ())
    performer.foresee(step.lines)
    for line in step.lines:
        result = CommandResult(file=line.file, line=1, source=line.statement.source)
        if performer.perform(line, result) and result.reason != "timeout":
            if result.reason == "pre-state":
                raise CommandError(
                    f"{printable(url)} is no file and no address: begin it with http://, or give --base-url"
                )
            raise CommandError(printable(f"{result.reason}: {result.message}"))
