"""What lets one test run on Linux, macOS and Windows, and the reasons for which one is skipped on Windows."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.support.system.host import IS_WINDOWS, quote_argument

IS_WINE = IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
_PATIENCE = 120


def windows_lacks(what):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


def wine_lacks(what):
    return pytest.mark.skipif(IS_WINE, reason=f"Wine has no {what}")


def _has_chrome():
    with contextlib.suppress(LaunchError):
        return bool(find_chrome(None, None))
    return False


only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="it is about Windows")
# Anywhere else a missing browser or git is a failure.
LACKS_BROWSER, LACKS_GIT = IS_WINE and not _has_chrome(), IS_WINE and not shutil.which("git")
NO_BROWSER, NO_GIT = "Wine has no browser", "Wine has no git"
needs_browser = pytest.mark.skipif(LACKS_BROWSER, reason=NO_BROWSER)


def shell_line(*words):
    return " ".join(quote_argument(str(word)) for word in words)


def write_program(path, source=""):
    """An executable that runs this Python. On Windows its name gets an ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    script = path.with_name(f"{path.name}-source.py")
    script.write_text(source, encoding="utf-8")
    if IS_WINDOWS:
        path = path.with_name(f"{path.name}.cmd")
        path.write_text(f"@{shell_line(sys.executable, script)} %*\n")
    else:
        path.write_text(f'#!/bin/sh\nexec {shell_line(sys.executable, script)} "$@"\n')
        path.chmod(0o755)
    return path


def wait_until(condition):
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


_PRESS_CTRL_C = """
import ctypes, sys
console = ctypes.windll.kernel32
console.FreeConsole()
assert console.AttachConsole(int(sys.argv[1]))
console.SetConsoleCtrlHandler(None, True)
assert console.GenerateConsoleCtrlEvent(0, 0)
"""
IN_OWN_TERMINAL = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {"start_new_session": True}
"""Popen's options for a process that `press_ctrl_c` is for."""


def press_ctrl_c(process):
    """As a terminal does, to all of its processes."""
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)
