"""`aite init`, `aite doctor`, `aite list`, `aite config show`, `aite validate` and `aite guide`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from pytest_aite.cli.arguments import Chrome
from pytest_aite.support.arguments import split_options
from pytest_aite.support.errors import UserError
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.terminal import errors_as_text, say, say_progress, table

commands = typer.Typer()
config_commands = typer.Typer(no_args_is_help=True, help="Look at the config.", rich_markup_mode=None)
commands.add_typer(config_commands, name="config")


@commands.command()
def init(
    url: Annotated[str | None, typer.Option(help="The app's URL. Default: asked for, or guessed.")] = None,
    skill: Annotated[bool, typer.Option("--skill", help="Add a skill file that teaches a coding agent.")] = False,
    skills: Annotated[Path, typer.Option(metavar="FOLDER", help="Where your agent looks for skills.")] = Path(
        ".agents/skills"
    ),
) -> None:
    """Set a project up: a config, a folder for scripts, and lines for .gitignore. It overwrites nothing.

    Example: aite init --url http://localhost:8000
    """
    from pytest_aite.config import CONFIG_FILE, ConfigError, find_root, load_config
    from pytest_aite.config.validators import without_password
    from pytest_aite.tools.author import project_setup

    with errors_as_text(ConfigError, OSError, ValueError):
        root = find_root(Path.cwd())
        config = load_config(root)
        if config.model_fields_set or (root / CONFIG_FILE).exists():
            say(f"The config in {root} is left as it is.")
        else:
            framework, guess = project_setup.detect(root)
            say(*[f"This looks like {framework}."] * bool(framework))
            url = url or (typer.prompt("The app's URL", guess) if sys.stdin.isatty() else guess)
            name = project_setup.write_config(root, without_password(url or guess))
            say(f'Wrote {relative_path(root / CONFIG_FILE)}, with the app "{name}" at {url}.')
        if skill:
            say(_add_skill(root / skills / "aite" / "SKILL.md"))
        (root / "scripts").mkdir(exist_ok=True)
        folders = [profile.folder(name, root) for name, profile in config.profiles.items()]
        if added := project_setup.ignore_in_git(root, folders):
            say(f"Added to .gitignore: {' '.join(added)}")
    say(
        "Next, start the app, and put a first script into scripts/ in one of these ways:",
        "  aite snapshot /                         prints the page's targets, and aite guide the language",
        "  aite record                             writes down what you do in a window",
        "  aite author JOURNEY.md --model COMMAND  has a model write it",
    )


def _add_skill(file: Path) -> str:
    from importlib import resources

    if file.exists():
        return f"{relative_path(file)} is left as it is."
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((resources.files("pytest_aite.tools.mcp") / "skill.md").read_bytes())
    return f"Wrote {relative_path(file)}."


@commands.command()
def doctor(chrome: Chrome = None) -> None:
    """Check the config, the browsers, the extension, the bridge, the profiles and FFmpeg. Exits with 1 if one fails.

    Example: aite doctor
    """
    from pytest_aite.config import find_root
    from pytest_aite.tools.doctor.checks import examine

    has_failed = False
    for one in examine(find_root(Path.cwd()), chrome):
        first, *more = [*one.text.split("\n"), *filter(None, [one.fix])]
        say(f"{one.state:<5} {one.part}: {first}", *(f"      {line}" for line in more))
        has_failed |= one.state == "FAIL"
    raise typer.Exit(1 if has_failed else 0)


@commands.command("list")
def list_apps() -> None:
    """Show the config's apps.

    Example: aite list
    """
    from pytest_aite.config import ConfigError, find_root, load_config

    with errors_as_text(ConfigError):
        apps = load_config(find_root(Path.cwd())).apps
    rows = [
        (
            name,
            app.url,
            app.profile or "-",
            app.folder(name),
            str(app.min_scenarios),
            "yes" if app.required else "no",
            " ".join(app.scopes) or "-",
        )
        for name, app in apps.items()
    ]
    heads = ("APP", "URL", "PROFILE", "FOLDER", "SCENARIOS", "REQUIRED", "SCOPES")
    say(
        *(
            table([heads, *rows])
            if rows
            else ['There are no apps: add them under "apps" in the config, or run aite init.']
        )
    )


@config_commands.command()
def show() -> None:
    """Print the config that is in effect as JSON, with its defaults and included files.

    Example: aite config show
    """
    from pytest_aite.config import ConfigError, find_root, load_config
    from pytest_aite.support.credentials import redact_urls

    with errors_as_text(ConfigError):
        config = load_config(find_root(Path.cwd()))
    shown = config.model_dump(mode="json", exclude={"json_schema"})
    for name, app in config.apps.items():
        shown["apps"][name]["output"] = app.folder(name)
    typer.echo(redact_urls(json.dumps(shown, indent=2)))


@commands.command()
def validate(
    names: Annotated[list[str] | None, typer.Argument(metavar="[APP]...", help="Default: all.")] = None,
    pytest: Annotated[str, typer.Option(metavar="OPTIONS", help="More options for pytest.")] = "",
) -> None:
    """Run each app's scripts three times, and print a table. Exits with 1 if a required app fails.

    Example: aite validate shop
    """
    from pytest_aite.config import ConfigError, find_root, load_config
    from pytest_aite.tools.author import validating

    rows, notes, has_failed = [("APP", "SCENARIOS", "GREEN", "STABLE", "BUDGET", "RESULT")], [], False
    with errors_as_text(ConfigError):
        root = find_root(Path.cwd())
        config = load_config(root)
        if not config.apps:
            raise UserError('there are no apps: add them under "apps" in the config, or run aite init')
        for name, app in [(name, config.app_named(name)) for name in names or config.apps]:
            say_progress(f"Running the scripts of {name}")
            marks, faults = validating.validate(root, name, app, split_options(pytest))
            has_passed = all(mark.has_passed for mark in marks)
            scenarios, green, stable, budget = (f"{_word(mark.has_passed)} {mark.detail}" for mark in marks)
            rows.append(
                (name, scenarios, green, stable, budget, _word(has_passed) + " (optional)" * (not app.required))
            )
            notes += faults
            has_failed |= app.required and not has_passed
    say(*table(rows), *notes)
    raise typer.Exit(1 if has_failed else 0)


def _word(has_passed: bool) -> str:
    return "PASS" if has_passed else "FAIL"


@commands.command()
def guide() -> None:
    """Print the language in brief, for a person or a coding agent.

    Example: aite guide > AITE.md
    """
    from pytest_aite.tools.author.guide import guide

    typer.echo(guide(), nl=False)
