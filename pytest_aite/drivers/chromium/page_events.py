"""Turns Chrome's events about frames and dialogs into neutral ones."""

from __future__ import annotations

import base64
import time

from pytest_aite.browser import events
from pytest_aite.drivers.chromium.connection import Json


def page_event(method: str, params: Json, *, is_top: bool) -> events.Event | None:
    """Only the top session's load events are the page's."""
    match method:
        case "Page.frameRequestedNavigation" if params["disposition"] == "currentTab":
            return events.NavigationRequested(params["frameId"], params["url"])
        case "Page.frameStartedNavigating":
            return _started(params)
        case "Page.frameNavigated":
            return committed(params["frame"], is_restored=params.get("type") == "BackForwardCacheRestore")
        case "Page.navigatedWithinDocument":
            return events.NavigatedWithinDocument(params["frameId"], params["url"])
        case "Page.frameStoppedLoading":
            return events.FrameStoppedLoading(params["frameId"])
        case "Page.frameDetached" if params.get("reason") != "swap":
            return events.FrameDetached(params["frameId"])
        case "Page.domContentEventFired" if is_top:
            return events.DomContentLoaded()
        case "Page.loadEventFired" if is_top:
            return events.Loaded()
        case "Page.javascriptDialogOpening":
            return events.DialogOpened(params["type"], params["message"], params.get("defaultPrompt", ""))
        case "Page.javascriptDialogClosed":
            return events.DialogClosed(params["result"], params.get("userInput", ""))
        case "Page.windowOpen":
            return events.WindowOpened(params["url"])
        case "Page.downloadWillBegin":
            return events.DownloadRequested()
        case "Page.screencastFrame":
            about = params["metadata"]
            size = about["deviceWidth"], about["deviceHeight"]
            return events.ScreencastFrame(base64.b64decode(params["data"]), about.get("timestamp", time.time()), size)
    return None


def committed(frame: Json, *, is_restored: bool) -> events.NavigationCommitted:
    url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
    is_main, is_error_page = "parentId" not in frame, "unreachableUrl" in frame
    return events.NavigationCommitted(frame["id"], url, frame["loaderId"], is_main, is_error_page, is_restored)


def _started(params: Json) -> events.NavigationStarted:
    kind = params["navigationType"].lower()
    event = events.NavigationStarted(params["frameId"], params["url"], params["loaderId"])
    event.cause = (
        "reload" if kind.startswith("reload") else "history" if kind.startswith(("history", "restore")) else "other"
    )
    event.is_within_document = "samedocument" in kind
    return event
