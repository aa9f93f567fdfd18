"""What recording evidence adds to loading a page with 100 requests: python -m tests.benchmarks.evidence_cost

Contexts with and without it take turns in one Chrome. Without it, Chrome still reports requests, as waiting needs that.
"""

import contextlib
import statistics
import subprocess
import sys
import time
from unittest import mock
from urllib.parse import quote

from mycdp import audits, log, runtime

from conftest import keep_chrome_on_loopback
from pytest_aite.browser import console
from pytest_aite.browser.network.log import NetworkLog
from pytest_aite.drivers.chromium import network_events
from pytest_aite.language.inline import step_of
from pytest_aite.tools.inspect.commands import _browser

PAIRS = 150
PAGE = """<!doctype html><script>
const urls = [...Array(98)].map((_, n) => `/answer?n=${n}&status=${n % 20 ? 200 : 500}&body=${"x".repeat(2000)}`);
Promise.all(urls.map((url) => fetch(url).then((reply) => reply.text()))).then(() => (document.title = "done"));
</script>"""


@contextlib.contextmanager
def without_evidence():
    with (
        mock.patch.object(NetworkLog, "follow", lambda *_: None),
        mock.patch.object(console.ConsoleLog, "follow", lambda *_: False),
        mock.patch.object(audits, "enable", lambda: runtime.evaluate("0")),
        mock.patch.object(log, "enable", lambda: runtime.evaluate("0")),
        mock.patch.multiple(network_events, _BUFFER_BYTES=0, _MAX_RESPONSE_BYTES=0),
    ):
        yield


def seconds_for_load(commands, site):
    lines = [f'goto "{site}/answer?body={quote(PAGE)}"', 'wait title:"done" timeout:1m']
    step = step_of(lines, "load", 1, commands.linker, ())
    commands.sessions.open(commands.session)
    began = time.perf_counter()
    for line in step.lines:
        assert not commands.run(line).failure
    taken = time.perf_counter() - began
    commands.sessions.close()
    return taken


if __name__ == "__main__":
    keep_chrome_on_loopback()
    # In a process of its own, so that it does not share the recorder's interpreter lock.
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "fixtures.server", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            site = server.stdout.readline().split()[-1]
            with _browser(None, None) as commands:
                times = {True: [], False: []}
                for turn in range(2 * PAIRS):
                    is_on = turn % 4 in (0, 3)
                    with contextlib.nullcontext() if is_on else without_evidence():
                        times[is_on].append(seconds_for_load(commands, site))
        finally:
            server.terminate()
    on, off = (statistics.median(times[is_on]) for is_on in (True, False))
    print(f"with evidence {on * 1000:.0f} ms, without {off * 1000:.0f} ms: {on / off - 1:+.1%}")
