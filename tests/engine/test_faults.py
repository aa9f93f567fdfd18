"""Chrome, a page or the bridge goes wrong in the middle of a test."""

import asyncio
import os
import signal
import threading

import psutil
import pytest
from mycdp import page, target

from pytest_aite.engine import handlers
from pytest_aite.plugin.failures import CouldNotJudge
from tests.support.inside import chrome_of, context_of, on_loop


def test_no_check_passes_on_a_crashed_page_and_goto_recovers(aite):
    aite.do('goto "/shop.html"')

    async def crash():
        tab = context_of(aite).tab
        tab.session.send(page.crash())
        while not tab.has_crashed:
            await asyncio.sleep(0.01)

    on_loop(aite, crash())
    for check in ('text:"Error" gone', "no-errors", 'url~:"shop"'):
        with pytest.raises(AssertionError, match="crashed: "):
            aite.do(f"verify {check}")
    aite.do('goto "/about.html"', 'verify title:"About us"')


def test_a_killed_chrome_is_connection_lost_and_the_next_test_gets_another(aite):
    aite.do('goto "/shop.html"')
    (process,) = psutil.Process(chrome_of(aite).process._keeper.pid).children()
    threading.Timer(0.3, os.kill, (process.pid, signal.SIGKILL)).start()
    with pytest.raises(CouldNotJudge, match="connection-lost: "):
        aite.do('verifyNot text:"Error" timeout:30s')
    aite.close()
    aite.do('goto "/about.html"', 'verify title:"About us"')


def test_the_extension_connects_again_after_its_socket_drops(aite):
    aite.do('goto "/shop.html"')
    bridge = chrome_of(aite).bridge
    before = bridge.connections
    on_loop(aite, bridge._current.close())
    aite.do('click role:button name:"Save draft" timeout:10s', 'verify testid:log text:"log: draft"')
    assert bridge.connections == before + 1


def test_a_stopped_worker_comes_back(aite):
    aite.do('goto "/shop.html"')
    chrome = chrome_of(aite)
    before = chrome.bridge.connections

    async def stop_worker():
        targets = (await chrome.pipe.send(target.get_targets(target.TargetFilter([{}]))))["targetInfos"]
        (worker,) = [one for one in targets if one["url"] == f"{chrome.extension_origin}/worker.js"]
        await chrome.pipe.send(target.close_target(target.TargetID(worker["targetId"])))
        while chrome.bridge.exchange.is_connected and chrome.bridge.connections == before:
            await asyncio.sleep(0.01)

    on_loop(aite, stop_worker())
    aite.do('click role:button name:"Save draft" timeout:10s', 'verify testid:log text:"log: draft"')


def test_a_watch_with_a_gap_does_not_pass(aite):
    aite.do('goto "/shop.html"')
    bridge = chrome_of(aite).bridge

    async def drop_soon():
        asyncio.get_running_loop().call_later(1, bridge._current.transport.abort)

    on_loop(aite, drop_soon())
    with pytest.raises(CouldNotJudge, match="connection-lost: "):
        aite.do('verifyNot text:"Error" timeout:3s')


def test_a_bug_of_ours_is_internal(aite, monkeypatch):
    async def broken(call):
        raise KeyError("oops")

    monkeypatch.setitem(handlers.HANDLERS, "reload", broken)
    with pytest.raises(CouldNotJudge, match=r"(?s)internal: .*KeyError"):
        aite.do("reload")
