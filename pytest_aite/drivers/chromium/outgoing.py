"""Holds all that a browser sends, whichever page, frame or worker sends it.

A page's own session never sees a shared worker's requests, and lets a held request go when the page closes.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable

from mycdp import emulation, fetch, page, runtime, target

from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.network.routes import Route
from pytest_aite.drivers.chromium.connection import BROWSER, Json, Session
from pytest_aite.drivers.chromium.interception import FetchRoute
from pytest_aite.drivers.chromium.page_sessions import PageSessions
from pytest_aite.drivers.sources import source_of

_BINDING = "aiteMessageStopped"
_STOPPING_SECONDS = 2.0


async def route_all(browser: Session, handler: Callable[[Route], None]) -> None:
    def observe(session: str, method: str, params: Json) -> None:
        if (session, method) == (BROWSER, "Fetch.requestPaused"):
            handler(FetchRoute(browser, params))

    browser.connection.observers.append(observe)
    await browser.send(fetch.enable([fetch.RequestPattern("*")]))


async def stop_sending(pages: list[PageSessions], workers: list[Session]) -> None:
    """A closed tab runs on for a moment, and Chrome holds nothing back once it has begun to quit."""
    stopping = [asyncio.ensure_future(_stop_workers(workers))]
    for sessions in pages:
        for session in sessions.of_frames.values():
            session.send(emulation.set_script_execution_disabled(True))
        stopping.append(asyncio.ensure_future(_leave(sessions)))
    _, late = await asyncio.wait(stopping, timeout=_STOPPING_SECONDS)
    for task in late:
        task.cancel()


async def _leave(sessions: PageSessions) -> None:
    with contextlib.suppress(BrowserError):
        # The page has heard that its scripts are off once it answers.
        await asyncio.gather(*(session.send(page.get_frame_tree()) for session in sessions.of_frames.values()))
        await sessions.top.send(page.navigate("about:blank"))
        await sessions.top.send(page.get_frame_tree())


async def _stop_workers(workers: list[Session]) -> None:
    for session in workers:
        with contextlib.suppress(BrowserError):
            info = (await session.send(target.get_target_info()))["targetInfo"]
            await session.connection.send(target.close_target(target.TargetID(info["targetId"])))


def mute_sockets(first_page: Session, on_message: Callable[[str], None]) -> None:
    """They still connect and receive. `on_message` gets the URL of each message that is dropped."""
    connection, workers = first_page.connection, set[str]()

    def observe(session: str, method: str, event: Json) -> None:
        if method == "Target.attachedToTarget" and not event["targetInfo"]["url"].startswith("chrome"):
            is_worker = event["targetInfo"]["type"].endswith("worker")
            workers.update([event["sessionId"]] * is_worker)
            _mute(Session(connection, event["sessionId"]), is_worker=is_worker)
        # A service worker keeps its session from one start to the next.
        elif method == "Inspector.targetReloadedAfterCrash" and session in workers:
            _mute(Session(connection, session), is_worker=True)
        elif method == "Runtime.bindingCalled" and event["name"] == _BINDING:
            on_message(event["payload"])

    connection.observers.append(observe)
    _mute(first_page, is_worker=False)


def _mute(session: Session, *, is_worker: bool) -> None:
    session.send(runtime.add_binding(_BINDING))
    if is_worker:
        session.send(runtime.evaluate(source_of("muted-sockets.js"), silent=True))
    else:
        session.send(page.add_script_to_evaluate_on_new_document(source_of("muted-sockets.js"), run_immediately=True))
