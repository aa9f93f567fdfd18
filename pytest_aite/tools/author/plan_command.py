"""`aite plan`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import say
from pytest_aite.support.text import did_you_mean
from pytest_aite.support.versioned import write_record
from pytest_aite.tools.author.documents import AppDocument, documents_of, read_text
from pytest_aite.tools.author.live_pages import look_at
from pytest_aite.tools.author.planning import explored_in, make_plan, newest_recording, recorded_in
from pytest_aite.tools.author.project import AuthoringProject
from pytest_aite.tools.guard.trees import GitError, changes_since

_MOST_PAGES = 8


@dataclass(frozen=True)
class Focus:
    feature: Path | None
    scope: str | None
    revision: str | None


def plan(
    project: AuthoringProject,
    focus: Focus,
    recording: Path | None,
    explored: Path | None,
    *,
    is_live: bool,
    out: Path | None,
) -> None:
    app, name = project.app, project.app_name
    assert app
    assert name
    page = (out or project.folder / "plan").with_suffix(".md")
    if taken := [path for path in (page, page.with_suffix(".json")) if os.path.lexists(path)]:
        raise UserError(f"{relative_path(taken[0])} may hold your edits: remove it, or name another with --out")
    documents = documents_of(project.root, app)
    facts, paths, changes = [app.guidance] * bool(app.guidance), [], ""
    if focus.feature:
        documents.insert(0, AppDocument("the feature, a requirement", str(focus.feature), read_text(focus.feature)))
        facts.append(f"Plan only the feature that {focus.feature} describes.")
    if focus.scope:
        if (scope := app.scopes.get(focus.scope)) is None:
            hint = did_you_mean(focus.scope, app.scopes) or f"it has {', '.join(app.scopes) or 'none'}"
            raise UserError(f'the app "{name}" has no scope "{focus.scope}": {hint}')
        facts.append(f'Plan only the part "{focus.scope}". {scope.about} {" ".join(scope.paths)}')
        paths = scope.paths
    if focus.revision:
        changes = _changes(project.root, focus.revision)
        facts.append("Plan only what the change to the code, which is given below, can affect.")
    conversation = project.conversation(project.root / one.file for one in documents)
    if explored:
        say(f"Reading the exploration {relative_path(explored)}")
        pages = explored_in(explored)
    elif recording := None if is_live else recording or newest_recording(project.root, name):
        say(f"Reading the recording {relative_path(recording)}")
        pages = recorded_in(recording)
    else:
        say(f"Looking at {app.url}")
        pages = look_at(project.root, project.config, project.launch(), app.url, app.profile, paths, _MOST_PAGES)
    say("Asking the model")
    least = max(1, app.min_scenarios if focus == Focus(None, None, None) else 1)
    made = make_plan(
        conversation, facts, documents, [("What the app shows", pages), ("The change to the code", changes)], least
    )
    made.app = name
    write_record(made, page.with_suffix(".json"))
    page.write_text(made.as_markdown(), encoding="utf-8", newline="\n")
    say(*(f"Finding. Stated: {one.stated} Seen: {one.seen}" for one in made.findings))
    count = f"{len(made.scenarios)} scenario" + "s" * (len(made.scenarios) != 1)
    say(f"Wrote {count} to {relative_path(page)}. Edit it, then: aite author --plan {relative_path(page)}")


def _changes(root: Path, revision: str) -> str:
    try:
        changes = changes_since(root, revision)
    except GitError as error:
        raise UserError(f"--diff: {error}") from None
    if not changes.strip():
        raise UserError(f"nothing has changed since {revision}")
    return changes
