"""Tells what may have caused a failure from noise, by time and by relation."""

from __future__ import annotations

from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.results.records import API_TYPES, ConsoleMessage, MessageType, RequestRecord, ResourceType
from pytest_aite.support import url_purposes
from pytest_aite.support.url_purposes import is_telemetry, shares_a_word
from pytest_aite.support.urls import host_in, is_same_site, url_holds

OLD = "the app was seen to work after it"
LEFT = "it is of a page that was left"
TELEMETRY = "it is telemetry"
MOCKED = "a mock in the script answered it"
_CONTENT_KINDS = (
    *API_TYPES,
    ResourceType.DOCUMENT,
    ResourceType.SCRIPT,
    ResourceType.STYLESHEET,
    ResourceType.WEBSOCKET,
    ResourceType.EVENT_SOURCE,
    ResourceType.RUNNER,
)
_KIND_NAMES = {
    ResourceType.BEACON: "a beacon",
    ResourceType.IMAGE: "an image",
    ResourceType.FONT: "a font",
    ResourceType.MEDIA: "sound or video",
}
_CONTENT_DIRECTIVES = ("connect-src", "script-src", "frame-", "child-src", "worker-src", "form-action", "default-src")
THROWN = (MessageType.EXCEPTION, MessageType.REJECTION, MessageType.CAUGHT)
_HARMLESS_ERROR = "ResizeObserver loop"


def is_write(request: RequestRecord) -> bool:
    return request.method not in ("GET", "HEAD", "OPTIONS")


def is_own(url: str, evidence: Evidence) -> bool:
    return is_same_site(url, evidence.page.url) or evidence.hosts.allows(host_in(url))


def is_named(url: str, evidence: Evidence) -> bool:
    return shares_a_word(url, f"{evidence.symptom.target} {evidence.symptom.intent}")


def is_prompted(at: float, evidence: Evidence) -> bool:
    """Whether it followed the last input on this page, rather than coming with the page's load."""
    return at >= evidence.times.last_action > _arrival(evidence)


def is_subject(request: RequestRecord, evidence: Evidence) -> bool:
    """Whether the failed command is about this very request."""
    symptom = evidence.symptom
    if symptom.form == "network-idle":
        return request.ended is None and request.status is None and request.loader in evidence.page.loaders
    if symptom.url_part is not None:
        return request.began >= evidence.times.step and url_holds(request.first_url, symptom.url_part)
    return request.kind is ResourceType.RUNNER and request.began >= symptom.began


def is_shown_document(request: RequestRecord, evidence: Evidence) -> bool:
    return request.is_top_document and request.loader == evidence.page.main_loader


def why_request_is_noise(request: RequestRecord, evidence: Evidence) -> str | None:
    if request.is_mocked and not request.is_top_document:
        return MOCKED
    if is_subject(request, evidence):
        return None
    if has_trait(evidence.symptom.keyword, Trait.SENDS_REQUEST):
        return "the command does not use the page"
    if request.is_expected:
        return "the script asked for this status"
    if is_shown_document(request, evidence):
        return None
    return _by_kind(request, evidence) or _by_retry(request, evidence) or _by_time(request, evidence)


def _by_kind(request: RequestRecord, evidence: Evidence) -> str | None:
    target = evidence.symptom.target
    if url_purposes.is_icon(request.url):
        return "it is an icon"
    if (
        request.kind is ResourceType.IMAGE
        and {"image", "img"} & url_purposes.words_in(target)
        and shares_a_word(request.url, target)
    ):
        return None
    if request.kind not in _CONTENT_KINDS:
        return f"it is {_KIND_NAMES.get(request.kind, 'nothing that the page waits for')}"
    if request.is_opaque and request.kind is ResourceType.FETCH:
        return "the page could not have read its response"
    return None if request.is_top_document else _by_address(request.first_url, evidence, is_write(request))


def _by_address(url: str, evidence: Evidence, may_be_write: bool) -> str | None:
    if any(part in url for part in evidence.noise):
        return 'the config lists it under "noise"'
    is_so = is_telemetry(url, is_own=is_own(url, evidence), is_write=may_be_write)
    return TELEMETRY if is_so and not is_named(url, evidence) else None


def _by_retry(request: RequestRecord, evidence: Evidence) -> str | None:
    later = (other for other in evidence.requests if other.fingerprint == request.fingerprint)
    is_fixed = not request.is_ok and any(other.began > request.began and other.is_ok for other in later)
    return "a later try succeeded" if is_fixed else None


def _by_time(request: RequestRecord, evidence: Evidence) -> str | None:
    times, page = evidence.times, evidence.page
    if request.began >= times.last_action:
        return None
    # What a server failed to save stays unsaved, on whichever page it is looked for.
    is_lost = (request.status or 0) >= 500 or (request.has_network_error and not request.status)
    if is_write(request) and (request.began >= times.horizon or (is_lost and is_own(request.url, evidence))):
        return None
    # A worker's and a socket's requests name no document.
    is_of_this_page = request.loader in page.loaders if request.loader else request.began >= _arrival(evidence)
    if request.tab != page.tab or not is_of_this_page:
        return LEFT
    return None if request.began >= times.horizon or is_named(request.url, evidence) else OLD


def _arrival(evidence: Evidence) -> float:
    return next((one.began for one in evidence.requests if is_shown_document(one, evidence)), 0.0)


def why_message_is_noise(message: ConsoleMessage, evidence: Evidence) -> str | None:
    symptom, times = evidence.symptom, evidence.times
    if (
        symptom.form == "no-errors"
        and not has_trait(symptom.keyword, Trait.NEGATES)
        and message.kind in (*THROWN, MessageType.ERROR)
    ):
        return None
    if has_trait(symptom.keyword, Trait.SENDS_REQUEST):
        return "the command does not use the page"
    if message.kind is MessageType.POLICY:
        if not message.directive.startswith((*_CONTENT_DIRECTIVES, "require-trusted", "trusted-types")):
            return "it is about images, fonts or styles"
    elif message.kind not in (*THROWN, MessageType.REFUSED) or _HARMLESS_ERROR in message.text:
        return "nothing was thrown"
    address = message.blocked_url or message.source
    if address.startswith("http") and (noise := _by_address(address, evidence, message.directive == "connect-src")):
        return noise
    if message.at >= times.last_action:
        return None
    if message.tab != evidence.page.tab or message.at < _arrival(evidence):
        return LEFT
    return None if message.at >= times.horizon else OLD
