"""Judges all that a browser sends, whichever page, frame or worker sends it.

A page's own session never sees a shared worker's requests, and lets a held request go when the page closes.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto

from mycdp import fetch, page, runtime

from pytest_aite.browser.channels.pipe import BROWSER, Json, Pipe, Session
from pytest_aite.browser.extension import muted_sockets_source
from pytest_aite.browser.network import gating, mocks

_BINDING = "aiteMessageStopped"


class Decision(Enum):
    SEND = auto()
    ABORT = auto()
    ANSWER = auto()
    """It is not sent, and the page is told that it succeeded."""


async def judge_requests(pipe: Pipe, decide: Callable[[Json], Decision]) -> None:
    """It holds for the documents and workers that start from now on."""
    browser = Session(pipe, BROWSER)

    def observe(session: str, method: str, event: Json) -> None:
        if (session, method) != (BROWSER, "Fetch.requestPaused"):
            return
        request = event["request"]
        decision = decide(event) if request["url"].startswith("http") else Decision.SEND
        if decision is Decision.ANSWER:
            mocks.answer([mocks.Mock("", request["method"], "", 200, "{}", 0)], browser, event)
        else:
            gating.settle(browser, event, may_pass=decision is Decision.SEND)

    pipe.observers.append(observe)
    await browser.send(fetch.enable([fetch.RequestPattern("*")]))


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
