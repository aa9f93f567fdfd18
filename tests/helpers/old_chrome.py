"""Runs a real Chrome behind a pipe that makes it answer as 145 does. Arguments: the real one's command line.

That version has no `enableInIncognito`, and Chrome ignores a parameter that it does not know.
"""

import os
import re
import socket
import sys
import threading


def relay(source, target, pattern, replacement):
    pending = b""
    while data := os.read(source, 1 << 16):
        *messages, pending = (pending + data).split(b"\0")
        with open(target, "wb", closefd=False) as out:
            out.writelines(re.sub(pattern, replacement, message) + b"\0" for message in messages)
    os._exit(0)


if __name__ == "__main__":
    ours, theirs = socket.socketpair()
    wiring = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), number) for number in (3, 4)]
    os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=wiring)
    theirs.close()
    commands = (3, ours.fileno(), rb'"enableInIncognito"', b'"unknown"')
    threading.Thread(target=relay, args=commands, daemon=True).start()
    relay(ours.fileno(), 4, rb'"product":"Chrome/\d+', b'"product":"Chrome/145')
