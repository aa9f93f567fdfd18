"""`aite author`: what is put to the person, and in which order the work is done."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import typer

from pytest_aite.support.errors import UserError
from pytest_aite.support.files import slug_of
from pytest_aite.support.system.host import USUAL_EDITOR, quote_argument, relative_path
from pytest_aite.support.terminal import say, say_text
from pytest_aite.support.text import printable
from pytest_aite.support.versioned import read_record
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.documents import documents_of, read_text
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.live_pages import look_at
from pytest_aite.tools.author.planning import unstated_in
from pytest_aite.tools.author.plans import read_plan
from pytest_aite.tools.author.project import AuthoringProject
from pytest_aite.tools.author.repairing import ScriptRepair, file_to_repair
from pytest_aite.tools.author.writing import Writer, WritingOptions, draft_of
from pytest_aite.tools.triage.records import RepairRequest


@dataclass
class AuthorCommand:
    """Each of its commands tells whether all was done."""

    project: AuthoringProject
    is_confirmed: bool
    options: WritingOptions
    profile: str | None = None
    approved: set[str] = field(default_factory=set)
    """Whole kinds, and single things that the person has agreed to."""
    _declined: set[str] = field(default_factory=set)

    def of_journey(self, path: Path, out: Path | None) -> bool:
        if self.project.config.apps and not self.project.app_name and not self.project.given_url:
            raise UserError(f"name the app with --app: {', '.join(self.project.config.apps)}")
        script = Path(os.path.abspath(out or self.project.folder / f"{slug_of(path.stem)}.aite"))  # noqa: PTH100
        if (
            script.suffix != ".aite"
            or script.name.endswith(".draft.aite")
            or not script.is_relative_to(self.project.root)
        ):
            raise UserError("--out must name an .aite file in the project, and no draft")
        if os.path.lexists(script):
            raise UserError(f"{relative_path(script)} is there already, and is never overwritten: give --out")
        if self.options.resumes and not draft_of(script):
            raise UserError(f"there is no draft of {relative_path(script)} to go on with")
        self.project.conversation()
        self._confirm(path, lambda: read_text(path))
        if not (journey := read_text(path)).strip():
            raise UserError(f"{path} is empty")
        return self._write_all({script: journey}, path)

    def of_plan(self, path: Path) -> bool:
        project, page = self.project, path.with_suffix(".md")
        project.app_name = read_plan(path).app or project.app_name
        project.conversation()
        self._confirm(page if page.exists() else path, lambda: self._plan_to_confirm(path))
        scenarios = read_plan(path).scenarios
        journeys = {project.folder / f"{slug_of(one.title)}.aite": one.as_journey() for one in scenarios}
        if len(journeys) < len(scenarios):
            raise UserError("two of the plan's scenarios have the same title")
        for script in [script for script in journeys if os.path.lexists(script)]:
            say(f"{relative_path(script)} is there already, and is left as it is.")
            del journeys[script]
        return self._write_all(journeys, page)

    def _plan_to_confirm(self, path: Path) -> str:
        documents, scenarios = documents_of(self.project.root, self.project.app), read_plan(path).scenarios
        unstated = (text for one in scenarios for line in one.expected for text in unstated_in(line, documents))
        return "\n".join(
            [*(one.as_journey() for one in scenarios), *(f'No document has "{text}".' for text in unstated)]
        )

    def repair(self, path: Path) -> bool:
        project = self.project
        if (request := read_record(RepairRequest, path)) is None:
            raise UserError(f"there is no {path}")
        script = file_to_repair(project.root, request)
        project.app_name = project.config.app_of(project.root / request.script, project.root)
        repair, conversation = ScriptRepair(self._brief(script, read_text(script)), request), project.conversation()
        diff = repair.propose(
            conversation,
            say_text,
            self.options.retries,
            None if self.options.is_dry_run else project.pytest_arguments(),
        )
        if not diff:
            say("The test passes as it is, so there is nothing to apply.")
            return True
        (conversation.folder / "repair.diff").write_text(diff, encoding="utf-8", errors="replace", newline="\n")
        say_text(diff)
        if not self.options.is_dry_run and (self.is_confirmed or (sys.stdin.isatty() and typer.confirm("Apply it?"))):
            repair.apply()
            say(f"Applied to {relative_path(script)}. Run it once, so that its lock learns the new target.")
        else:
            say(f"Not applied. To apply it: git apply {relative_path(conversation.folder / 'repair.diff')}")
        return True

    def _confirm(self, path: Path, text: Callable[[], str]) -> None:
        while True:
            say_text(text().strip() + "\n")
            if self.is_confirmed or not sys.stdin.isatty():
                return
            answer = typer.prompt("Write this? [c]onfirm, [e]dit or [a]bort").strip().lower()[:1]
            if answer in ("c", "y"):
                return
            if answer in ("a", "n"):
                raise UserError("aborted, and nothing is written")
            if answer == "e":
                editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or USUAL_EDITOR
                subprocess.run(f"{editor} {quote_argument(str(path.absolute()))}", shell=True, check=False)

    def _approves(self, kind: str, what: str) -> bool:
        question = printable(f"The script uses the {kind} {what}, which the journey does not name. Allow it?")
        if not {kind, question} & (self.approved | self._declined) and sys.stdin.isatty():
            (self.approved if typer.confirm(question) else self._declined).add(question)
        return bool({kind, question} & self.approved)

    def _brief(self, script: Path, journey: str) -> Brief:
        project, app = self.project, self.project.app
        return Brief(
            project.root,
            project.config,
            journey,
            relative_path(script, project.root),
            project.base_url,
            profile=project.profile_or(self.profile),
            documents=documents_of(project.root, app),
            guidance=app.guidance if app else "",
            approves=self._approves,
        )

    def _write_all(self, journeys: dict[Path, str], source: Path) -> bool:
        project, briefs = self.project, [self._brief(script, journey) for script, journey in journeys.items()]
        if not briefs:
            return True
        conversation, page = (
            project.conversation([source, *(project.root / one.file for one in briefs[0].documents)]),
            "",
        )
        if project.base_url and not self.options.is_dry_run:
            try:
                page = look_at(project.root, project.config, project.launch(), project.base_url, briefs[0].profile)
            except AuthoringError as error:
                # An app need not have a page at its root.
                say(f"The model gets no first page: {error}")
                page = f"# {error}"
        try:
            arguments = project.pytest_arguments()
            writers = [Writer(brief, conversation, say_text, self.options, arguments, page) for brief in briefs]
            return all([writer.write() for writer in writers])  # noqa: C419 - each is written.
        finally:
            if conversation.spending.calls:
                say(f"{conversation.spending}. Prompts, answers and runs: {relative_path(conversation.folder)}")
