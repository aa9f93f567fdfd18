"""Cleanups run whatever stops the test, and their requests whatever has become of the browser."""

import contextlib
import os
import re
import signal
import threading
import time

import psutil
import pytest

from fixtures.server import Handler, serving
from pytest_aite.engine.runner import cleanups
from tests.helpers.inside import chrome_of

PAGE = """<h1>Hi</h1><button onclick="for (;;) alert('No')">Alert</button><button onclick="for (;;);">Loop</button>
<a href="/never">Away</a><button onclick="fetch('/sign-in').then(() => fetch('/trigger'))">Sign in</button>"""


class App(Handler):
    """`/trigger` calls the test back. Each DELETE is noted with its cookies."""

    def do_GET(self):
        if self.path == "/never":
            self.over.wait()
        elif self.path.startswith("/trigger"):
            self.on_trigger()
        cookie = {"Set-Cookie": "session=mia; HttpOnly; Path=/"} if self.path == "/sign-in" else {}
        self.reply(200, PAGE, cookie)

    def do_DELETE(self):
        self.deleted.append((self.path, self.headers["Cookie"]))
        self.do_GET()


pytestmark = pytest.mark.usefixtures("aite_chrome")


@pytest.fixture
def aite_chrome(each_browser):
    return each_browser


@pytest.fixture
def app(aite, tmp_path):
    app = type("OwnApp", (App,), {"deleted": [], "over": threading.Event(), "on_trigger": staticmethod(bool)})
    with serving(handler=app) as url:

        def run(steps, on_trigger=bool):
            app.on_trigger = staticmethod(on_trigger)
            script = tmp_path / "a.aite"
            script.write_text(f'test "T"\ntimeout 1s\nstart "/"\nstep "S"\n{steps}'.replace('"/', f'"{url}/'))
            aite.run(script)

        app.run = staticmethod(run)
        yield app
        app.over.set()


@pytest.fixture
def interrupt():
    """Raises the exceptions in the test's thread, one for each call, as a signal's handler does."""
    waiting = []

    def handle(*_):
        raise waiting.pop(0)

    def interrupting(*exceptions):
        waiting.extend(exceptions)
        return lambda: (signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1), time.sleep(0.1))

    before = signal.signal(signal.SIGUSR1, handle)
    yield interrupting
    signal.signal(signal.SIGUSR1, before)


SIGNED_IN = 'click text:"Sign in"\nverify request GET url~:"trigger"\n'
STUCK = 'click text:"Sign in"\nverify text:"Never" timeout:1m\n'
REMOVE = 'cleanup "Remove"\nrequest DELETE "/made"\n'
REMOVED = [("/made", "session=mia")]


@pytest.mark.parametrize("stop", [KeyboardInterrupt, pytest.fail.Exception], ids=["ctrl-c", "time limit"])
def test_cleanups_run_after_an_interrupt_and_later_steps_do_not(aite, app, interrupt, stop):
    steps = f'{STUCK}step "Later"\nrequest DELETE "/later"\ncleanup "Page"\nverify text:"Hi"\n{REMOVE}'
    with pytest.raises(stop):
        app.run(steps, interrupt(stop()))
    assert app.deleted == REMOVED
    assert [step.status for step in aite.result.steps] == ["passed", "failed", "skipped", "passed", "passed"]


def test_an_interrupt_does_not_cut_a_cleanup_short(aite, app, interrupt):
    with pytest.raises(KeyboardInterrupt):
        app.run(
            'verify text:"Hi"\ncleanup "C"\nrequest GET "/trigger"\nrequest DELETE "/made"',
            interrupt(KeyboardInterrupt()),
        )
    assert (app.deleted, aite.result.steps[-1].status) == ([("/made", None)], "passed")


def test_a_second_ctrl_c_ends_the_cleanups(aite, app, interrupt):
    with pytest.raises(KeyboardInterrupt):
        app.run(f'{STUCK}cleanup "First"\nrequest GET "/trigger"\n{REMOVE}', interrupt(*[KeyboardInterrupt()] * 2))
    assert (app.deleted, aite.result.steps[-2].warnings) == ([], ['the cleanup "First" was cut short'])


def test_a_cleanup_that_waits_leaves_time_for_a_request(aite, app, interrupt, monkeypatch):
    monkeypatch.setattr(cleanups, "GRACE_SECONDS", 3)
    with pytest.raises(KeyboardInterrupt):
        app.run(f'{STUCK}cleanup "Slow"\nwait text:"Never" timeout:1m\n{REMOVE}', interrupt(KeyboardInterrupt()))
    assert app.deleted == REMOVED
    assert 'the cleanup "Slow" did not end within the 3 s' in aite.result.warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "hangs", ['goto "/never"', 'click text:"Away"\nverify text:"Never" timeout:1m', 'request GET "/never" timeout:1m']
)
def test_a_cleanup_that_hangs_leaves_time_for_a_request(app, interrupt, hangs):
    with pytest.raises(KeyboardInterrupt):
        app.run(f'{STUCK}cleanup "Hangs"\n{hangs}\n{REMOVE}', interrupt(KeyboardInterrupt()))
    assert app.deleted == REMOVED


@pytest.mark.parametrize("trap", ["Alert", "Away", pytest.param("Loop", marks=pytest.mark.slow)])
def test_a_request_is_sent_from_a_page_that_is_stuck(app, trap):
    with pytest.raises(AssertionError):
        app.run(f'{SIGNED_IN}click text:"{trap}"\nverify text:"Never"\n{REMOVE}')
    assert app.deleted == REMOVED


@pytest.mark.parametrize("number", ["SIGKILL", pytest.param("SIGSTOP", marks=pytest.mark.slow)], ids=["dead", "hung"])
def test_a_request_is_sent_with_the_cookies_of_a_lost_browser(aite, app, number):
    aite.do('goto "/about.html"')
    # The executable may be a shell script that starts the real one.
    started = psutil.Process(chrome_of(aite).process.watched.pid).children(recursive=True)
    browser = next(one for one in started if re.search("chrom|firefox", one.exe().rpartition("/")[2]))
    try:
        with pytest.raises(Exception, match=r"(?s)^likely browser \(this machine\).*(connection-lost|timeout)"):
            app.run(
                f'click text:"Sign in"\nverify text:"Never"\n{REMOVE}',
                lambda: (time.sleep(0.3), os.kill(browser.pid, signal.Signals[number])),
            )
    finally:
        with contextlib.suppress(psutil.Error):
            browser.kill()
    assert app.deleted == REMOVED
