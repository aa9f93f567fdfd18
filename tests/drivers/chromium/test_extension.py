import asyncio
import json
import re
import shutil

import pytest
from mycdp import runtime, target

from pytest_aite.drivers.chromium.connection import Session
from pytest_aite.drivers.chromium.extension import SOURCE, install_extension
from pytest_aite.support.hosts import Hosts
from tests.helpers.inside import chrome_of, context_of, on_loop
from tests.helpers.systems import windows_lacks


def test_it_asks_for_no_more_than_it_may(tmp_path):
    install_extension(tmp_path / "copy", Hosts().including(["shop.test"]), 1, "token", tmp_path)
    manifest = json.loads((tmp_path / "copy" / "manifest.json").read_text())
    hosts = {"*://127.0.0.1/*", "*://[::1]/*", "*://*.localhost/*", "*://shop.test/*"}
    assert manifest["manifest_version"] == 3
    assert set(manifest["permissions"]) <= {"tabs", "scripting", "alarms", "storage"}
    assert set(manifest["host_permissions"]) == set(manifest["content_scripts"][0]["matches"]) == hosts
    doors = {"externally_connectable", "web_accessible_resources", "optional_permissions", "content_security_policy"}
    assert not doors & set(manifest)
    assert json.loads((tmp_path / "copy" / "bridge.json").read_bytes()) == {"port": 1, "token": "token"}


@windows_lacks("file modes")
def test_the_token_is_private(tmp_path):
    install_extension(tmp_path / "copy", Hosts(), 1, "token", tmp_path)
    assert (tmp_path / "copy" / "bridge.json").stat().st_mode & 0o077 == 0


def test_it_evaluates_nothing_and_loads_nothing_from_afar():
    listed = json.loads((SOURCE / "manifest.json").read_text())["content_scripts"][0]["js"]
    assert sorted(listed) == sorted(
        f"{part}/{path.name}" for part in ("agent", "audit") for path in (SOURCE / part).iterdir()
    )
    for path in SOURCE.rglob("*.js"):
        # A namespace is written as an address, but is never fetched.
        code = path.read_text("utf-8").replace('createElementNS("http://www.w3.org/1999/xhtml"', "")
        assert not re.search(r"\beval\(|\bFunction\(|import\(|importScripts|https?://|innerHTML", code), path


def test_what_a_page_posts_is_not_heard(aite):
    aite.do('goto "/choices.html"')
    forged = """(() => {
      const request = {type: "request", id: 1, method: "letAllInputThrough", params: true};
      const event = {type: "event", name: "landed", data: {}};
      for (const message of [request, JSON.stringify(request), event]) postMessage(message, "*");
      return [typeof aite, typeof chrome?.runtime, typeof tellRunner];
    })()"""
    heard = []
    context_of(aite).test.agent_listeners.append(heard.append)

    async def post_then_press():
        page = context_of(aite).page
        reply = await page.driver.session.send(runtime.evaluate(forged, return_by_value=True))
        await page.frames.main.agent.next_turn()
        await page.mouse.move((5, 5))
        await asyncio.gather(page.mouse.down(), page.mouse.up())
        await page.frames.main.agent.next_turn()
        return reply["result"]["value"]

    assert on_loop(aite, post_then_press()) == ["undefined"] * 3
    assert [event.name for event in heard] == ["refused"]


def test_a_page_cannot_reach_the_bridge_or_the_token(aite):
    aite.do('goto "/about.html"')
    chrome = chrome_of(aite)
    port = chrome.loader.bridge._current.local_address[1]
    attempts = f"""Promise.all([
      new Promise((settle) => Object.assign(new WebSocket("ws://127.0.0.1:{port}/"), {{
        onopen: () => settle("open"),
        onerror: () => settle("refused"),
      }})),
      fetch("{chrome.loader.origin}/bridge.json").then(() => "read", () => "refused"),
    ])"""

    async def attempt():
        return await context_of(aite).page.driver.session.send(
            runtime.evaluate(attempts, await_promise=True, return_by_value=True)
        )

    assert on_loop(aite, attempt())["result"]["value"] == ["refused", "refused"]


def test_the_badge_follows_the_connection_and_an_alarm_stands_by(aite):
    aite.do('goto "/about.html"')
    chrome = chrome_of(aite)

    async def watch():
        targets = (await chrome.connection.send(target.get_targets(target.TargetFilter([{}]))))["targetInfos"]
        (worker,) = [one["targetId"] for one in targets if one["url"].startswith(f"{chrome.loader.origin}/worker")]
        attached = await chrome.connection.send(target.attach_to_target(target.TargetID(worker), flatten=True))
        session = Session(chrome.connection, attached["sessionId"])

        async def read(expression):
            reply = await session.send(runtime.evaluate(expression, await_promise=True, return_by_value=True))
            return reply["result"]["value"]

        async def await_badge(text):
            while await read("chrome.action.getBadgeText({})") != text:
                await asyncio.sleep(0.02)
            return await read("chrome.action.getTitle({})")

        token, chrome.loader.bridge.token = chrome.loader.bridge.token, "not for now"
        await chrome.loader.bridge._current.close()
        titles = [await await_badge("off")]
        chrome.loader.bridge.token = token
        titles.append(await await_badge("on"))
        assert await read("chrome.alarms.onAlarm.hasListener(connect)")
        timing = await read("chrome.alarms.getAll().then((alarms) => [alarms.length, PING_MS, LAST_RETRY_MS])")
        await chrome.connection.send(target.detach_from_target(target.SessionID(session.id)))
        return titles, timing

    titles, (alarms, ping_ms, longest_retry_ms) = on_loop(aite, watch())
    assert titles == ["pytest-aite: disconnected", "pytest-aite: connected"]
    assert (alarms, ping_ms) == (1, 15_000)
    assert longest_retry_ms <= 10_000


def test_a_request_that_comes_by_both_ways_is_served_once(aite):
    aite.do('goto "/about.html"')
    bridge, heard = chrome_of(aite).loader.bridge, []

    async def ask_both_ways():
        agent = context_of(aite).page.frames.main.agent
        receive = agent.calls.receive
        agent.calls.receive = lambda answer: (heard.append(answer.id), receive(answer))
        answers = [agent.next_turn() for _ in range(3)]
        requests = agent.calls.unanswered()
        for request in [*reversed(requests), *requests]:
            bridge.send({"type": "request", **request})
        await asyncio.gather(*answers)
        # This one has the bridge alone, and so comes after the repeats.
        last = asyncio.get_running_loop().create_future()
        bridge.send({"type": "request", **agent.calls.request("nextTurn", None, last)})
        await last

    on_loop(aite, ask_both_ways())
    assert len(heard) == len(set(heard)) >= 4


@pytest.mark.slow
def test_a_profile_does_not_keep_the_worker_of_an_earlier_release(project):
    shutil.copytree(SOURCE, project.folder / "earlier")
    worker = project.folder / "earlier" / "worker.js"
    worker.write_text(re.sub(r"PROTOCOL = \d+", "PROTOCOL = 0", worker.read_text()))
    project.write(
        "earlier_release.py",
        """
        import pathlib
        from pytest_aite.drivers.chromium import bridge, extension
        extension.SOURCE, bridge.PROTOCOL = pathlib.Path("earlier"), 0
        """,
    )
    project.write("aite.config.json", '{"profiles": {"me": {"dir": "me"}}}')
    project.write("a.aite", 'test "T"\nneeds session me\nstep "S"\ngoto "/about.html"\nverify title:"About us"')
    assert [project.pytest("-p", "earlier_release").code, project.pytest().code] == [0, 0]
