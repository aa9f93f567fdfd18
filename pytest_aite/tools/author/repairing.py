"""From a verdict's repair file to a diff of that one script."""

from __future__ import annotations

import codecs
import difflib
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_aite.audit.destructive import destructive_actions_in
from pytest_aite.language.source import split_lines
from pytest_aite.results import CommandResult
from pytest_aite.support.files import replace_file
from pytest_aite.support.text import encoding_of
from pytest_aite.tools.author.attempts import Attempts
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.candidates import CandidateScript
from pytest_aite.tools.author.documents import read_text
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.model import Conversation
from pytest_aite.tools.author.rules.progress import FailedRun
from pytest_aite.tools.author.trials import Trial, Trials
from pytest_aite.tools.guard.outlines import Role
from pytest_aite.tools.triage.records import RepairRequest


def file_to_repair(root: Path, request: RepairRequest) -> Path:
    """The request may come from elsewhere. Raises AuthoringError."""
    for file in (request.script, request.command.file):
        path = Path(os.path.normpath(root / file))
        if path.suffix.lower() != ".aite" or not path.is_relative_to(root) or not path.is_file():
            raise AuthoringError(f"the repair file names {file}, which is no script of this project")
    lines = split_lines(read_text(path))
    if not 0 < request.command.line <= len(lines) or request.command.source not in lines[request.command.line - 1]:
        raise AuthoringError(
            f"{request.command.file}:{request.command.line} has changed since the run: run the test again"
        )
    return path


class ScriptRepair:
    """Its methods raise AuthoringError, ScriptError or OSError."""

    def __init__(self, brief: Brief, request: RepairRequest) -> None:
        """The brief's journey is the file's text."""
        self._brief, self._request, self._path = brief, request, brief.root / brief.file
        self._data = self._path.read_bytes()
        self._before = CandidateScript.of(brief, brief.journey, request.script)
        brief.known = frozenset(move.meaning for move in self._before.moves())
        # A fragment's own text does not say all that its test does.
        brief.allowed_actions |= destructive_actions_in(
            "\n".join(move.quote.text for move in self._before.moves() if move.role is Role.ACTION)
        )
        self._text = brief.journey

    def propose(
        self, conversation: Conversation, say: Callable[[str], object], retries: int, arguments: Sequence[str] | None
    ) -> str:
        """A diff that has passed its test. With no `arguments` it is not run."""
        brief, request = self._brief, self._request
        command, trials = request.command, Trials(brief, conversation, arguments or ())
        failed = CommandResult(**command.model_dump(), wanted=request.untrusted.wanted, found=request.untrusted.found)
        task = (
            f"# The script\n\nThe app has changed, and line {command.line} of this file now fails as {command.reason}."
            f" Change as little as you can. The script is its own journey.\n\n{brief.journey}"
        )
        seen = request.untrusted.model_dump_json(indent=1, exclude_none=True, exclude={"warning", "picture"})
        attempts = Attempts(brief, conversation, task, request.script, say, [("What the page showed", seen)])
        attempts.failed_runs = [FailedRun(self._before, failed)]
        selection = f"{request.script}::{request.test.partition('::')[2]}"

        def run(candidate: CandidateScript) -> Trial:
            return Trial(True, "") if arguments is None else trials.run(selection, {brief.file: candidate.text})

        self._text = attempts.until_passing(retries, run).text
        old, new = (text.rstrip("\n").split("\n") for text in (brief.journey, self._text))
        return "".join(
            f"{line}\n" for line in difflib.unified_diff(old, new, f"a/{brief.file}", f"b/{brief.file}", lineterm="")
        )

    def apply(self) -> None:
        """The file keeps its encoding and its line ends."""
        if self._path.read_bytes() != self._data:
            raise AuthoringError(f"{self._brief.file} has changed meanwhile, and is left as it is")
        encoding = encoding_of(self._data)
        line_end = re.search(r"\r\n|\r|\n", self._data.decode(encoding))
        encoding = "utf-8" if encoding == "utf-8-sig" and not self._data.startswith(codecs.BOM_UTF8) else encoding
        replace_file(
            self._path, self._text.replace("\n", line_end[0] if line_end else "\n").encode(encoding, "replace")
        )
