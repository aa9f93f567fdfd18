"""Chrome, a page or the bridge goes wrong in the middle of a test."""

import asyncio
import os
import signal
import threading

import psutil
import pytest
from mycdp.page import crash as crash_command

from pytest_aite.engine.commands import dispatch
from pytest_aite.plugin.failures import CouldNotJudge
from tests.helpers.inside import chrome_of, context_of, on_loop, stop_worker


def test_no_check_passes_on_a_crashed_page_and_goto_recovers(aite):
    aite.do('goto "/shop.html"')

    async def crash():
        page = context_of(aite).page
        page.driver.session.send(crash_command())
        while not page.has_crashed:
            await asyncio.sleep(0.01)

    on_loop(aite, crash())
    for check in ('text:"Error" gone', "no-errors", 'url~:"shop"'):
        with pytest.raises(AssertionError, match="crashed: "):
            aite.do(f"verify {check}")
    aite.do('goto "/about.html"', 'verify title:"About us"')


def test_a_killed_chrome_is_connection_lost_and_the_next_test_gets_another(aite):
    aite.do('goto "/shop.html"')
    (process,) = psutil.Process(chrome_of(aite).process.watched.pid).children()
    threading.Timer(0.3, os.kill, (process.pid, signal.SIGKILL)).start()
    with pytest.raises(CouldNotJudge, match="connection-lost: "):
        aite.do('verifyNot text:"Error" timeout:30s')
    aite.close()
    aite.do('goto "/about.html"', 'verify title:"About us"')


def await_new_connection(aite, bridge, before):
    async def connected():
        while bridge.connections == before:
            await asyncio.sleep(0.01)

    on_loop(aite, connected())
    # Only the bridge leads to a page that is being left.
    aite.do('click role:link name:"Slow"', 'verify text:"Saving"', 'verify title:"About us"')


def test_the_extension_connects_again_after_its_socket_drops(aite):
    aite.do('goto "/travel.html"')
    bridge = chrome_of(aite).loader.bridge
    before = bridge.connections
    on_loop(aite, bridge._current.close())
    await_new_connection(aite, bridge, before)
    assert bridge.connections == before + 1


def test_a_stopped_worker_comes_back(aite):
    aite.do('goto "/travel.html"')
    chrome = chrome_of(aite)
    before = chrome.loader.bridge.connections
    on_loop(aite, stop_worker(chrome))
    await_new_connection(aite, chrome.loader.bridge, before)


def test_a_watch_goes_on_while_the_bridge_is_down(aite, tmp_path):
    flash = "b.hidden = false; requestAnimationFrame(() => setTimeout(() => (b.hidden = true)))"
    (tmp_path / "a.html").write_text(
        f'<b id=b hidden>Error</b><button onclick="setTimeout(() => {{{flash}}}, 1500)">Go'
    )
    aite.do('goto "file:${page}"', page=tmp_path / "a.html")
    bridge = chrome_of(aite).loader.bridge
    token, bridge.token = bridge.token, "not for now"
    try:
        on_loop(aite, bridge._current.close())
        with pytest.raises(AssertionError, match="mismatch: the condition held"):
            aite.do('click text:"Go"', 'verifyNot text:"Error" timeout:30s')
    finally:
        bridge.token = token

    async def connected():
        while not bridge.is_connected:
            await asyncio.sleep(0.01)

    on_loop(aite, connected())


def test_a_bug_of_ours_is_internal(aite, monkeypatch):
    async def broken(call):
        raise KeyError("oops")

    dispatch.load_handlers()
    monkeypatch.setitem(dispatch.HANDLERS, ("reload", None), broken)
    with pytest.raises(CouldNotJudge, match=r"(?s)internal: .*KeyError"):
        aite.do("reload")
