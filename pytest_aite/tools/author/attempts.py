"""The loop: ask, judge, run, and hand back what went wrong."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pytest_aite.checks.registry import CheckRegistry
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_urls
from pytest_aite.tools.author import prompts
from pytest_aite.tools.author.answers import commands_in, finding_in, script_in
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.errors import AuthoringError, NeedsPerson, PolicyViolation
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.rules.actions import judge_actions
from pytest_aite.tools.author.rules.expecting import judge_sources
from pytest_aite.tools.author.rules.outcomes import judge_outcomes
from pytest_aite.tools.author.rules.policy import judge_lines, judge_moves
from pytest_aite.tools.author.rules.progress import FailedRun, judge_after_error, judge_change
from pytest_aite.tools.author.stepping import Stepper
from pytest_aite.tools.author.trials import Trial

Run = Callable[[CandidateScript], Trial]
_OF_DATA = (
    "These lines have worked once. If what they created is still in the app, put ${unique} into the names that "
    "they type and expect. If the page fills something in by itself a moment later, add a `wait` for that."
)


@dataclass
class Attempts:
    brief: Brief
    conversation: Conversation
    task: str
    script: str
    """The one whose tests run what the model writes."""
    say: Callable[[str], object]
    untrusted: list[tuple[str, str]] = field(default_factory=list)
    stepper: Stepper | None = None
    """Without it, each answer must be a whole script."""
    failed_runs: list[FailedRun] = field(default_factory=list)
    """The latest, if one has failed."""
    _broken: list[str] = field(default_factory=list)
    _refusal: PolicyViolation | None = None
    _last_attempt: str = ""
    _seen: list[tuple[str, str]] = field(default_factory=list)

    def until_passing(self, retries: int, run: Run) -> CandidateScript:
        """Raises AuthoringError."""
        self._seen = self._seen or self.untrusted
        try:
            for number in range(1, retries + 2):
                self.say(f"Attempt {number}: asking the model")
                if passing := self._attempt(number, run):
                    return passing
        except AuthoringError as error:
            refusal = f"\nThe last attempt was {self._refusal}" if self._refusal else ""
            raise AuthoringError(f"{self._finding()}{error}{refusal}") from None
        raise AuthoringError(f"{self._finding()}{self._refusal or f'no attempt of {retries + 1} passed'}")

    def resume(self, text: str) -> None:
        """Raises AuthoringError."""
        assert self.stepper
        self.stepper.begin(text)
        self._note_steps()

    def _attempt(self, number: int, run: Run) -> CandidateScript | None:
        """It ends with a whole script, or with a refusal."""
        text = None
        try:
            text, has_worked = self._next_script()
            candidate, trial = self._try(text, run, has_worked=has_worked)
        except PolicyViolation as violation:
            self._refusal = violation
            self.say(f"Attempt {number} was refused: {violation.fact}")
            self._note_steps()
            self._seen = [("Why it was refused", violation.fact), *self._seen]
            self._last_attempt = prompts.after_attempt("was refused", text, violation.advice)
            return None
        self._refusal = None
        if trial.has_passed:
            return candidate
        self.say(f"Attempt {number} failed:\n{trial.account}")
        self._last_attempt = prompts.after_attempt("failed", text or "(no script)", _OF_DATA * trial.is_of_repeat)
        self._seen = [("What went wrong", trial.account), ("The page at that moment, as targets,", trial.page)]
        self._seen += [("Its text", trial.failed.page_text or "")] if trial.failed else self.untrusted
        return None

    def _next_script(self) -> tuple[str | None, bool]:
        """And whether its lines have worked one by one."""
        stepper = self.stepper
        while True:
            answer = self.conversation.ask(self._prompt())
            text = script_in(answer, "test" if self.script == self.brief.file else "step")
            if not text and (finding := finding_in(answer)):
                raise NeedsPerson(f"the model reports a finding: {finding[:500]}", "Is the journey right, or the app?")
            if text or not stepper or not (lines := commands_in(answer)):
                return text, False
            self._refusal, self._last_attempt = None, ""
            is_done = stepper.take(lines)
            self.say("\n".join(f"  {line}" for line in lines))
            if is_done:
                return stepper.text, not stepper.owed
            self._note_steps()

    def _note_steps(self) -> None:
        if self.stepper and self.stepper.is_open:
            self._seen = [("What came of your last lines", "\n".join(self.stepper.log))]
            self._seen += [("The page now, as targets,", self.stepper.page())]
        elif self.stepper and self.stepper.log:
            self._seen = [("What came of your last lines", "\n".join(self.stepper.log)), *self.untrusted]
        else:
            self._seen = self.untrusted

    def _prompt(self) -> str:
        stepper, name = self.stepper, self.brief.file.replace(".draft", "")
        owed = [run.failed.source for run in stepper.owed if run.failed] if stepper else []
        so_far = prompts.so_far(stepper.text, owed) if stepper and stepper.is_open else ""
        ending = prompts.STEP_BY_STEP if stepper else f"Answer with the whole text of {name}, and nothing else."
        task = "\n\n".join(filter(None, [self.task, self._last_attempt, so_far]))
        return prompts.for_script(task, self._facts(), self.brief.documents, self._seen, ending)

    def _try(self, text: str | None, run: Run, *, has_worked: bool) -> tuple[CandidateScript | None, Trial]:
        if text is None:
            return None, Trial(False, "The answer holds no script.")
        judge_lines(self.brief, text)
        try:
            candidate = CandidateScript.of(self.brief, text, self.script)
        except ScriptError as error:
            self._broken.append(text)
            return None, Trial(False, str(error))
        judge_moves(candidate)
        for failed_run in self._all_failed_runs():
            judge_change(failed_run, candidate)
        for broken in self._broken:
            judge_after_error(broken, text)
        judge_sources(candidate)
        judge_outcomes(candidate)
        judge_actions(candidate)
        if self.stepper:
            self.stepper.close()
            self.stepper.lines, self.stepper.log = text.rstrip("\n").split("\n"), []
        trial, self._broken = run(candidate), []
        if has_worked and not trial.has_passed:
            trial = dataclasses.replace(trial, is_of_repeat=True)
        if not (trial.has_passed or trial.is_of_repeat):
            self.failed_runs = [FailedRun(candidate, trial.failed)]
        return candidate, trial

    def _all_failed_runs(self) -> list[FailedRun]:
        return [*self.failed_runs, *(self.stepper.owed if self.stepper else ())]

    def _finding(self) -> str:
        failed = next((run.failed for run in reversed(self._all_failed_runs())), None)
        if not failed or failed.reason is not Reason.MISMATCH or failed.wanted is None:
            return ""
        shown = "nothing like it" if failed.found is None else f'"{failed.found}"'
        return f'a finding: {failed.source} wants "{failed.wanted}", and the app shows {shown}\n'

    def _facts(self) -> Iterator[str]:
        brief = self.brief
        if brief.profile:
            check = f", and make `call {SESSION_CHECK}` its first command" * (
                brief.profile in brief.config.with_account
            )
            yield f"The person is signed in already. Give the test the header `needs session {brief.profile}`{check}."
        if names := CheckRegistry(brief.root, brief.config.checks).allowed_names():
            yield f"`call` may name: {', '.join(names)}."
        if brief.base_url:
            yield f"Begin with a `start` header. Relative URLs join {redact_urls(brief.base_url)}."
        if brief.guidance:
            yield brief.guidance
