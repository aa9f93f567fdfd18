"""`--aite-demo`. Only a run that has it loads this."""

from __future__ import annotations

import dataclasses
import functools
from pathlib import Path
from typing import Any

import pytest

from pytest_aite.config import ConfigError, load_config
from pytest_aite.engine.context.observer import Observer
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.plugin.options import results_folder, root_of
from pytest_aite.results import RunResult, TestResult
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.system.signals import uninterrupted
from pytest_aite.support.text import printable
from pytest_aite.tools.demo import gallery
from pytest_aite.tools.demo.ffmpeg import find_ffmpeg
from pytest_aite.tools.demo.manifest import DemoError
from pytest_aite.tools.demo.video_maker import VideoMaker


class VideoMode:
    def __init__(self, config: pytest.Config) -> None:
        """Raises UsageError, before any browser starts."""
        self._here, root = config.invocation_params.dir, root_of(config)
        self._keeps_frames = config.getoption("aite_keep_frames")
        named = config.getoption("aite_demo_output")
        self._output = self._here / Path(named).expanduser() if named else None
        self._lines: list[tuple[str, bool]] = []
        """Each with whether it is an error."""
        try:
            self._ffmpeg = find_ffmpeg(load_config(root).demo.ffmpeg, root)
            gallery.require_writable(results_folder(config))
            if self._output:
                gallery.require_output(self._output)
        except (ConfigError, DemoError) as error:
            raise pytest.UsageError(str(error)) from None

    def adjust(self, options: RunOptions) -> RunOptions:
        # Labels are drawn in the teardown, when the fixture that names Chrome is gone.
        launch = functools.cache(lambda browser: dataclasses.replace(options.launch(browser), films=True))
        return dataclasses.replace(options, launch=launch, needs_assertion=False, opens_sessions_first=True)

    def observer_for(self, options: RunOptions, result: TestResult) -> Observer:
        return VideoMaker(options, result, self._ffmpeg, keeps_frames=self._keeps_frames).pacer()

    def conclude(self, session: pytest.Session, run: RunResult, folder: Path) -> None:
        for test in run.tests:
            if video := test.video:
                note = f" ({video.note})" if video.note else ""
                self._lines += [(f"aite video: {self._shown(folder / file)}{note}", False) for file in video.files]
                if video.error or not video.files:
                    self._lines.append(
                        (f"aite: no video of {test.name}: {video.error or video.note}", bool(video.error))
                    )
        copies: list[Path] = []
        try:
            with uninterrupted():
                copies += gallery.copy_out(run, folder, self._output) if self._output else ()
                self._lines += [(f"aite video: {self._shown(path)}", False) for path in copies]
                self._lines.append((f"aite gallery: {self._shown(gallery.write_gallery(run, folder))}", False))
        except (OSError, UserError) as error:
            self._lines.append((f"aite: the demos could not be written: {error}", True))
        if self._output and not copies:
            self._lines.append((f"aite: there is no video of a test that passed for {self._shown(self._output)}", True))
        if any(is_error for _, is_error in self._lines):
            session.exitstatus = session.exitstatus or pytest.ExitCode.INTERNAL_ERROR

    def summarise(self, terminal: Any) -> None:
        for line, is_error in self._lines:
            terminal.write_line(printable(line), red=is_error)

    def _shown(self, path: Path) -> str:
        return relative_path(path, self._here) if path.is_relative_to(self._here) else str(path)
