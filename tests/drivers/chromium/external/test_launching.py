"""What an app that `launch` starts is given."""

import json
import shlex
import shutil

import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import BridgeSettings, ExternalOptions, LaunchOptions
from pytest_aite.drivers.chromium.arguments import command_line
from pytest_aite.drivers.launcher import start_browser
from tests.drivers.chromium.external.conftest import app_command
from tests.helpers.systems import write_program

needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
PORT = "--remote-debugging-port=0"


@pytest.fixture(autouse=True)
def npm_stays_offline(monkeypatch):
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("npm_config_offline", "true")


def launch_of(folder, command, seconds=30):
    words = tuple(shlex.split(command))
    return LaunchOptions(
        words[0], bridge=BridgeSettings(connect_timeout=seconds), external=ExternalOptions(folder, words)
    )


def refusal_of(launch):
    pool = Pool(start_browser)
    with pytest.raises(LaunchError) as refused:
        pool.browser(launch)
    pool.close()
    return str(refused.value)


@pytest.mark.parametrize(
    ("command", "given"),
    [
        ("npm start", "start --"),
        ("npm run --silent app", "run --silent app --"),
        ("npm start -- --lang=de", "start -- --lang=de"),
        ("npm run forge", "run forge -- --"),
        ("npm run forge -- -- --lang=de", "run forge -- -- --lang=de"),
        ("npm run separated", "run separated --"),
        ("npx electron-forge start", "electron-forge start --"),
        ("npx electron .", "electron ."),
    ],
)
def test_the_port_follows_each_separator_that_a_wrapper_needs(tmp_path, monkeypatch, command, given):
    scripts = {"start": "electron .", "forge": "electron-forge start", "separated": "electron-forge start -- --lang=de"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}))
    write_program(tmp_path / command.split()[0])
    monkeypatch.setenv("PATH", str(tmp_path))
    assert command_line(launch_of(tmp_path, command), tmp_path)[1:] == [*given.split(), PORT]


@needs_npm
def test_npm_hands_the_port_to_its_script(tmp_path):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": {"start": "echo given:"}}))
    assert refusal_of(launch_of(tmp_path, "npm start --silent")).endswith(f"\ngiven: {PORT}")


def test_electron_is_not_told_to_run_as_node(tmp_path, monkeypatch):
    monkeypatch.setenv("ELECTRON_RUN_AS_NODE", "1")
    monkeypatch.setenv("OTHER", "kept")
    write_program(
        tmp_path / "app", "from os import getenv; print(getenv('ELECTRON_RUN_AS_NODE', 'unset'), getenv('OTHER'))"
    )
    assert refusal_of(launch_of(tmp_path, "./app")).endswith("\nunset kept")


def test_a_command_that_drops_the_port_is_named(tmp_path):
    # Windows tells an app of no pipe, so there it is ended after a few seconds.
    write_program(tmp_path / "app", "import os, time; time.sleep(600) if os.name == 'nt' else os.read(3, 1)")
    assert f"must pass its last argument, {PORT}, on" in refusal_of(launch_of(tmp_path, "./app", 0.1))


@pytest.mark.slow
@needs_npm
def test_a_script_runs_in_an_app_that_npm_starts(desktop):
    scripts = {"start": shlex.join(app_command(desktop.page, desktop.folder / "profile"))}
    desktop.write("package.json", json.dumps({"scripts": scripts}))
    desktop.configure(launch="npm start")
    outcome = desktop.play('test "T"\nstep "S"\nclick role:button name:"Add one"\nverify role:status text:"1"\n')
    assert outcome.statuses == {"T": "passed"}, outcome.output
