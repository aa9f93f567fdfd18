"""Chrome's process. This module is light, so that Chrome can start while the rest is imported."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pytest_aite.browser.app_command import app_command
from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.finding import is_named_as_shell
from pytest_aite.browser.profiles import EXTENSION_FOLDER, forget_tabs
from pytest_aite.browser.snaps import snap_of
from pytest_aite.config import AiteConfig
from pytest_aite.support.files import replace_file
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.system import posix

_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-client-side-phishing-detection",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-breakpad",
    "--metrics-recording-only",
    "--no-pings",
    # No switch stops the check for Google accounts or for updates. Chrome refuses to connect to port 9.
    "--gaia-url=http://127.0.0.9:9/",
    "--component-updater=url-source=http://127.0.0.9:9/",
)
_DRIVEN = ("--remote-debugging-pipe", "--enable-unsafe-extension-debugging", "--no-startup-window")
_UNATTENDED = (
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-search-engine-choice-screen",
    "--disable-hang-monitor",
    "--disable-prompt-on-repost",
    "--password-store=basic",
    "--use-mock-keychain",
)
_STEADY = (
    "--allow-pre-commit-input",
    "--disable-auto-reload",
    "--disable-field-trial-config",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
    "--force-color-profile=srgb",
)
_HEADLESS = (
    "--headless",
    "--disable-gpu",
    "--mute-audio",
    # These are about the window's own parts, which nobody sees, and not about pages.
    "--animation-duration-scale=0",
    "--wm-window-animations-disabled",
    # Headless Linux would otherwise claim a device that cannot hover or point finely.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
)
_DISABLED_FEATURES = (
    # Hidden pages that each new window would start.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI",
    # A spare process for each context, and a search page that no one opens.
    "SpareRendererForSitePerProcess,LensOverlay,AimEnabled,PreconnectToSearch",
    # Traffic that no page asked for.
    "AutofillServerCommunication,DialMediaRouteProvider,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
    "HttpsUpgrades,HttpsFirstModeIncognito,Translate",
    # These drop input after a navigation, and hold a page's timers back after input.
    "PaintHolding,DeferRendererTasksAfterInput",
)
_ENABLED_FEATURES = ("CDPScreenshotNewSurface",)  # A picture takes two frames instead of three.
_OURS_ALONE = ("--user-data-dir", "--remote-debugging-port", "--remote-debugging-pipe", "--disable-extensions")
_PREFERENCES = {
    # Otherwise a profile loses its session cookies whenever its last window closes.
    "session": {"restore_on_startup": 1},
    # Chrome's password dialogs block input, and are in no picture.
    "credentials_enable_service": False,
    "profile": {"password_manager_enabled": False, "password_manager_leak_detection": False},
    "browser": {"enable_spellchecking": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
}
# Chrome makes a socket below its temporary folder, and a socket's path holds about 100 bytes.
_MAX_TEMP_PATH = 40


@dataclass(frozen=True)
class BridgeSettings:
    port: int = 0
    """The loopback port to listen on. 0 takes a free one."""
    connect_timeout: float = 30.0
    """Seconds for Chrome to start and its extension to connect."""


@dataclass(frozen=True)
class ExternalOptions:
    """A browser or an app that has windows of its own. It has a command or an address."""

    folder: Path
    command: tuple[str, ...] = ()
    address: str | None = None


@dataclass(frozen=True)
class LaunchOptions:
    program: str
    arguments: tuple[str, ...] = ()
    headed: bool = False
    hosts: Hosts = field(default_factory=Hosts)
    bridge: BridgeSettings = field(default_factory=BridgeSettings)
    profile: Path | None = None
    """A persistent profile that the caller has claimed."""
    records: bool = False
    """A person has the controls, and the agent tells what they do."""
    films: bool = False
    foreign: ExternalOptions | None = None


def external_launch(config: AiteConfig, root: Path) -> LaunchOptions | None:
    """For the config's `launch` or `connect`."""
    if not config.launch and not config.connect:
        return None
    foreign = ExternalOptions(root, tuple(config.launch or ()), config.connect)
    # An address may hold a token.
    name = config.launch[0] if config.launch else urlsplit(config.connect or "").netloc.rpartition("@")[2]
    return LaunchOptions(name, foreign.command[1:], hosts=Hosts(has_app_pages=True), foreign=foreign)


def command_line(launch: LaunchOptions, profile: Path, *, is_for_person: bool = False) -> list[str]:
    if launch.foreign:
        return app_command(launch.foreign.command, launch.foreign.folder, profile)
    if launch.headed and is_named_as_shell(launch.program):
        raise LaunchError(f"{launch.program} is the headless shell, which has no window to show.")
    if launch.profile and (snap := snap_of(launch.program)) and not snap.can_reach(launch.profile):
        raise LaunchError(
            f"{launch.program} is a snap, which cannot reach the profile in {launch.profile}.",
            f'Give the profile a "dir" in {snap.folder}, or use a Chrome that is no snap.',
        )
    features = {"--disable-features": [*_DISABLED_FEATURES], "--enable-features": [*_ENABLED_FEATURES]}
    extra = []
    for argument in launch.arguments:
        name, _, value = argument.partition("=")
        if name in _OURS_ALONE:
            raise LaunchError(f"Chrome's argument {name} cannot be given: pytest-aite depends on its own choice.")
        # Chrome would keep only the last of two such lists.
        if name in features:
            features[name].append(value)
        else:
            extra.append(argument)
    return [
        launch.program,
        f"--user-data-dir={profile}",
        *([] if is_for_person else _DRIVEN),
        *(["--restore-last-session"] if launch.profile else []),
        *(f"{name}={','.join(values)}" for name, values in features.items()),
        *_QUIET,
        *_UNATTENDED,
        *_STEADY,
        *(() if launch.headed else _HEADLESS),
        # Chrome refuses to run its sandbox as root.
        *(["--no-sandbox"] if posix.is_root() else []),
        *extra,
    ]


def prepare_profile(profile: Path) -> None:
    path, kept = profile / "Default" / "Preferences", {}
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError, ValueError):
        kept = dict(json.loads(path.read_bytes()))
    ours = {name: kept.get(name, {}) | one if isinstance(one, dict) else one for name, one in _PREFERENCES.items()}
    replace_file(path, json.dumps(kept | ours).encode(), is_only_writer=True)
    forget_tabs(profile)


def _make_scratch(launch: LaunchOptions) -> Path:
    temp = tempfile.gettempdir()
    snap = snap_of(shutil.which(launch.program) or launch.program)
    parent = snap.folder if snap else Path(temp if len(temp) <= _MAX_TEMP_PATH else "/tmp")
    try:
        parent.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix="aite-", dir=parent))
    except OSError as error:
        raise LaunchError(f"Chrome's temporary folder cannot be made in {parent}: {error.strerror}") from None


def _environment(scratch: Path) -> dict[str, str]:
    # A snap's folder may be too long for a socket, and the snap has a temporary folder of its own.
    temp = {"TMPDIR": str(scratch)} if len(str(scratch.parent)) <= _MAX_TEMP_PATH else {}
    # Editors that are built on Electron set this, and it would start the app as plain Node.js.
    inherited = {name: value for name, value in os.environ.items() if name != "ELECTRON_RUN_AS_NODE"}
    return {**inherited, **temp, "BREAKPAD_DUMP_LOCATION": str(scratch)}


class ChromeProcess:
    """Chrome under a keeper, with a private scratch folder for all that must not outlast it."""

    def __init__(self, launch: LaunchOptions) -> None:
        if not posix.IS_SUPPORTED:
            raise LaunchError(posix.UNSUPPORTED)
        command_line(launch, Path())  # Refuse bad arguments before anything is made.
        self.launch = launch
        self.scratch = _make_scratch(launch)
        profile = launch.profile or self.scratch / "profile"
        if launch.profile and is_named_as_shell(launch.program):
            # It would drop the session cookies that a person has signed in for.
            profile /= "aite-shell"
        self.extension = profile / EXTENSION_FOLDER if launch.profile else self.scratch / "extension"
        try:
            profile.mkdir() if launch.foreign else prepare_profile(profile)
        except OSError as error:
            shutil.rmtree(self.scratch, ignore_errors=True)
            raise LaunchError(f"Chrome's profile cannot be written: {error}") from None
        self.pipe, theirs = socket.socketpair()
        with theirs:
            self._keeper = posix.start_apart(
                [*posix.WATCHDOG, str(self.scratch), str(theirs.fileno()), *command_line(launch, profile)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=launch.foreign.folder if launch.foreign else None,
                line=theirs,
                env=_environment(self.scratch),
            )

    def log(self) -> str:
        with contextlib.suppress(OSError):
            return (self.scratch / "chrome.log").read_text(errors="replace")
        return ""

    def last_words(self) -> str:
        return "\n".join(self.log().strip().splitlines()[-8:])

    def stop(self) -> None:
        """Returns once Chrome has gone and the scratch folder with it."""
        self.pipe.close()
        if self._keeper.returncode is None:
            self._keeper.communicate(b"q")


class NoProcess(ChromeProcess):
    """For a browser that someone else has started, and that we never end."""

    def __init__(self, launch: LaunchOptions) -> None:
        self.launch = launch

    def log(self) -> str:
        return ""

    def stop(self) -> None:
        pass
