"""Turns Chrome's network events into neutral ones. No other module reads them."""

from __future__ import annotations

import asyncio
import functools

from mycdp import network

from pytest_aite.browser import events
from pytest_aite.drivers.chromium.connection import Json, Session, body_in
from pytest_aite.drivers.chromium.net_errors import network_error, socket_error
from pytest_aite.drivers.futures import mapped
from pytest_aite.results.records import ResourceType

_TYPES = {one.value: one for one in ResourceType}
_MAX_SECURITY = 2000
# Chrome holds recent responses in the page's process, so that a failed one, or a font for a trace, can be asked for.
_BUFFER_BYTES = 15_000_000
_MAX_RESPONSE_BYTES = 5_000_000
# A request's body is only hashed, to tell a retry from another call to the same URL.
_MAX_POST_BYTES = 20_000


def enable_network(session: Session) -> None:
    session.send(network.enable(_BUFFER_BYTES, _MAX_RESPONSE_BYTES, _MAX_POST_BYTES))


def resource_type(name: str | None) -> ResourceType:
    return _TYPES.get(name or "", ResourceType.OTHER)


def network_event(session: Session, method: str, params: Json) -> events.Event | None:
    key = params.get("requestId", "")
    match method:
        case "Network.requestWillBeSent":
            return _started(key, params)
        case "Network.requestWillBeSentExtraInfo":
            return events.RequestSent(key, params["headers"])
        case "Network.responseReceivedExtraInfo":
            return events.ResponseArrived(key, params["statusCode"], params["headers"])
        case "Network.responseReceived":
            kind, is_navigation = resource_type(params.get("type")), key == params.get("loaderId")
            return events.ResponseReceived(key, _response(params["response"]), kind, is_navigation)
        case "Network.dataReceived":
            return events.DataReceived(key, params["dataLength"])
        case "Network.requestServedFromCache":
            return events.ServedFromCache(key)
        case "Network.loadingFinished":
            return events.RequestFinished(key, functools.partial(_read_body, session, key), params["timestamp"])
        case "Network.loadingFailed":
            error, kind = network_error(params["errorText"]), resource_type(params.get("type"))
            cors = params.get("corsErrorStatus", {}).get("corsError")
            return events.RequestFailed(key, error, kind, params.get("blockedReason"), cors, params["timestamp"])
        case "Network.webSocketCreated":
            return events.SocketOpened(key, params["url"])
        case "Network.webSocketHandshakeResponseReceived":
            return events.SocketAnswered(key, params["response"]["status"], params["response"]["headers"])
        case "Network.webSocketFrameError":
            return events.SocketFailed(key, *socket_error(params["errorMessage"]))
    return None


def _started(key: str, params: Json) -> events.RequestStarted:
    request, initiator = params["request"], params["initiator"]
    return events.RequestStarted(
        key,
        request["method"],
        request["url"],
        resource_type(params.get("type")),
        request["headers"],
        request.get("postData"),
        params.get("frameId", ""),
        params.get("loaderId", ""),
        redirect=_response(params["redirectResponse"]) if "redirectResponse" in params else None,
        was_redirect_sent=bool(params.get("redirectHasExtraInfo")),
        preflight_of=initiator.get("requestId", "") if initiator["type"] == "preflight" else None,
        has_user_gesture=bool(params.get("hasUserGesture")),
        timestamp=params["timestamp"],
        wall_time=params["wallTime"],
    )


def _response(given: Json) -> events.Response:
    timing, details = given.get("timing"), given.get("securityDetails")
    certificate = details and f": {details['protocol']}, {details['subjectName']} from {details['issuer']}"
    return events.Response(
        given["status"],
        given.get("headers", {}),
        given.get("statusText", ""),
        given.get("mimeType", ""),
        given.get("protocol", ""),
        given.get("remoteIPAddress", "").strip("[]") or None,
        is_from_cache=given.get("fromDiskCache", False),
        is_from_worker=given.get("fromServiceWorker", False),
        dns_seconds=max(timing["dnsEnd"] - timing["dnsStart"], 0) / 1000 if timing else 0.0,
        security=f"{given['securityState']}{certificate or ''}"[:_MAX_SECURITY],
    )


def _read_body(session: Session, key: str) -> asyncio.Future[bytes]:
    return mapped(session.send(network.get_response_body(network.RequestId(key))), body_in)
