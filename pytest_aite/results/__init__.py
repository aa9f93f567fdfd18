"""What a run leaves behind. run.json is a `RunResult`, and every report reads these models alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from enum import StrEnum
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from pytest_aite.results.diagnosis import Diagnosis
from pytest_aite.results.fingerprints import Descriptor, Entry

NO_ASSERTION = "no assertion"
STOPPED = "the run was stopped during this test"


class Status(StrEnum):
    PASSED = "passed"
    PASSED_AFTER_RETRY = "passed-after-retry"
    REPAIRED = "repaired"
    FAILED = "failed"
    SKIPPED = "skipped"


class Reason(StrEnum):
    NOT_FOUND = "not-found"
    AMBIGUOUS = "ambiguous"
    NOT_VISIBLE = "not-visible"
    NOT_ENABLED = "not-enabled"
    MISMATCH = "mismatch"
    TIMEOUT = "timeout"
    NAVIGATION = "navigation"
    DIALOG = "dialog"
    NOT_ALLOWED = "not-allowed"
    DRIFTED = "drifted"
    UNLOCKED = "unlocked"
    PRE_STATE = "pre-state"
    CHECK_FAILED = "check-failed"
    NO_ASSERTION = "no-assertion"
    CONNECTION_LOST = "connection-lost"
    CRASHED = "crashed"
    INTERNAL = "internal"


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Place(Record):
    identifiers: ClassVar = ("file",)

    file: str
    line: int


class Repair(Record):
    identifiers: ClassVar = ("outcome", "script", "key", "picture", "old", "new", "new_target", "longer_names")

    outcome: Literal["repaired", "drifted", "ambiguous"]
    target: str
    proposal: str
    """A target that leads to the element that was most like the remembered one."""
    score: float
    runner_up: str | None = None
    runner_up_score: float | None = None
    change: str
    """What is different about the element, in words."""
    number: int = 0
    """Which of the line's targets it is, from 0."""
    script: str
    """The script whose lock holds the entry."""
    key: str | None = None
    """Missing for a check of absence that follows an earlier repair."""
    old: Descriptor | None = None
    new: Descriptor | None = None
    new_target: str | None = None
    """The proposal as a lock would hold it, with no typed value."""
    longer_names: list[str] | None = None
    """For a check of absence: the names that hold its own, as a lock would keep them. The target stays as it is."""
    picture: str | None = None
    """The page with the element that was taken outlined, before the command went on."""


class ComparedImages(Record):
    """The images of a `looks-like` that failed, as paths from the run's folder."""

    identifiers: ClassVar = ("baseline", "expected", "previous", "actual", "difference")

    baseline: str
    """From the project's root."""
    expected: str | None = None
    previous: str | None = None
    """The screenshot before the last, if the page did not stop changing."""
    actual: str
    difference: str | None = None

    def images(self) -> dict[str, str]:
        return self.model_dump(exclude={"baseline"}, exclude_none=True)


class CommandResult(Record):
    identifiers: ClassVar = ("file", "profile", "picture")

    file: str
    line: int
    source: str
    via: list[Place] = []
    """The `run` lines that led here, the outermost first."""
    profile: str | None = None
    """The one in which it ran."""
    status: Status = Status.SKIPPED
    retries: int = 0
    """Attempts that were redone. Waiting is no retry."""
    duration_ms: int = 0
    reason: Reason | None = None
    message: str | None = None
    wanted: str | None = None
    found: str | None = None
    candidates: list[str] = []
    """For `ambiguous` the matches, and otherwise the nearest things on the page."""
    value: str | None = None
    """What was captured, or what a field held after typing."""
    url: str | None = None
    """The page on which it failed."""
    page_text: str | None = None
    """What that page and its frames showed."""
    picture: str | None = None
    """A path from the run's folder."""
    warnings: list[str] = []
    is_soft: bool | None = None
    """Set if it failed, and the test went on."""
    dismissed: list[str] | None = None
    """The target of a `dismiss` header, for each time that it was clicked while this command waited."""
    comparison: ComparedImages | None = None
    repair: Repair | None = None
    second_repair: Repair | None = None
    """`drag` has two targets."""
    diagnosis: Diagnosis | None = None
    """Of a failed command. The `run` lines that led to it have the same, without its evidence."""

    def add_repair(self, repair: Repair) -> None:
        self.repair, self.second_repair = (self.repair, repair) if self.repair else (repair, None)

    def repairs(self) -> list[Repair]:
        return [repair for repair in (self.repair, self.second_repair) if repair]


class StepResult(Record):
    identifiers: ClassVar = ("picture",)

    name: str
    line: int
    is_cleanup: bool = False
    is_sign_in: bool = False
    """It is a profile's `login`, and no step of the script."""
    status: Status = Status.SKIPPED
    commands: list[CommandResult] = []
    """A fragment's commands follow their `run` line."""
    picture: str | None = None
    warnings: list[str] = []


class MockResult(Record):
    source: str
    answered: int


class Mutation(Record):
    old: str
    new: str
    applied: int
    """How often the old text was found in the app's responses, and replaced."""


class Video(Record):
    identifiers: ClassVar = ("files", "manifest")

    files: list[str] = []
    """Paths from the run's folder. There are several only if the users were too many for one."""
    manifest: str | None = None
    note: str | None = None
    """Why it is partial, or why there was nothing to film."""
    error: str | None = None


class TestResult(Record):
    __test__: ClassVar[bool] = False
    identifiers: ClassVar = (
        "id",
        "name",
        "file",
        "tags",
        "covers",
        "chrome_version",
        "firefox_version",
        "variant",
        "viewport",
        "downloads",
        "trace",
        "locked",
    )

    id: str
    """pytest's node id."""
    name: str
    file: str
    line: int
    status: Status = Status.SKIPPED
    message: str | None = None
    """Why it was skipped, or why it failed where no command did."""
    expected_failure: str | None = None
    """The reason given for an `xfail` that did fail. pytest does not count such a test as failed."""
    tags: list[str] = []
    covers: list[str] = []
    posts: bool = False
    duration_ms: int = 0
    retries: int = 0
    chrome_version: str | None = None
    firefox_version: str | None = None
    is_reused: bool | None = None
    """Set if it ran in the wiped context of an earlier test."""
    not_wiped: str | None = None
    """Why its context was closed though it passed, so that the next test needed a new one."""
    base_url: str | None = None
    viewport: str | None = None
    """Set if the script or the config names one."""
    variant: str | None = None
    emulation: dict[str, Any] | None = None
    """The browser options that it ran with, such as `device` and `locale`."""
    server_output: str | None = None
    """If it failed, what the config's servers printed meanwhile."""
    warnings: list[str] = []
    """Its own, and those of its steps and commands."""
    mocks: list[MockResult] = []
    mutation: Mutation | None = None
    downloads: list[str] = []
    """Paths from the run's folder."""
    video: Video | None = None
    trace: str | None = None
    """A path from the run's folder."""
    locked: dict[str, dict[str, Entry]] | None = None
    """The lock entries that it made, by the lock's path and their keys. `aite report merge` writes them."""
    steps: list[StepResult] = []
    earlier_attempts: list[TestResult] = []
    """Those that failed before a plugin such as pytest-rerunfailures ran the test again, the first first."""

    def note_browser(self, name: str, version: str) -> None:
        if name == "firefox":
            self.firefox_version = version
        else:
            self.chrome_version = version

    def rename_files(self, rename: Callable[[str], str]) -> None:
        """Passes each of its paths from the run's folder through the function."""
        self.downloads = list(map(rename, self.downloads))
        self.trace = self.trace and rename(self.trace)
        if self.video:
            self.video.files = list(map(rename, self.video.files))
            self.video.manifest = self.video.manifest and rename(self.video.manifest)
        commands = [command for step in self.steps for command in step.commands]
        holders: list[StepResult | CommandResult | Repair] = [*self.steps, *commands]
        for holder in holders + [repair for _, repair in self.repairs()]:
            holder.picture = holder.picture and rename(holder.picture)
        for comparison in filter(None, (command.comparison for command in commands)):
            for name, path in comparison.images().items():
                setattr(comparison, name, rename(path))
        for attempt in self.earlier_attempts:
            attempt.rename_files(rename)

    def repairs(self) -> Iterator[tuple[CommandResult, Repair]]:
        return ((one, repair) for step in self.steps for one in step.commands for repair in one.repairs())

    def failures(self) -> Iterator[tuple[StepResult, CommandResult]]:
        """The commands at fault, and no `run` line that led to one. A `together` block may have several."""
        for step in self.steps:
            failed = [command for command in step.commands if command.status is Status.FAILED]
            ways = {(place.file, place.line) for command in failed for place in command.via}
            yield from ((step, one) for one in failed if one is failed[-1] or (one.file, one.line) not in ways)

    def diagnosis(self) -> Diagnosis | None:
        """That of the first failure."""
        return next((command.diagnosis for _, command in self.failures()), None)


class Options(Record):
    """Those that were given to pytest, and that a repeat of a test needs."""

    base_url: str | None = None
    timeout: float | None = None
    """Seconds."""
    profile: str | None = None
    browser: str | None = None
    strict: bool | None = None
    fail_on_repair: bool | None = None


class RunResult(Record):
    model_config = ConfigDict(title="pytest-aite run.json")

    version: Literal[1] = 1
    """The format's version."""
    id: str
    """The name of the run's folder."""
    started: datetime
    finished: datetime
    interrupted: bool = False
    """The run was stopped, so tests are missing."""
    exit_code: int | None = None
    """pytest's, which also tells of tests that used no browser."""
    aite_version: str
    chrome_version: str | None = None
    firefox_version: str | None = None
    options: Options | None = None
    notices: list[str] = []
    """What `aite schedule` has to say of the whole run."""
    script_errors: list[str] = []
    """Files that could not be collected, and whose tests are therefore missing."""
    merged_from: list[str] = []
    """The ids of the runs that `aite report merge` joined."""
    tests: list[TestResult] = []
