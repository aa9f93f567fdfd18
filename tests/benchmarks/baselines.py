"""Whether baselines of real apps hold from run to run, and whether small visual changes fail.

python -m tests.benchmarks.baselines [--apps FOLDER] [--runs N]

The project is a new one, with the wheel installed. Its config starts both apps, and has a desktop and a phone.
"""

import argparse
import contextlib
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.environments import our_pytest
from tests.benchmarks.speed import BESIDE, HERE, LOOPBACK_ONLY

SCRIPT = """
test "Admin"
  start "/admin/"
  step "Sign in"
    verify looks-like:"sign-in"
    run "django-sign-in.aite"
    verify looks-like:"index" full-page
    goto "/admin/auth/user/add/"
    verify looks-like:"form" full-page

test "Team"
  start "{mui}"
  step "Invite"
    verify looks-like:"team"
    click role:button name:"Invite"
    verify role:dialog looks-like:"dialog"
"""
CHANGED = """
import pytest
CHANGES = {changes!r}

@pytest.mark.parametrize("name", CHANGES)
def test_change(aite, name, pytestconfig):
    url, change = CHANGES[name]
    aite.do(f"goto {{url}}", "verify role:button")
    aite.do("verify looks-like:" + ("admin" if url.startswith("/") else "team"))
    if not pytestconfig.getoption("aite_update_baselines"):
        aite.evaluate(change)
        with pytest.raises(AssertionError, match="pixels .* differ"):
            aite.do("verify looks-like:" + ("admin" if url.startswith("/") else "team") + " timeout:100ms")
"""


def style(selector, rule):
    return f"() => void (document.querySelector({selector!r}).style.cssText += {rule!r})"


def reword(old, new):
    texts = "document.createNodeIterator(document.body, NodeFilter.SHOW_TEXT)"
    finding = f"const all = {texts}; let text; while (!(text = all.nextNode()).data.includes({old!r}));"
    return f"() => {{ {finding} text.data = text.data.replace({old!r}, {new!r}) }}"


def changes(mui):
    return {
        "a digit": (mui, reword("0", "8")),
        "a button's colour": (mui, style("button", "background: #1976c4")),
        "a cell's colour": (mui, style("td", "color: #555")),
        "a row's line": (mui, style("td", "border-color: #c8c8c8")),
        "a button's corners": (mui, style("button", "border-radius: 10px")),
        "a letter": ("/admin/", reword("Username", "Usernane")),
        "a colon": ("/admin/", reword("Password:", "Password.")),
        "a field's border": ("/admin/", style("#id_password", "border-color: #aaa")),
        "a move by one pixel": ("/admin/", style("[type=submit]", "position: relative; left: 1px")),
        "a bold label": ("/admin/", style("label", "font-weight: 900")),
    }


def server(app):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return {"command": ["bash", str(app / "start"), str(port)], "url": f"http://127.0.0.1:{port}/", "timeout": "5m"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", type=Path, default=BESIDE, help="Holds each app's `start`.")
    parser.add_argument("--runs", type=int, default=20, help="During the second half, every core is kept busy.")
    options, pytest = parser.parse_args(), our_pytest()
    servers = [server(options.apps.resolve() / app) for app in ("django52", "mui")]
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        files = {
            "aite.config.json": json.dumps(
                {"server": servers, "variants": {"desktop": {}, "phone": {"device": "Pixel 7"}}}
            ),
            "apps.aite": SCRIPT.format(mui=servers[1]["url"]),
            "django-sign-in.aite": (HERE / "django-sign-in.aite").read_text(),
            "test_changes.py": CHANGED.format(changes=changes(servers[1]["url"])),
        }
        for file, text in files.items():
            Path(name, file).write_text(text)

        def passes(*arguments):
            environment = os.environ | {"AITE_CHROME_ARGS": shlex.quote(LOOPBACK_ONLY)}
            command = [pytest, "-q", "-n2", "--aite-shots=failures", *arguments]
            done = subprocess.run(command, cwd=name, env=environment, capture_output=True, text=True)
            print(done.stdout if done.returncode else done.stdout.splitlines()[-1], flush=True)
            return done.returncode == 0

        held, is_sound = 0, passes("--aite-update-baselines") and passes("test_changes.py")
        for number in range(options.runs):
            for _ in range(os.cpu_count() if number == options.runs // 2 else 0):
                stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
            held += passes("apps.aite")
    print(f"Each seeded change failed: {is_sound}. The baselines held in {held} of {options.runs} runs.")
    return not is_sound or held < options.runs


if __name__ == "__main__":
    sys.exit(main())
