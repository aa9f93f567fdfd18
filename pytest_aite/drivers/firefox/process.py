"""Firefox's process, with a profile that lasts as long as it does."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import tempfile
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.firefox.preferences import user_js
from pytest_aite.drivers.firefox.sandbox import agent_script
from pytest_aite.drivers.starting import make_scratch
from pytest_aite.support.agent_files import SOURCE
from pytest_aite.support.system.watched_process import WatchedProcess

_ENVIRONMENT = {
    "MOZ_CRASHREPORTER_DISABLE": "1",
    "MOZ_DISABLE_AUTO_SAFE_MODE": "1",
    # Without this, Firefox ignores the preference that keeps it from fetching its remote settings.
    "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
}


class FirefoxProcess:
    def __init__(self, launch: LaunchOptions) -> None:
        """Raises LaunchError."""
        self.launch, scratch = launch, make_scratch(launch.program, Path(tempfile.gettempdir()))
        self._profile, self.downloads = scratch / "profile", scratch / "downloads"
        self.modules = self._profile / "chrome" / "aite"
        """Of all the profile, only the folder `chrome` can be read by a content process."""
        command = [
            *(launch.program, "--no-remote", "--profile", str(self._profile)),
            *("--remote-debugging-port=0", "--remote-allow-system-access"),
            *(() if launch.headed else ("--headless",)),
            "about:blank",
        ]
        try:
            shutil.copytree(SOURCE / "firefox" / "privileged", self.modules, copy_function=shutil.copyfile)
            self.modules.chmod(0o700)
            (self.modules / "agent.js").write_text(agent_script(), encoding="utf-8")
            self.downloads.mkdir()
            (self._profile / "user.js").write_text(user_js(launch), encoding="utf-8")
            self.watched = WatchedProcess(command, scratch, {**os.environ, **_ENVIRONMENT})
        except OSError as error:
            shutil.rmtree(scratch, ignore_errors=True)
            raise LaunchError(f"Firefox's profile cannot be written: {error}") from None

    def port(self) -> int | None:
        """On 127.0.0.1, once Firefox listens."""
        with contextlib.suppress(OSError, ValueError):
            return int(json.loads((self._profile / "WebDriverBiDiServer.json").read_bytes())["ws_port"])
        return None

    def stop(self) -> None:
        # Nothing in its profile is kept, and a tidy end would take seconds.
        self.watched.stop(waits=False)
