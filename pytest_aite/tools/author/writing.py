"""From a journey to a script that has passed three runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config.discovery import LOCK_SUFFIX
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.support.files import create_file, replace_file
from pytest_aite.support.system.host import relative_path
from pytest_aite.tools.author.attempts import Attempts
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.rules.outcomes import tightened
from pytest_aite.tools.author.trials import Trial, Trials

RUNS = 3
_DRAFT = ".draft.aite"


@dataclass
class Writer:
    """Until it has passed, the script is a draft, which pytest does not collect."""

    brief: Brief
    conversation: Conversation
    say: Callable[[str], object]
    retries: int
    arguments: Sequence[str] = ()
    page: str = ""

    def write(self, *, is_dry_run: bool) -> bool:
        """Whether it is fit to use. Raises AuthoringError or OSError."""
        brief, final = self.brief, self.brief.root / self.brief.file
        draft = create_file(final.parent, final.name.removesuffix(".aite"), _DRAFT, b"")
        lock, brief.file = draft.with_name(draft.name + LOCK_SUFFIX), relative_path(draft, brief.root)
        trials = Trials(brief, self.conversation, self.arguments)

        def run(text: str) -> Trial:
            if draft.read_bytes() != (data := text.encode(errors="replace")):
                replace_file(draft, data)
                lock.unlink(missing_ok=True)
            return Trial(True, "") if is_dry_run else trials.run(brief.file)

        task = f"# The journey\n\nWrite one script for this.\n\n{brief.journey}"
        attempts = Attempts(
            brief, self.conversation, task, brief.file, self.say, [("The first page, as targets,", self.page)]
        )
        try:
            passing = attempts.until_passing(self.retries, lambda candidate: run(candidate.text))
            if is_dry_run:
                self.say(f"Wrote {_shown(draft)}, which has not been run.")
                return True
            text = tightened(passing, run, self.say)
            failures = [trial for _ in range(RUNS - 1) if not (trial := run(text)).has_passed]
            self._publish(text if not failures else f"tags {QUARANTINE}\n\n{text}", final, draft, lock)
        finally:
            lock.unlink(missing_ok=True)
            if draft.exists() and not draft.stat().st_size:
                draft.unlink()
            elif draft.exists() and not is_dry_run:
                self.say(f"The last attempt that ran is {_shown(draft)}, which pytest does not collect.")
        if failures:
            self.say(failures[0].account)
            self.say(f"{_shown(final)} passed {RUNS - len(failures)} of {RUNS} runs, and is quarantined.")
        else:
            self.say(f"Wrote {_shown(final)}, which passed {RUNS} of {RUNS} runs.")
        return not failures

    def _publish(self, text: str, final: Path, draft: Path, lock: Path) -> None:
        try:
            with final.open("x", encoding="utf-8", errors="replace", newline="\n") as file:
                file.write(text)
        except FileExistsError:
            raise AuthoringError(f"{_shown(final)} has been made meanwhile, and is left as it is") from None
        draft.unlink()
        if lock.exists() and not (own := final.with_name(final.name + LOCK_SUFFIX)).exists():
            lock.rename(own)


def _shown(path: Path) -> str:
    return relative_path(path)
