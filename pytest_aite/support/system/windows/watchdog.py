"""Starts a browser in a Job Object and clears up after it, however the runner ends.

It is run as a program with a console of its own, so that Ctrl-C does not reach it. Arguments: the scratch folder, the
number of the runner's socket or -1, then the browser's command line. Chrome takes only pipes, and the runner's event
loop only sockets, so this process copies from each to the other.
"""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import contextlib
import msvcrt
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.support.system.windows.files import remove_folder
from pytest_aite.support.system.windows.processes import ENDED_FILE, ProcessGroup, line_from_parent

_QUIT_SECONDS = 4.0
_POLL_SECONDS = 0.05
_CHUNK_BYTES = 1 << 20


def keep(scratch: Path, line: socket.socket | None, command: list[str]) -> None:
    browser = None
    try:
        browser = _spawn(scratch, line, command)
        threading.Thread(target=_note_end, args=(browser, scratch), daemon=True).start()
        # The runner writes a byte when it is done. If it dies, the read ends too, and only a pipe tells the browser.
        order = os.read(0, 1)
        if browser and (order == b"q" or (not order and line)):
            with contextlib.suppress(subprocess.TimeoutExpired):
                browser.leader.wait(_QUIT_SECONDS)
    finally:
        if browser:
            browser.kill()
        remove_folder(scratch)


def _note_end(browser: ProcessGroup | None, scratch: Path) -> None:
    # Firefox's first process may end as soon as it has started the real one.
    while browser and not browser.is_empty():
        time.sleep(_POLL_SECONDS)
    with contextlib.suppress(OSError):
        (scratch / ENDED_FILE).touch()


def _spawn(scratch: Path, line: socket.socket | None, command: list[str]) -> ProcessGroup | None:
    piping = _pipes_to(line) if line else contextlib.nullcontext(list[int]())
    with piping as handles, (scratch / "browser.log").open("ab") as log:
        if "--remote-debugging-pipe" in command:
            command = [*command, f"--remote-debugging-io-pipes={','.join(map(str, handles))}"]
        try:
            return ProcessGroup(command, handles=handles, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            log.write(f"{error}\n".encode(errors="replace"))
            return None


@contextlib.contextmanager
def _pipes_to(line: socket.socket) -> Iterator[list[int]]:
    """The handle that the browser reads, and the one that it writes."""
    (its_input, to_browser), (from_browser, its_output) = os.pipe(), os.pipe()
    threading.Thread(target=_copy_commands, args=(line, to_browser), daemon=True).start()
    threading.Thread(target=_copy_replies, args=(from_browser, line), daemon=True).start()
    try:
        yield [msvcrt.get_osfhandle(its_input), msvcrt.get_osfhandle(its_output)]
    finally:
        # Only the browser may hold these, so that its end shows as the pipe's end.
        os.close(its_input)
        os.close(its_output)


def _copy_commands(line: socket.socket, descriptor: int) -> None:
    with contextlib.suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
        while data := line.recv(_CHUNK_BYTES):
            pipe.write(data)
            pipe.flush()


def _copy_replies(descriptor: int, line: socket.socket) -> None:
    # The pipe is emptied even when the runner has gone, or the browser could hang in a write as it quits.
    while data := os.read(descriptor, _CHUNK_BYTES):
        with contextlib.suppress(OSError):
            line.sendall(data)
    with contextlib.suppress(OSError):
        line.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    number = int(sys.argv[2])
    keep(Path(sys.argv[1]), line_from_parent(number) if number >= 0 else None, sys.argv[3:])
