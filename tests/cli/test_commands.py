"""What all of the `aite` command has in common, and what a new user meets first."""

import importlib.metadata
import json
import os
import subprocess

import pytest
import typer.main

from pytest_aite.cli import app
from tests.helpers.project import AITE

SCRIPT = 'test "T"\ntimeout 300ms\nstart "file:a.html"\nstep "S"\nclick role:button name:"Send"\nverify title:"sent"'
PAGE = "<h1>Post</h1><button onclick=\"document.title = 'sent'\">{}</button>"


def test_the_help_lists_each_command_whole_and_the_version_is_told(project):
    listed = project.execute([*AITE, "--help"]).output.partition("Setting up:")[2]
    assert [name for name in typer.main.get_command(app).commands if f"\n  {name}  " not in listed] == []
    assert "..." not in listed
    assert project.execute([*AITE, "--version"]).output == f"pytest-aite {importlib.metadata.version('pytest-aite')}\n"


def on_a_terminal(project, *arguments, **env):
    ours, theirs = os.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        subprocess.run([*AITE, *arguments], cwd=project.folder, env=project.env | env, input=b"n\n", stdout=terminal)
        terminal.write(b"\0")
        terminal.flush()
        return b"".join(iter(lambda: screen.read(1), b"\0")).decode()


@pytest.mark.slow
def test_colours_are_only_for_a_terminal_that_wants_them(project):
    project.write("a.aite", SCRIPT)
    for caption in ("Send", "Send now"):
        project.write("a.html", PAGE.format(caption))
        assert project.pytest().code == 0
    shown = [
        on_a_terminal(project, "accept", NO_COLOR=""),
        on_a_terminal(project, "accept", NO_COLOR="1"),
        project.execute([*AITE, "accept"]).output,
    ]
    assert [("Send now" in one, "\x1b[" in one) for one in shown] == [(True, True), (True, False), (True, False)]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rules", "guide"])
@pytest.mark.no_browser
def test_a_reader_that_has_gone_causes_no_complaint(project, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*AITE, command], cwd=project.folder, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.slow
def test_the_address_stands_once_in_a_new_config_and_a_host_needs_no_scheme(project, site):
    assert project.execute([*AITE, "init", "--url", "http://localhost:1"]).code == 0
    assert '"Tea room"' in project.execute([*AITE, "snapshot", f"{site.removeprefix('http://')}/tea.html"]).output
    config = json.loads((project.folder / "aite.config.json").read_text())
    project.write("aite.config.json", json.dumps(config | {"base_url": site}))
    project.write("scripts/a.aite", 'test "T"\nstart "/tea.html"\nstep "S"\nverify text:"Tea room"')
    assert project.pytest(base_url=False).statuses == {"T": "passed"}
    project.write("aite.config.json", json.dumps(config | {"base_url": None}))
    assert 'apps.project: it needs a "url"' in project.execute([*AITE, "list"]).output


def test_a_window_with_no_display_is_explained(project):
    project.write("a.aite", SCRIPT)
    project.write("a.html", PAGE.format("Send"))
    outcome = project.pytest("--aite-headed", env={"DISPLAY": "", "WAYLAND_DISPLAY": "", "AITE_CHROME": ""})
    assert (outcome.code, "there is no display for its window" in outcome.output) == (1, True)
