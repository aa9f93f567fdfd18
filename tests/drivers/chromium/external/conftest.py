"""Chromium's --app mode stands in for an Electron app."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import time

import pytest

from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.arguments import command_line
from pytest_aite.drivers.chromium.finding import find_chrome
from tests.helpers.project import Project

COUNTER = """<!doctype html><title>Counter</title><label>Name <input></label> <output>0</output>
<button onclick="document.querySelector('output').value++">Add one</button>
<button onclick="window.open('about.html', '', 'width=300,height=300')">About</button>
<iframe srcdoc="<p>In a frame</p>"></iframe><p><template shadowrootmode="closed">In the shadow</template></p>"""


def app_command(url, profile):
    arguments = (*shlex.split(os.environ["AITE_CHROME_ARGS"]), f"--app={url}")
    return command_line(LaunchOptions(find_chrome(None, None), arguments), profile, is_for_person=True)


class Desktop(Project):
    def __init__(self, folder, site):
        super().__init__(folder, site)
        self.page = self.write("app/index.html", COUNTER).as_uri()
        self.write("app/about.html", "<title>About</title><p>Version 1</p>")
        self.browser = None

    def configure(self, **config):
        self.write("aite.config.json", json.dumps(config))

    def use(self, way, url=None):
        if way == "launch":
            self.configure(launch=app_command(url or self.page, "{scratch}"))
            return
        self.stop()
        profile = self.folder.with_name(f"profile-{time.monotonic_ns()}")
        command = [*app_command(url or self.page, profile), "--remote-debugging-port=0"]
        self.browser = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
        deadline, file = time.monotonic() + 60, profile / "DevToolsActivePort"
        while not file.exists() or "\n" not in file.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        self.address = f"127.0.0.1:{file.read_text().split()[0]}"
        self.configure(connect=self.address)

    def stop(self):
        if self.browser:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.browser.pid, signal.SIGKILL)
            self.browser.wait()
            self.browser = None

    def play(self, script, *arguments):
        self.write("app.aite", script)
        return self.pytest("app.aite", *arguments, base_url=False)


@pytest.fixture
def desktop(tmp_path, site):
    project = Desktop(tmp_path / "project", site)
    yield project
    project.stop()
