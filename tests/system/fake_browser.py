"""Takes its debugging pipe as Chrome does, and answers each command with its method and parameters.

It first starts a helper that would run for ten minutes, and writes both process ids to the file that PIDS names.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def descriptors():
    if sys.platform != "win32":
        return 3, 4
    import msvcrt

    import win32file

    (named,) = (word.partition("=")[2] for word in sys.argv if word.startswith("--remote-debugging-io-pipes="))
    handles = [int(number) for number in named.split(",")]
    assert [win32file.GetFileType(handle) for handle in handles] == [win32file.FILE_TYPE_PIPE] * 2
    return msvcrt.open_osfhandle(handles[0], os.O_RDONLY), msvcrt.open_osfhandle(handles[1], 0)


def serve(commands, replies):
    received = b""
    while data := commands.read1():
        *messages, received = (received + data).split(b"\0")
        for command in map(json.loads, messages):
            if command["method"] == "Browser.crash":
                os._exit(1)
            result = {"product": "HeadlessChrome/150.0.0.0", "method": command["method"], **command.get("params", {})}
            replies.write(json.dumps({"id": command["id"], "result": result}).encode() + b"\0")
            replies.flush()


apart = {"creationflags": subprocess.DETACHED_PROCESS} if sys.platform == "win32" else {}
waits = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
helper = subprocess.Popen([sys.executable, "-c", waits], stdout=subprocess.PIPE, **apart)
print("started in", Path.cwd().name, file=sys.stderr, flush=True)
pids = Path(os.environ["PIDS"])
pids.with_suffix(".partial").write_text(f"{os.getpid()} {int(helper.stdout.readline())}")
pids.with_suffix(".partial").rename(pids)
if "--remote-debugging-pipe" in sys.argv:
    reading, writing = descriptors()
    serve(os.fdopen(reading, "rb"), os.fdopen(writing, "wb"))
    # As Chrome saves its cookies.
    time.sleep(0.2)
    pids.with_name("saved").touch()
else:
    time.sleep(600)
