"""From a journey to a script that has passed three runs, and has failed without its actions."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_aite.config.discovery import LOCK_SUFFIX
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.support.files import create_file, replace_file
from pytest_aite.support.system.host import relative_path
from pytest_aite.tools.author.attempts import Attempts
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.documents import read_text
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.proof import prove
from pytest_aite.tools.author.rules.actions import judge_activations
from pytest_aite.tools.author.rules.outcomes import tightened
from pytest_aite.tools.author.stepping import Stepper
from pytest_aite.tools.author.trials import Trial, Trials

RUNS = 3
_DRAFT = ".draft.aite"


@dataclass(frozen=True)
class WritingOptions:
    retries: int
    is_dry_run: bool = False
    is_one_answer: bool = False
    resumes: bool = False


def draft_of(script: Path) -> Path | None:
    """The newest that an earlier command has left."""
    stem = script.name.removesuffix(".aite")
    drafts = [
        one for one in script.parent.glob(f"*{_DRAFT}") if re.fullmatch(rf"{re.escape(stem)}(-\d+)?{_DRAFT}", one.name)
    ]
    return max(drafts, key=lambda draft: draft.stat().st_mtime, default=None)


@dataclass
class Writer:
    """Until it has passed, the script is a draft, which pytest does not collect."""

    brief: Brief
    conversation: Conversation
    say: Callable[[str], object]
    options: WritingOptions
    arguments: Sequence[str] = ()
    page: str = ""
    _failures: list[Trial] = field(default_factory=list)
    """Among the later runs of the draft as it is."""

    def write(self) -> bool:
        """Whether it is fit to use. Raises AuthoringError or OSError."""
        brief, final = self.brief, self.brief.root / self.brief.file
        resumed = draft_of(final) if self.options.resumes else None
        draft = self._draft = resumed or create_file(final.parent, final.name.removesuffix(".aite"), _DRAFT, b"")
        self._lock, brief.file = draft.with_name(draft.name + LOCK_SUFFIX), relative_path(draft, brief.root)
        self._trials = Trials(brief, self.conversation, self.arguments)
        try:
            self._converse(final, read_text(resumed) if resumed else None)
            if self.options.is_dry_run:
                self.say(f"Wrote {_shown(draft)}, which has not been run.")
                return True
            self._publish(final)
        finally:
            self._lock.unlink(missing_ok=True)
            if draft.exists() and not draft.stat().st_size:
                draft.unlink()
            elif draft.exists() and not self.options.is_dry_run:
                self.say(f"The draft is {_shown(draft)}, which pytest does not collect. --resume goes on with it.")
        if self._failures:
            self.say(self._failures[0].account)
            self.say(f"{_shown(final)} passed {RUNS - len(self._failures)} of {RUNS} runs, and is quarantined.")
        else:
            self.say(f"Wrote {_shown(final)}, which passed {RUNS} of {RUNS} runs.")
        return not self._failures

    def _converse(self, final: Path, resumed: str | None) -> None:
        brief, options = self.brief, self.options
        task = f"# The journey\n\nWrite one script for this.\n\n{brief.journey}"
        is_stepwise = not (options.is_dry_run or options.is_one_answer)
        stepper = Stepper(brief, self._trials, _name_of(brief.journey, final), self._save) if is_stepwise else None
        first_page = [("The first page, as targets,", self.page)]
        attempts = Attempts(brief, self.conversation, task, brief.file, self.say, first_page, stepper)
        try:
            if resumed and resumed.strip():
                self.say(f"Going on with {_shown(self._draft)}")
                attempts.resume(resumed)
            attempts.until_passing(options.retries, self._confirm)
        except AuthoringError as error:
            # One that passes only once is kept as any other that does not always pass.
            if len(self._failures) < RUNS - 1:
                raise
            self.say(str(error))
        finally:
            if stepper:
                stepper.close()

    def _save(self, text: str) -> None:
        if self._draft.read_bytes() != (data := text.encode(errors="replace")):
            replace_file(self._draft, data)
            self._lock.unlink(missing_ok=True)
            self._failures = []

    def _run(self, text: str) -> Trial:
        self._save(text)
        return Trial(True, "") if self.options.is_dry_run else self._trials.run(self.brief.file)

    def _confirm(self, candidate: CandidateScript) -> Trial:
        """Raises PolicyViolation if it passes for other reasons than its actions."""
        self._failures = []
        if not (first := self._run(candidate.text)).has_passed or self.options.is_dry_run:
            return first
        judge_activations(candidate, first.activated)
        text = tightened(candidate, self._run, self.say)
        failures = [trial for _ in range(RUNS - 1) if not (trial := self._run(text)).has_passed]
        if len(failures) < RUNS - 1:
            prove(CandidateScript.of(self.brief, text, candidate.script), self._trials)
        self._failures = failures
        return first if len(failures) < RUNS - 1 else dataclasses.replace(failures[0], is_of_repeat=True)

    def _publish(self, final: Path) -> None:
        tag = f"tags {QUARANTINE}\n\n" * bool(self._failures)
        try:
            with final.open("xb") as file:
                file.write(tag.encode() + self._draft.read_bytes())
        except FileExistsError:
            raise AuthoringError(f"{_shown(final)} has been made meanwhile, and is left as it is") from None
        self._draft.unlink()
        if self._lock.exists() and not (own := final.with_name(final.name + LOCK_SUFFIX)).exists():
            self._lock.rename(own)


def _name_of(journey: str, script: Path) -> str:
    heading = re.match(r"\s*#+ +(?!TODO)(.{1,80})$", journey, re.MULTILINE)
    return heading[1].strip() if heading else script.stem.replace("-", " ").capitalize()


def _shown(path: Path) -> str:
    return relative_path(path)
