"""The model, which is a command, and the budget within which it is asked."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, ConfigDict

from pytest_aite.config import AiteConfig, Model
from pytest_aite.support.child_pytest import environment_for_tests
from pytest_aite.support.run_ids import new_run_id
from pytest_aite.support.system import native
from pytest_aite.support.versioned import write_record
from pytest_aite.tools.author.answers import unwrapped
from pytest_aite.tools.author.errors import AuthoringError, NeedsPerson
from pytest_aite.tools.author.file_guard import FileGuard
from pytest_aite.tools.author.ollama import without_wrapping

LOGS = ".aite/authoring"
SPENDING_FILE = "spending.json"
MAX_ANSWER_BYTES = 2_000_000


class Spending(BaseModel):
    model_config = ConfigDict(extra="forbid", title="pytest-aite authoring spending", use_attribute_docstrings=True)

    version: Literal[1] = 1
    app: str | None = None
    calls: int = 0
    seconds: float = 0
    dollars: float | None = None
    """Missing if the command reports no cost."""
    exceeded: str | None = None
    """The budget that was overrun."""

    def __str__(self) -> str:
        return (
            f"{self.calls} call" + "s" * (self.calls != 1) + ("" if self.dollars is None else f", ${self.dollars:.2f}")
        )


class Conversation:
    """Each prompt and answer is kept in a folder of its own."""

    def __init__(
        self, root: Path, config: AiteConfig, model: Model, app: str | None, guarded: Iterable[Path] = ()
    ) -> None:
        if not model.command:
            raise AuthoringError('no model is named: give --model "claude -p", or "model" in the config')
        self._root, self._config, self._model, self._command = root, config, model, model.command
        self.guarded = list(guarded)
        self.folder, self.spending = root / LOGS / new_run_id(), Spending(app=app)
        self._began = time.monotonic()

    @property
    def seconds_left(self) -> float:
        return self._model.max_seconds - (time.monotonic() - self._began)

    def ask(self, prompt: str) -> str:
        """Raises AuthoringError, UserError or OSError."""
        spending, model = self.spending, self._model
        if spending.calls >= model.max_calls:
            raise self._overrun(f"{model.max_calls} {'call' if model.max_calls == 1 else 'calls'}")
        if (spending.dollars or 0) >= model.max_dollars:
            raise self._overrun(f"${model.max_dollars:g}")
        if self.seconds_left <= 0:
            raise self.out_of_time()
        spending.calls += 1
        self.folder.mkdir(parents=True, exist_ok=True)
        asked = self.folder / f"{spending.calls:02}-prompt.txt"
        asked.write_text(prompt, encoding="utf-8", errors="replace", newline="\n")
        file_guard = FileGuard(self._root, self._config, self.guarded)
        try:
            answer = self._call(asked, prompt)
        finally:
            self._save()
            if changed := file_guard.restore(self.folder / "changed"):
                names = ", ".join(changed[:5]) + f" and {len(changed) - 5} more" * (len(changed) > 5)
                fact = f"{names} changed while the model ran. All is put back. The other versions are in {self.folder}"
                raise NeedsPerson(fact, "Was that you? If not, run the model without its tools.")
        asked.with_name(f"{spending.calls:02}-answer.txt").write_text(
            answer, encoding="utf-8", errors="replace", newline="\n"
        )
        return answer

    def out_of_time(self) -> AuthoringError:
        return self._overrun(f"{self._model.max_seconds:g} s")

    def _overrun(self, budget: str) -> AuthoringError:
        self.spending.exceeded = budget
        self._save()
        return AuthoringError(f"the budget of {budget} is used up")

    def _save(self) -> None:
        self.spending.seconds = round(time.monotonic() - self._began, 1)
        if (self.spending.dollars or 0) > self._model.max_dollars:
            self.spending.exceeded = f"${self._model.max_dollars:g}"
        write_record(self.spending, self.folder / SPENDING_FILE)

    def _call(self, asked: Path, prompt: str) -> str:
        # Files and not pipes, so that a command which reads nothing, or leaves a child behind, cannot block this.
        with asked.open("rb") as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            group = native.ProcessGroup(
                without_wrapping(self._command),
                shell=True,
                stdin=given,
                stdout=output,
                stderr=errors,
                env=environment_for_tests(),
            )
            process = group.leader
            try:
                self._await(process, output)
            finally:
                group.kill()
                process.wait()
            printed, complaints = _text_of(output), _text_of(errors)
        answer, cost = unwrapped(printed, complaints, prompt)
        if cost is not None:
            self.spending.dollars = round((self.spending.dollars or 0) + cost, 6)
        if process.returncode:
            raise AuthoringError(
                f"the model's command ended with {process.returncode}: {(complaints or answer).strip()[-500:]}"
            )
        return answer

    def _await(self, process: subprocess.Popen[bytes], output: IO[bytes]) -> None:
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            if os.fstat(output.fileno()).st_size > MAX_ANSWER_BYTES:
                raise AuthoringError("the model's answer is over the limit of 2 MB")
            if process.returncode is not None:
                return
            if self.seconds_left <= 0:
                raise self.out_of_time()


def _text_of(file: IO[bytes]) -> str:
    """Its end, if it is long."""
    file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_ANSWER_BYTES))
    return file.read().decode(errors="replace").replace(os.linesep, "\n")
