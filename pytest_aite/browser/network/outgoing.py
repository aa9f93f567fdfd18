"""Judges all that a browser sends, whichever page, frame or worker sends it.

A page's own session never sees a shared worker's requests, and lets a held request go when the page closes.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from enum import Enum, auto

from mycdp import emulation, fetch, page, runtime, target

from pytest_aite.browser.channels.pipe import BROWSER, Json, Pipe, Session
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.extension import muted_sockets_source
from pytest_aite.browser.network import gating, mocks
from pytest_aite.browser.tab import Page

_BINDING = "aiteMessageStopped"
_STOPPING_SECONDS = 2.0


class RouteDecision(Enum):
    SEND = auto()
    ABORT = auto()
    ANSWER = auto()
    """It is not sent, and the page is told that it succeeded."""


async def judge_requests(pipe: Pipe, decide: Callable[[Json], RouteDecision]) -> None:
    """It holds for the documents and workers that start from now on."""
    browser = Session(pipe, BROWSER)

    def observe(session: str, method: str, event: Json) -> None:
        if (session, method) != (BROWSER, "Fetch.requestPaused"):
            return
        request = event["request"]
        decision = decide(event) if request["url"].startswith("http") else RouteDecision.SEND
        if decision is RouteDecision.ANSWER:
            mocks.answer([mocks.Mock("", request["method"], "", 200, "{}", 0)], browser, event)
        else:
            gating.settle(browser, event, may_pass=decision is RouteDecision.SEND)

    pipe.observers.append(observe)
    await browser.send(fetch.enable([fetch.RequestPattern("*")]))


async def stop_senders(context: Context) -> None:
    """For the end: a closed tab runs on for a moment, and Chrome holds nothing back once it has begun to quit."""
    stopping = [asyncio.ensure_future(_stop_workers(context))]
    for tab in context.open_pages:
        for session in tab.page_sessions.values():
            session.send(emulation.set_script_execution_disabled(True))
        stopping.append(asyncio.ensure_future(_leave(tab)))
    _, late = await asyncio.wait(stopping, timeout=_STOPPING_SECONDS)
    for task in late:
        task.cancel()


async def _leave(tab: Page) -> None:
    with contextlib.suppress(BrowserError):
        # The page has heard that its scripts are off once it answers.
        await asyncio.gather(*(session.send(page.get_frame_tree()) for session in tab.page_sessions.values()))
        await tab.session.send(page.navigate("about:blank"))
        await tab.session.send(page.get_frame_tree())


async def _stop_workers(context: Context) -> None:
    for session in list(context.around.shared_workers.values()):
        with contextlib.suppress(BrowserError):
            info = (await session.send(target.get_target_info()))["targetInfo"]
            await context.pipe.send(target.close_target(target.TargetID(info["targetId"])))


def mute_sockets(first_page: Session, on_message: Callable[[str], None]) -> None:
    """They still connect and receive. `on_message` gets the URL of each message that is dropped."""
    pipe, workers = first_page.pipe, set[str]()

    def observe(session: str, method: str, event: Json) -> None:
        if method == "Target.attachedToTarget" and not event["targetInfo"]["url"].startswith("chrome"):
            is_worker = event["targetInfo"]["type"].endswith("worker")
            workers.update([event["sessionId"]] * is_worker)
            _mute(Session(pipe, event["sessionId"]), is_worker=is_worker)
        # A service worker keeps its session from one start to the next.
        elif method == "Inspector.targetReloadedAfterCrash" and session in workers:
            _mute(Session(pipe, session), is_worker=True)
        elif method == "Runtime.bindingCalled" and event["name"] == _BINDING:
            on_message(event["payload"])

    pipe.observers.append(observe)
    _mute(first_page, is_worker=False)


def _mute(session: Session, *, is_worker: bool) -> None:
    session.send(runtime.add_binding(_BINDING))
    if is_worker:
        session.send(runtime.evaluate(muted_sockets_source(), silent=True))
    else:
        session.send(page.add_script_to_evaluate_on_new_document(muted_sockets_source(), run_immediately=True))
