"""Commands, paths and programs, as each system writes them."""

import json
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.drivers.chromium import finding
from pytest_aite.plugin.servers import search_path
from pytest_aite.support.loopback_server import LoopbackServer
from pytest_aite.support.system import host, native
from tests.helpers.systems import only_on_windows, shell_line, write_program


@pytest.mark.parametrize(
    ("is_windows", "text", "words"),
    [
        (True, r"C:\apps\shop.exe --data=.\data\ #1", [r"C:\apps\shop.exe", "--data=.\\data\\", "#1"]),
        (
            True,
            r'"C:\Program Files\O' + "'" + r'Neil\a.exe" \\server\share',
            [r"C:\Program Files\O'Neil\a.exe", r"\\server\share"],
        ),
        (True, "electron 'my app' --name=\"a b\"", ["electron", "my app", "--name=a b"]),
        (False, r"my\ app 'a\b' #1", ["my app", r"a\b", "#1"]),
    ],
)
def test_a_backslash_in_a_command_is_an_escape_except_on_windows(monkeypatch, is_windows, text, words):
    monkeypatch.setattr(host, "IS_WINDOWS", is_windows)
    assert host.split_command(text) == words


def test_quoted_arguments_get_through_the_shell():
    words = ["a.aite::Pay & go", "it's", "", "C:\\my folder\\", "(a|b)", 'say "hi" now']
    line = shell_line(sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words)
    assert json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout) == words


def test_a_relative_path_has_slashes(tmp_path):
    assert host.relative_path(tmp_path / "a" / "b.aite", tmp_path / "c") == "../a/b.aite"


@only_on_windows
def test_a_path_on_another_drive_stays_absolute():
    assert host.relative_path(r"D:\tests\a.aite", r"C:\project") == "D:/tests/a.aite"
    assert host.relative_path(r"c:\project\a.aite", r"C:\Project") == "a.aite"


def test_a_file_url_leads_back_to_its_file(tmp_path):
    file = tmp_path / "a b#ü.html"
    assert Path(host.path_in_url(file.as_uri().removeprefix("file://"))) == file


def test_a_program_is_found_by_its_plain_name_or_from_a_folder(tmp_path):
    program = write_program(tmp_path / "bin" / "npm")
    # Node.js installs this shell script on Windows too.
    (tmp_path / "bin" / "npm").touch()
    found = [host.find_program("npm", search_path=str(program.parent)), host.find_program("bin/npm", tmp_path)]
    assert (list(map(Path, found)), host.find_program("bin/none", tmp_path)) == ([program, program], None)


@only_on_windows
def test_chrome_is_found_where_windows_installs_it_and_edge_only_without_it(tmp_path, monkeypatch):
    monkeypatch.delenv("AITE_CHROME", raising=False)
    for name in ("PATH", "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / name))
    with pytest.raises(LaunchError, match=r"winget install Google\.Chrome"):
        finding.find_chrome(None, None)
    for place in (
        "PROGRAMFILES(X86)/Microsoft/Edge/Application/msedge.exe",
        "LOCALAPPDATA/Google/Chrome/Application/chrome.exe",
        "PROGRAMFILES/Google/Chrome/Application/chrome.exe",
    ):
        (tmp_path / place).parent.mkdir(parents=True)
        (tmp_path / place).touch()
        assert Path(finding.find_chrome(None, None)) == tmp_path / place


def test_on_macos_chrome_is_sought_among_the_applications_before_edge(monkeypatch):
    installed = ["/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"]
    monkeypatch.delenv("AITE_CHROME", raising=False)
    monkeypatch.setattr(finding, "IS_MAC", True)
    monkeypatch.setattr(finding, "IS_WINDOWS", False)
    monkeypatch.setattr("pytest_aite.drivers.programs.find_program", lambda name: name if name in installed else None)
    assert finding.find_chrome(None, None) == installed[0]
    installed.append("~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
    assert finding.find_chrome(None, None) == installed[1]


def test_a_programs_path_and_arguments_may_hold_what_a_shell_would_take_for_its_own(tmp_path):
    program = write_program(tmp_path / "R&D" / "npm", "import sys; print(sys.argv[1])")
    with native.start_apart([str(program), "/?a=1&b=2"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout.read().strip() == b"/?a=1&b=2"


@pytest.mark.parametrize(
    ("environment", "activated", "is_first"),
    [("shop/.venv", None, True), ("shop/.venv", "other", False), ("pipx", None, False)],
)
def test_a_server_gets_the_projects_python_before_the_systems(tmp_path, monkeypatch, environment, activated, is_first):
    own, of_system = (write_program(tmp_path / folder / "bin" / "python") for folder in (environment, "system"))
    monkeypatch.setattr(sys, "executable", str(own))
    monkeypatch.setenv("PATH", str(of_system.parent))
    monkeypatch.setenv("VIRTUAL_ENV", activated) if activated else monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    found = host.find_program("python", search_path=search_path(tmp_path / "shop"))
    assert Path(found) == (own if is_first else of_system)


def test_a_loopback_server_looks_no_name_up_and_takes_no_port_that_is_in_use(monkeypatch):
    monkeypatch.delattr(socket, "getfqdn")
    with LoopbackServer(BaseHTTPRequestHandler) as first, pytest.raises(OSError, match=r"in use|10048"):
        LoopbackServer(BaseHTTPRequestHandler, first.server_port)
