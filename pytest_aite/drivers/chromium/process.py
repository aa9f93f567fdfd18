"""Chrome's process. This module is light, so that Chrome can start while the rest is imported."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.arguments import (
    command_line,
    prepare_profile,
)
from pytest_aite.drivers.chromium.finding import is_named_as_shell
from pytest_aite.drivers.chromium.shell_trust import home_that_trusts
from pytest_aite.drivers.starting import make_scratch
from pytest_aite.support.system import native
from pytest_aite.support.system.host import IS_WINDOWS
from pytest_aite.support.system.watched_process import WatchedProcess

_MAX_TEMP_PATH = 40
_TEMP_VARIABLES = ("TEMP", "TMP") if IS_WINDOWS else ("TMPDIR",)
EXTENSION_FOLDER = "aite-extension"


def _is_short_enough(temp: str) -> bool:
    """Except on Windows, Chrome makes a socket below its temporary folder. A socket's path holds about 100 bytes."""
    return IS_WINDOWS or len(temp) <= _MAX_TEMP_PATH


def _environment(scratch: Path) -> dict[str, str]:
    # A snap's folder may be too long for a socket, and the snap has a temporary folder of its own.
    temp = dict.fromkeys(_TEMP_VARIABLES, str(scratch)) if _is_short_enough(str(scratch.parent)) else {}
    # Editors that are built on Electron set this, and it would start the app as plain Node.js.
    inherited = {name: value for name, value in os.environ.items() if name != "ELECTRON_RUN_AS_NODE"}
    return {**inherited, **temp, "BREAKPAD_DUMP_LOCATION": str(scratch)}


class ChromeProcess:
    """Chrome under a watchdog, with a private scratch folder for all that must not outlast it."""

    def __init__(self, launch: LaunchOptions) -> None:
        command_line(launch, Path())  # Refuse bad arguments before anything is made.
        self.launch = launch
        temp = tempfile.gettempdir()
        self.scratch = make_scratch(launch.program, Path(temp if _is_short_enough(temp) else "/tmp"))
        profile = launch.profile or self.scratch / "profile"
        if launch.profile and is_named_as_shell(launch.program):
            # It would drop the session cookies that a person has signed in for.
            profile /= "aite-shell"
        self.extension = profile / EXTENSION_FOLDER if launch.profile else self.scratch / "extension"
        try:
            profile.mkdir() if launch.external else prepare_profile(profile, launch.ca_file)
            environment = _environment(self.scratch)
            if launch.ca_file and is_named_as_shell(launch.program):
                environment["HOME"] = str(home_that_trusts(launch.ca_file, self.scratch))
        except OSError as error:
            shutil.rmtree(self.scratch, ignore_errors=True)
            raise LaunchError(f"Chrome's profile cannot be written: {error}") from None
        self.pipe, theirs = native.socket_pair()
        with theirs:
            folder = launch.external.folder if launch.external else None
            command = command_line(launch, profile)
            self.watched = WatchedProcess(command, self.scratch, environment, folder=folder, pipe=theirs)

    def log(self) -> str:
        return self.watched.log()

    def stop(self) -> None:
        """Returns once Chrome has gone and the scratch folder with it."""
        self.pipe.close()
        self.watched.stop()


class NoProcess(ChromeProcess):
    """For a browser that someone else has started, and that we never end."""

    def __init__(self, launch: LaunchOptions) -> None:
        self.launch = launch

    def log(self) -> str:
        return ""

    def stop(self) -> None:
        pass
