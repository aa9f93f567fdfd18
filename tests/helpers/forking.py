"""Runs pytest or `aite` in a process of its own, forked from one that has done the imports.

Those take longer than most tests do. AITE_TEST_COLD=1 starts a new interpreter each time instead.
"""

import functools
import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path

from pytest_aite.support.system.host import IS_WINDOWS

if not IS_WINDOWS:
    _FORKS = multiprocessing.get_context("forkserver")
    _FORKS.set_forkserver_preload(["tests.helpers.preloaded"])
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR")
_OWN_PYTEST = [sys.executable, "-P", "-m", "pytest"]
"""As `aite` starts it."""
_MAX_DESCRIPTOR = 1024


def can_fork(command, env):
    changed = {name for name, _ in env.items() ^ os.environ.items()} - {"PYTHONPATH"}
    if IS_WINDOWS or "AITE_TEST_COLD" in env or any(name.startswith(_READ_AT_START) for name in changed):
        return False
    return command[0] == sys.executable and (command[1] == "-c" or command[1:3] == ["-m", "pytest"])


def run_forked(command, folder, env, typed, timeout):
    """The exit status, and all that was printed."""
    with tempfile.TemporaryDirectory() as streams:
        Path(streams, "in").write_text(typed, encoding="utf-8")
        process = _FORKS.Process(target=_be_python, args=(command, folder, env, streams))
        process.start()
        try:
            process.join(timeout)
            if process.exitcode is None:
                raise subprocess.TimeoutExpired(command, timeout)
        finally:
            process.kill()
            process.join()
        return process.exitcode, Path(streams, "out").read_text(encoding="utf-8")


def _be_python(command, folder, env, streams):
    from tests.helpers.preloaded import PATH

    os.dup2(os.open(f"{streams}/in", os.O_RDONLY), 0)
    os.dup2(os.open(f"{streams}/out", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    os.dup2(1, 2)
    os.chdir(folder)
    # A user's project may have modules of these names.
    for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
        del sys.modules[name]
    path = [*filter(None, env.get("PYTHONPATH", "").split(os.pathsep)), *PATH]
    if command[1] == "-c":
        subprocess.Popen.__init__ = _forking_pytest(subprocess.Popen.__init__, path)
    _interpret(command[1:], env, [str(folder), *path])


def _interpret(arguments, env, path):
    sys.stdin = sys.__stdin__ = os.fdopen(0, encoding="utf-8", closefd=False)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:] = path
    kind, program, *rest = arguments
    sys.argv = [kind, *rest]
    if kind == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})


def _forking_pytest(start, path):
    """Popen still makes the process, with its streams and its folder. Only the exec is saved."""

    def start_or_fork(self, command, *arguments, **options):
        if list(command)[:4] == _OWN_PYTEST and threading.active_count() == 1:
            sys.stdout.flush()
            sys.stderr.flush()
            env = dict(options.get("env") or os.environ)
            options["preexec_fn"] = functools.partial(_be_own_pytest, command[2:], env, path)
        start(self, command, *arguments, **options)

    return start_or_fork


def _be_own_pytest(arguments, env, path):
    # Frozen, so that none of the parent's files is collected, which would close a descriptor of ours.
    gc.freeze()
    gc.enable()
    os.closerange(3, _MAX_DESCRIPTOR)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    status = 1
    try:
        _interpret(arguments, env, path)
    except SystemExit as end:
        status = int(end.code)
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
