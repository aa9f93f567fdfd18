"""Starts an app's server, says when it answers, and ends it with all its children however the run ends.

It is run as a program in a session of its own. Its one argument is a private folder. It reads its orders from
standard input, writes `state` and `log` there, and ends once `stop` is there or the run's process is gone.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from pytest_aite.support.system import native
from pytest_aite.support.system.host import find_program

_POLL_SECONDS = 0.05
_QUIT_SECONDS = 3.0
_NOT_READY = (502, 503, 504)
_MARK = "AITE_SERVER"
"""In the environment of all that the server starts, even of what leaves its process group."""


class Keeper:
    def __init__(self, folder: Path, orders: dict[str, Any]) -> None:
        self._folder, self._orders, self._url = folder, orders, urlsplit(orders["url"])
        host = self._url.hostname or ""
        self._address = (
            "localhost" if host.endswith(".localhost") else host,
            self._url.port or socket.getservbyname(self._url.scheme),
        )
        self._owner = psutil.Process(orders["owner"])
        self._server: native.ProcessGroup | None = None

    def run(self) -> None:
        try:
            self._say(trouble := self._start())
            while self._is_wanted():
                if not trouble and (trouble := self._exit()):
                    self._say(trouble)
                time.sleep(_POLL_SECONDS)
        finally:
            self._end()

    def _start(self) -> str:
        """Gives the trouble, if there is any."""
        orders = self._orders
        if self._is_listening():
            if not orders["reuse"]:
                return 'is already answering, and may be old code: end it, or set "reuse": true'
        else:
            try:
                with (self._folder / "log").open("ab") as log:
                    self._server = native.ProcessGroup(
                        self._command(),
                        shell=isinstance(orders["command"], str),
                        cwd=orders["cwd"],
                        env=orders["env"] | {_MARK: str(self._folder)},
                        stdin=subprocess.PIPE,  # Some development servers quit at the end of their input.
                        stdout=log,
                        stderr=log,
                    )
            except OSError as error:
                return f"cannot be started: {error}"
        deadline = time.monotonic() + orders["timeout"]
        while self._is_wanted() and not self._exit():
            if not (lack := self._lack(deadline)):
                break
            if time.monotonic() > deadline:
                return f"did not answer within {orders['timeout']:g}s: {lack}"
            time.sleep(_POLL_SECONDS)
        return self._exit()

    def _command(self) -> str | list[str]:
        """Windows would look for the program neither in the server's folder nor on its PATH."""
        command: str | list[str] = self._orders["command"]
        if isinstance(command, str):
            return command
        program = find_program(command[0], Path(self._orders["cwd"]), self._orders["env"].get("PATH"))
        return [program or command[0], *command[1:]]

    def _is_listening(self) -> bool:
        with contextlib.suppress(OSError), socket.create_connection(self._address, 2):
            return True
        return False

    def _lack(self, deadline: float) -> str:
        """What is missing for an answer. This is no check of the app, so an error page or any certificate will do."""
        seconds, url = min(max(deadline - time.monotonic(), 0.5), 10), self._url
        if url.scheme == "https":
            trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
            line: http.client.HTTPConnection = http.client.HTTPSConnection(
                *self._address, timeout=seconds, context=trusting
            )
        else:
            line = http.client.HTTPConnection(*self._address, timeout=seconds)
        try:
            with contextlib.closing(line):
                line.request("GET", self._orders["target"], headers={"Host": url.netloc.rpartition("@")[2]})
                status = line.getresponse().status
        except (OSError, http.client.HTTPException) as error:
            return getattr(error, "strerror", None) or str(error)
        return f"it says {status}" if status in _NOT_READY else ""

    def _exit(self) -> str:
        code = self._server and self._server.leader.poll()
        return "" if code is None else f"has exited with status {code}"

    def _is_wanted(self) -> bool:
        return self._folder.exists() and not (self._folder / "stop").exists() and _is_alive(self._owner)

    def _say(self, trouble: str) -> None:
        (self._folder / "next").write_text(trouble, encoding="utf-8")
        native.retry_while_open(lambda: (self._folder / "next").replace(self._folder / "state"))

    def _end(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        if sys.platform != "win32":
            self._end_each()
        elif self._server:
            # Nothing can leave a Job Object, and a process with no window cannot be asked to quit.
            self._server.kill()

    def _end_each(self) -> None:
        known: set[psutil.Process] = set()
        # Twice by force, since one may start another meanwhile.
        for end in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
            known = set(filter(_is_alive, known | self._processes()))
            for process in known:
                with contextlib.suppress(psutil.Error):
                    end(process)
            deadline = time.monotonic() + _QUIT_SECONDS
            while any(map(_is_alive, known)) and time.monotonic() < deadline:
                time.sleep(0.01)

    def _processes(self) -> set[psutil.Process]:
        if sys.platform == "win32" or not self._server:
            return set()
        found = set(psutil.Process().children(recursive=True))
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                is_in_session = os.getsid(process.pid) == self._server.leader.pid
                if is_in_session or process.environ().get(_MARK) == str(self._folder):
                    found.add(process)
        return found


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        Keeper(Path(sys.argv[1]), json.load(sys.stdin)).run()
    finally:
        native.remove_folder(Path(sys.argv[1]))
