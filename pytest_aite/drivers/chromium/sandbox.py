"""Tells from Chrome's log that the system blocks its sandbox, and what to do about it."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

APPARMOR_SETTING = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_REFUSAL = re.compile(
    "(No usable sandbox|Failed to move to new namespace|The SUID sandbox helper binary|Running as root without)[^.!\n]*"
)


def sandbox_refusal(log: str) -> str | None:
    """Chrome's own words. A stack trace may follow them, so they need not be among the log's last lines."""
    found = _REFUSAL.search(log)
    return found[0] if found else None


def sandbox_fix(refusal: str, *, is_app: bool) -> str:
    switch_off = 'add --no-sandbox to the config\'s "launch"' if is_app else "set AITE_CHROME_ARGS=--no-sandbox"
    if refusal.startswith("Running as root"):
        fix = "Run the tests as a user other than root."
    elif _is_restricted_by_apparmor():
        fix = (
            "AppArmor restricts user namespaces here, as it does on Ubuntu 24.04. Give the program an AppArmor profile "
            "that allows `userns`, or run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
        )
    else:
        fix = (
            "It needs user namespaces. Start a container with a seccomp profile that allows them. "
            "On Debian outside a container, install the package chromium-sandbox."
        )
    return f"{fix} If you trust every page that the tests open, you can {switch_off} instead."


def _is_restricted_by_apparmor() -> bool:
    with contextlib.suppress(OSError):
        return APPARMOR_SETTING.read_bytes().strip() == b"1"
    return False
