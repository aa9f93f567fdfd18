"""Chrome's command line and preferences."""

from __future__ import annotations

import contextlib
import json
import shutil
from pathlib import Path

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.app_command import app_command
from pytest_aite.drivers.chromium.finding import is_named_as_shell
from pytest_aite.drivers.snaps import snap_of
from pytest_aite.support.access import ProxyRoute, encoded_authorities
from pytest_aite.support.files import replace_file
from pytest_aite.support.system import native
from pytest_aite.support.system.host import IS_WINDOWS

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
)
_MOUSE = "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
"""Headless Linux would claim that it cannot hover. A full-page screenshot would put this in place of emulated touch."""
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
    # A new frame host for each document, which no page can tell.
    "RenderDocument",
    # On macOS, a copy of the whole app, which a killed Chrome leaves behind.
    "MacAppCodeSignClone",
)
_ENABLED_FEATURES = ("CDPScreenshotNewSurface",)  # A screenshot takes two frames instead of three.
_OURS_ALONE = (
    "--user-data-dir",
    "--remote-debugging-port",
    "--remote-debugging-pipe",
    "--remote-debugging-io-pipes",
    "--disable-extensions",
)
_PREFERENCES = {
    # Otherwise a profile loses its session cookies whenever its last window closes.
    "session": {"restore_on_startup": 1},
    # Chrome's password dialogs block input, and are in no screenshot.
    "credentials_enable_service": False,
    "profile": {"password_manager_enabled": False, "password_manager_leak_detection": False},
    "browser": {"enable_spellchecking": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
}


def command_line(launch: LaunchOptions, profile: Path, *, is_for_person: bool = False) -> list[str]:
    if launch.external:
        return app_command(launch.external.command, launch.external.folder, profile)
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
        *([] if launch.headed or launch.has_touch else [_MOUSE]),
        # Chrome refuses to run its sandbox as root.
        *(["--no-sandbox"] if native.is_root() else []),
        # Without these, Edge or an administrator's Chrome starts itself again, and loses the pipes.
        *(["--edge-skip-compat-layer-relaunch", "--do-not-de-elevate"] if IS_WINDOWS else []),
        *(["--ignore-certificate-errors"] if launch.ignores_https_errors else []),
        *(
            map("{}={}".format, ("--proxy-server", "--proxy-bypass-list"), proxy_settings(launch.proxy))
            if launch.proxy
            else ()
        ),
        *extra,
    ]


def proxy_settings(proxy: ProxyRoute) -> tuple[str, str]:
    """The server, and the hosts that go past it. Chrome lets loopback past unless it is told not to."""
    return proxy.server, ";".join([*["<-loopback>"] * proxy.takes_loopback, *proxy.bypass])


def prepare_profile(profile: Path, ca_file: Path | None = None) -> None:
    path, kept = profile / "Default" / "Preferences", {}
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError, ValueError):
        kept = dict(json.loads(path.read_bytes()))
    ours = {name: kept.get(name, {}) | one if isinstance(one, dict) else one for name, one in _PREFERENCES.items()}
    authorities = encoded_authorities(ca_file)
    ours["certificates"] = kept.get("certificates", {}) | {"ca_certificates": authorities}
    replace_file(path, json.dumps(kept | ours).encode(), is_only_writer=True)
    forget_tabs(profile)


def forget_tabs(folder: Path) -> None:
    """Chrome keeps session cookies only when it restores the last session, which would also reopen its tabs."""
    shutil.rmtree(folder / "Default" / "Sessions", ignore_errors=True)
