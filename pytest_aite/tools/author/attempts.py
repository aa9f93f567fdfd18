"""The loop: ask, judge, run, and hand back what went wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pytest_aite.checks.registry import CheckRegistry
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_urls
from pytest_aite.tools.author import prompts
from pytest_aite.tools.author.answers import finding_in, script_in
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.errors import AuthoringError, PolicyViolation
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.rules.expecting import judge_sources
from pytest_aite.tools.author.rules.outcomes import judge_outcomes
from pytest_aite.tools.author.rules.policy import judge_lines, judge_moves
from pytest_aite.tools.author.rules.progress import judge_after_error, judge_change
from pytest_aite.tools.author.trials import Trial


@dataclass
class Attempts:
    brief: Brief
    conversation: Conversation
    task: str
    script: str
    """The one whose tests run what the model writes."""
    say: Callable[[str], object]
    untrusted: list[tuple[str, str]] = field(default_factory=list)
    last: tuple[CandidateScript, Trial] | None = None
    """The latest that ran."""
    _broken: list[str] = field(default_factory=list)

    def until_passing(self, retries: int, run: Callable[[CandidateScript], Trial]) -> CandidateScript:
        """Raises AuthoringError."""
        task, untrusted = self.task, self.untrusted
        ending = f"Answer with the whole text of {self.brief.file.replace('.draft', '')}, and nothing else."
        for number in range(1, retries + 2):
            self.say(f"Attempt {number}: asking the model")
            prompt = prompts.for_script(task, self._facts(), self.brief.documents, untrusted, ending)
            answer = self.conversation.ask(prompt)
            text = script_in(answer, "test" if self.script == self.brief.file else "step")
            try:
                trial = self._try(answer, text, run)
            except PolicyViolation as violation:
                raise AuthoringError(f"{self._finding()}{violation}") from None
            if trial.has_passed and self.last:
                return self.last[0]
            self.say(f"Attempt {number} failed:\n{trial.account}")
            task = f"{self.task}\n\n# Your last attempt, which failed\n\n{text or '(no script)'}"
            untrusted = [("What went wrong", trial.account), ("The page at that moment, as targets,", trial.page)]
            untrusted += [("Its text", trial.failed.page_text or "")] if trial.failed else self.untrusted
        raise AuthoringError(f"{self._finding()}no attempt of {retries + 1} passed")

    def _try(self, answer: str, text: str | None, run: Callable[[CandidateScript], Trial]) -> Trial:
        if text is None:
            if finding := finding_in(answer):
                raise PolicyViolation(
                    f"the model reports a finding: {finding[:500]}", "Is the journey right, or the app?"
                )
            return Trial(False, "The answer holds no script.")
        judge_lines(self.brief, text)
        try:
            candidate = CandidateScript.of(self.brief, text, self.script)
        except ScriptError as error:
            self._broken.append(text)
            return Trial(False, str(error))
        judge_moves(candidate)
        if self.last:
            judge_change(self.last[0], candidate, self.last[1].failed)
        while self._broken:
            judge_after_error(self._broken.pop(), text)
        judge_sources(candidate)
        judge_outcomes(candidate)
        self.last = candidate, run(candidate)
        return self.last[1]

    def _finding(self) -> str:
        failed = self.last and self.last[1].failed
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
