"""A test's places in the browser: one for each profile that it uses, and one for its fresh context."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.profiles import read_state, update_state
from pytest_aite.config import Profile, chrome_arguments
from pytest_aite.config.defaults import DEFAULT_VIEWPORT
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.command_context import Stage, failure_for
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.observers.evidence import EvidenceCollector
from pytest_aite.results import MockResult, Mutation, TestResult
from pytest_aite.support.redaction import fit_to_show

if TYPE_CHECKING:
    from pytest_aite.browser.browser import Browser
    from pytest_aite.browser.context import Context


@dataclass
class Seat:
    name: str | None
    """The profile's."""
    profile: Profile
    folder: Path | None
    stage: Stage
    witness: EvidenceCollector
    chrome: Browser | None = None
    is_checked: bool = False
    """`session-check` has passed."""
    has_had_session: bool = False
    has_signed_in: bool = False
    has_navigated: bool = False

    @property
    def awaits_check(self) -> bool:
        return self.profile.account is not None and not self.is_checked

    def note(self, **changes: object) -> None:
        if self.folder:
            update_state(self.folder, **changes)

    def was_signed_in_by(self, run: str) -> bool:
        return self.folder is not None and read_state(self.folder).signed_in_by == run


class Seats:
    def __init__(self, setting: RunOptions, result: TestResult, artifacts: Artifacts) -> None:
        self._setting, self._result, self._artifacts = setting, result, artifacts
        self._pool = setting.shared.pool
        self._seats: dict[str | None, Seat] = {}
        self.stages: list[Stage] = []
        self._viewport: tuple[int, int] | None = None
        self._step = ""
        self.typed_values: dict[str, str] = {}

    def of(self, name: str | None) -> Seat:
        if name not in self._seats:
            setting, shared = self._setting, self._setting.shared
            profile = Profile() if name is None else setting.config.profiles[name]
            stage = Stage(setting.base_url, setting.config.testid_attribute, shared.secrets, shared.pool.files)
            stage.typed_values, stage.profile = self.typed_values, name
            stage.objection_to = setting.objection_to
            witness = EvidenceCollector(setting, stage, self.stages)
            witness.begin_step(self._step)
            self.stages.append(stage)
            folder = None if name is None else profile.folder(name, shared.root)
            self._seats[name] = Seat(name, profile, folder, stage, witness)
        return self._seats[name]

    def contexts(self) -> Iterator[Context]:
        return (stage.context for stage in self.stages if stage.context)

    def claim(self, names: Iterable[str | None]) -> None:
        """Take all of a test's profiles at once. Raises LaunchError."""
        self._pool.claim({seat.name: seat.folder for seat in map(self.of, names) if seat.name and seat.folder})

    def open(self, seat: Seat) -> None:
        """Raises LaunchError or Failure."""
        if seat.stage.context:
            return
        self.claim([seat.name])
        launch = dataclasses.replace(self._setting.launch_with_hosts(), profile=seat.folder)
        seat.chrome = self._pool.browser(launch)
        self._result.chrome_version = seat.chrome.driver.version
        seat.stage.chrome_arguments = launch.arguments
        viewport = self._viewport or (None if launch.external else DEFAULT_VIEWPORT)
        from pytest_aite.browser.network.rewriting import Rewrite
        from pytest_aite.browser.scope import TestScope

        downloads, mutation = (
            Downloads(self._artifacts.downloads, self._setting.config.download_limit_mb),
            self._setting.mutation,
        )
        opening = seat.chrome.new_context(viewport, TestScope(downloads, Rewrite(*mutation) if mutation else None))
        try:
            seat.stage.context = self._pool.run(opening)
            if desk := seat.stage.desk:
                seat.stage.desk = None
                self._pool.run(desk.hand_over(seat.stage.context))
        except BrowserError as error:
            raise failure_for(error) from None

    def open_desk(self, seat: Seat) -> None:
        """For requests with no browser."""
        if not seat.stage.context and not seat.stage.desk:
            from pytest_aite.engine.context.api_requests import ApiRequestContext

            seat.stage.chrome_arguments = chrome_arguments(self._setting.config)
            seat.stage.desk = ApiRequestContext(self._setting.hosts(), self._setting.mutation)

    def begin_step(self, name: str, *, continues: bool, only: Seat | None = None) -> None:
        self._step = name
        for seat in [only] if only else self._seats.values():
            seat.witness.begin_step(name)
            if not continues and (context := seat.stage.context):
                context.test.inflight.of_step, context.test.downloads.of_step = [], []

    def set_viewport(self, viewport: tuple[int, int]) -> None:
        self._viewport = viewport
        for context in self.contexts():
            self._pool.run(context.resize(viewport))

    @contextlib.contextmanager
    def person_in_control(self) -> Iterator[None]:
        """The guards in the page would refuse a person's clicks and keys."""
        for context in self.contexts():
            self._pool.run(context.set_intercepts_input(False))
        try:
            yield
        finally:
            for context in self.contexts():
                self._pool.run(context.set_intercepts_input(True))

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._pool.end_test)
            for seat in reversed(self._seats.values()):
                stack.callback(self._close, seat)

    def _close(self, seat: Seat) -> None:
        context, seat.stage.context, seat.is_checked = seat.stage.context, None, False
        desk, seat.stage.desk, seat.stage.cookie_backup = seat.stage.desk, None, None
        result, secrets = self._result, self._setting.shared.secrets
        if rewrite := context.test.rewrite if context else desk.rewrite if desk else None:
            applied = rewrite.applied + (result.mutation.applied if result.mutation else 0)
            result.mutation = Mutation(
                old=secrets.redact(rewrite.old), new=secrets.redact(rewrite.new), applied=applied
            )
        if not context or not seat.chrome:
            return
        result.mocks += [MockResult(source=mock.source, answered=mock.answered) for mock in context.test.mocks]
        self._pool.run(seat.chrome.close_context(context))
        refused = (one for one in context.test.downloads.all.values() if one.refusal)
        result.warnings += [
            fit_to_show(f"the download {one.name} was stopped: {one.refusal}", secrets) for one in refused
        ]
        result.downloads += self._artifacts.keep_downloads(context.test.downloads.all.values(), secrets)
