"""`aite record`, `aite plan`, `aite author` and `aite ask`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.cli.arguments import AppBaseUrl, AppOption, Chrome
from pytest_aite.support.errors import UserError
from pytest_aite.support.terminal import say_text

commands = typer.Typer()
ModelOption = Annotated[
    str | None, typer.Option("--model", metavar="COMMAND", help="It reads a prompt and prints an answer.")
]
Calls = Annotated[int | None, typer.Option(min=1, help="The budget in calls. Default: the config's, or 30.")]
Seconds = Annotated[float | None, typer.Option(min=0.001, help="The budget in time. Default: the config's, or 1800.")]
Dollars = Annotated[float | None, typer.Option(min=0.001, help="The budget in dollars. Default: the config's, or 2.")]


class Approval(StrEnum):
    REQUEST = "request"
    UPLOAD = "upload"
    ENV = "env"
    FIXTURE = "fixture"
    PROFILE = "profile"


@commands.command()
def record(
    url: Annotated[str | None, typer.Argument(help="A URL, or a path on the base URL. Default: the app's.")] = None,
    name: Annotated[str, typer.Option(help="The draft is NAME.draft.aite.")] = "recording",
    app: AppOption = None,
    profile: Annotated[str | None, typer.Option(help="Record in this profile. Default: the app's.")] = None,
    replay: Annotated[bool, typer.Option(help="Run the draft once it is finished.")] = True,
    chrome: Chrome = None,
) -> None:
    """Open a Chrome window, and write what you do in it into a draft script, which is then replayed.

    Example: aite record http://localhost:8000/ --name checkout
    """
    from pytest_aite.tools.author import record_command
    from pytest_aite.tools.author.project import open_project

    with open_project(app, chrome) as project:
        is_done = record_command.record(project, url, name, profile, replays=replay)
    raise typer.Exit(0 if is_done else 1)


@commands.command()
def plan(
    app: Annotated[str, typer.Argument(help="An app of the config.")],
    feature: Annotated[Path | None, typer.Option(metavar="FILE", help="Plan only what this file describes.")] = None,
    scope: Annotated[str | None, typer.Option(metavar="NAME", help="Plan only this scope of the app.")] = None,
    diff: Annotated[
        str | None, typer.Option(metavar="REF", help="Plan only what has changed since this revision.")
    ] = None,
    recording: Annotated[Path | None, typer.Option(help="A recording's folder. Default: the app's newest.")] = None,
    explored: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Use the states that aite explore left there.")
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Look at the live pages, even if there is a recording.")] = False,
    out: Annotated[Path | None, typer.Option(help="The plan's file. Default: plan.md in the app's folder.")] = None,
    model: ModelOption = None,
    max_calls: Calls = None,
    max_seconds: Seconds = None,
    max_dollars: Dollars = None,
    chrome: Chrome = None,
) -> None:
    """Have a model plan an app's tests from its documents, into plan.md and plan.json. It writes no script.

    Example: aite plan shop --scope checkout
    """
    from pytest_aite.tools.author import plan_command
    from pytest_aite.tools.author.project import open_project

    with open_project(app, chrome) as project:
        project.use_model(command=model, max_calls=max_calls, max_seconds=max_seconds, max_dollars=max_dollars)
        if explored and (recording or live):
            raise UserError("give only one of --explored, --recording and --live")
        plan_command.plan(project, plan_command.Focus(feature, scope, diff), recording, explored, is_live=live, out=out)


@commands.command()
def author(
    journey: Annotated[Path | None, typer.Argument(help="A text file that tells the journey.")] = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a script for each scenario of a plan.")
    ] = None,
    repair: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fix a script, from a verdict's repair file.")
    ] = None,
    app: AppOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The script's file. Default: the journey's name, in scripts.")
    ] = None,
    base_url: AppBaseUrl = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Confirm the journey, or apply the repair.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only write a draft. No browser starts.")] = False,
    one_answer: Annotated[
        bool, typer.Option("--one-answer", help="Ask for whole scripts only, for a simple model.")
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the draft that was left.")] = False,
    profile: Annotated[str | None, typer.Option(help="Work signed in, as this profile. Default: the app's.")] = None,
    retries: Annotated[int, typer.Option(min=0, help="How often the model may try again.")] = 2,
    approve: Annotated[
        list[Approval] | None, typer.Option(help="Allow these, even if the journey does not name them.")
    ] = None,
    model: ModelOption = None,
    max_calls: Calls = None,
    max_seconds: Seconds = None,
    max_dollars: Dollars = None,
    chrome: Chrome = None,
) -> None:
    """Have a model write a script for a journey in plain words. Code judges it, and runs it.

    Example: aite author journeys/checkout.md --model "claude -p"
    """
    from pytest_aite.tools.author.author_command import AuthorCommand
    from pytest_aite.tools.author.project import open_project
    from pytest_aite.tools.author.writing import WritingOptions

    with open_project(app, chrome, base_url) as project:
        if [journey, plan, repair].count(None) != 2 or (out and not journey):
            raise UserError("give one of a journey's file, --plan and --repair. --out goes with a journey")
        project.use_model(command=model, max_calls=max_calls, max_seconds=max_seconds, max_dollars=max_dollars)
        if resume and (dry_run or one_answer or repair):
            raise UserError("--resume goes with none of --dry-run, --one-answer and --repair")
        options = WritingOptions(retries, is_dry_run=dry_run, is_one_answer=one_answer, resumes=resume)
        command = AuthorCommand(project, yes, options, profile, set(approve or ()))
        if repair:
            is_done = command.repair(repair)
        else:
            is_done = command.of_plan(plan) if plan else command.of_journey(journey or Path(), out)
    raise typer.Exit(0 if is_done else 1)


@commands.command()
def ask(question: Annotated[str, typer.Argument(help="In plain words.")], model: ModelOption = None) -> None:
    """Put a question about scripts to the model, with the guide.

    Example: aite ask "How do I check a download?"
    """
    from pytest_aite.tools.author import prompts
    from pytest_aite.tools.author.project import open_project

    with open_project() as project:
        project.use_model(command=model)
        project.app_name = None
        if not (answer := project.conversation().ask(prompts.for_question(question))):
            raise UserError("the model's answer is empty")
        say_text(answer)
