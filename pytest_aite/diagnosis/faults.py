"""The rules that find a fault in what the browser itself observed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.findings import LayerFinding
from pytest_aite.diagnosis.net_errors import meaning_of
from pytest_aite.diagnosis.relevance import THROWN, is_named, is_own, is_prompted, is_subject, is_write
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Blame, Layer, LayerState
from pytest_aite.results.records import API_TYPES, ConsoleMessage, MessageType, RequestRecord, ResourceType
from pytest_aite.support import url_purposes
from pytest_aite.support.urls import parts_of

SLOW_SHARE = 0.5
"""A request is slow if it was awaited for this much of the command's wait, and the wait ended on it."""
MIN_SLOW_SECONDS = 0.2
LATE_SECONDS = 0.1
"""A response that comes this close to the end leaves the page no time to show it."""
CONSEQUENCE_SECONDS = 1.0
"""An exception this soon after a failed request is taken for its consequence."""
_NO_OPTIONS_METHOD = 501
_BLOCKS = {"csp": "the page's Content Security Policy", "mixed-content": "the rule against mixed content"}


def describe(request: RequestRecord, evidence: Evidence) -> str:
    page = evidence.page.url if evidence.page.has_loaded else ""
    first, last = (url_purposes.named(url, page) for url in (request.first_url, request.url))
    asked = f"{request.method} {first}" + f" as {request.profile}" * bool(request.profile)
    return f"{asked} was redirected to {request.last_method} {last}, which" if request.redirects else asked


def request_fault(request: RequestRecord, evidence: Evidence) -> LayerFinding | None:
    """What is wrong with it, whether or not it is related."""
    for rule in (_cut_off, _bad_status, _blocked, _broken, _not_a_script, _sent_to_sign_in, _slow):
        if found := rule(request, evidence):
            layer, blame, words = found
            state = LayerState.FAILED if _is_decisive(request, evidence, layer) else LayerState.SUSPECT
            if layer is Layer.UNKNOWN:
                layer, state = Layer.HTTP, LayerState.NOT_CHECKED
            blame = blame if is_own(request.url, evidence) or blame is Blame.NETWORK else Blame.UNCLEAR
            blame = Blame.SCRIPT if request.is_mocked else blame
            return LayerFinding(layer, state, f"{describe(request, evidence)} {words}", blame, request)
    return None


_Found = tuple[Layer, Blame, str] | None


def _cut_off(request: RequestRecord, evidence: Evidence) -> _Found:
    is_cut_off = request.is_mocked and request.status is None and request.has_network_error
    return (
        (Layer.HTTP, Blame.SCRIPT, "failed because the script has gone offline or has aborted it")
        if is_cut_off
        else None
    )


def _bad_status(request: RequestRecord, evidence: Evidence) -> _Found:
    symptom, status = evidence.symptom, request.status
    is_asked_for = is_subject(request, evidence) or (request.is_top_document and request.began >= symptom.began)
    if (
        status
        and is_asked_for
        and symptom.wanted_status not in (None, status)
        and not has_trait(symptom.keyword, Trait.NEGATES)
    ):
        blame = Blame.APP if status >= 500 else Blame.UNCLEAR
        return Layer.HTTP, blame, f"answered {status}, where the script wants {symptom.wanted_status}"
    before = request.preflight
    if request.cors and before and (before.status or 0) >= 500 and before.status != _NO_OPTIONS_METHOD:
        return Layer.HTTP, Blame.APP, f"was not sent, since its preflight answered {before.status}"
    if not status or status < 400 or (is_asked_for and status == symptom.wanted_status):
        return None
    is_typed_in = is_asked_for and has_trait(symptom.keyword, Trait.OPENS_URL | Trait.SENDS_REQUEST)
    if status in (404, 405, 410) and is_typed_in:
        return Layer.HTTP, Blame.UNCLEAR, f"answered {status}: the app has lost it, or the script's URL is old"
    if status in (401, 403):
        return Layer.HTTP, Blame.DATA, f"answered {status}: the user is not signed in, or lacks the right"
    return Layer.HTTP, Blame.APP if status >= 500 or status == 404 else Blame.UNCLEAR, f"answered {status}"


def _blocked(request: RequestRecord, evidence: Evidence) -> _Found:
    if request.cors:
        cause = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", request.cors).lower()
        return Layer.BROWSER, Blame.APP, f"was blocked by CORS ({cause})"
    if request.blocked and (request.blocked != "other" or not meaning_of(request.error)):
        return (
            Layer.BROWSER,
            Blame.APP,
            f"was blocked by {_BLOCKS.get(request.blocked, f'the browser ({request.blocked})')}",
        )
    return None


def _broken(request: RequestRecord, evidence: Evidence) -> _Found:
    if not request.has_network_error:
        return None
    if known := meaning_of(request.error):
        return known.layer, known.blame, f"failed: {known.meaning}"
    return Layer.UNKNOWN, Blame.UNCLEAR, f"failed with {request.error}, which names no layer"


def _not_a_script(request: RequestRecord, evidence: Evidence) -> _Found:
    is_page = request.kind is ResourceType.SCRIPT and request.headers.get("content-type", "").startswith("text/html")
    has_failed = any(one.kind is MessageType.REFUSED or "SyntaxError" in one.text for one in evidence.messages)
    return (Layer.HTTP, Blame.APP, "answered with a page instead of a script") if is_page and has_failed else None


def _sent_to_sign_in(request: RequestRecord, evidence: Evidence) -> _Found:
    is_call = request.kind in (*API_TYPES, ResourceType.RUNNER) and bool(request.redirects)
    if is_call and url_purposes.is_sign_in(request.url) and not _is_about_signing(request.first_url):
        return Layer.HTTP, Blame.DATA, "is the sign-in page"
    return None


def _is_about_signing(url: str) -> bool:
    path = parts_of(url).path
    return url_purposes.is_sign_in(path) or url_purposes.is_sign_out(path)


def _slow(request: RequestRecord, evidence: Evidence) -> _Found:
    if not is_slow(request, evidence):
        return None
    if request.status is None:
        return Layer.HTTP, Blame.APP, "was not answered in time"
    return Layer.HTTP, Blame.APP, "was answered too slowly"


def is_slow(request: RequestRecord, evidence: Evidence) -> bool:
    symptom, headers = evidence.symptom, request.headers
    ended = symptom.ended if request.ended is None else request.ended
    wait = max(symptom.ended - symptom.began, MIN_SLOW_SECONDS)
    if not symptom.has_waited_out or symptom.is_browser_hung:
        return False
    if is_subject(request, evidence) and request.ended is None and request.status is None:
        return True
    # Chrome reports no end for a stream, nor for an unstored response that the page leaves unread.
    length = headers.get("content-length", "")
    is_half_read = length.isdecimal() and 0 < request.received < int(length)
    is_unread = "no-store" in headers.get("cache-control", "") and not is_half_read
    is_endless = "event-stream" in headers.get("content-type", "") or is_unread
    if request.status and (
        is_endless or request.kind in (ResourceType.WEBSOCKET, ResourceType.EVENT_SOURCE) or request.error
    ):
        return False
    # It is the page's process that reports the end of a response.
    if request.status and symptom.is_page_hung:
        return False
    # Nor does it for what was under way when its page was left, or for a shared worker's script.
    is_awaited_page = request.kind is ResourceType.DOCUMENT and request.status is None
    is_of_left_page = request.loader not in ("", *evidence.page.loaders) and not is_awaited_page
    if request.kind is ResourceType.SCRIPT and not request.loader:
        return False
    is_given_up = request.is_aborted
    if is_of_left_page or url_purposes.is_meant_to_stay_open(request.url) or (request.error and not is_given_up):
        return False
    if _repeats_a_poll(request, evidence):
        return False
    # A page that gives up on a request by itself leaves the command to wait on for nothing.
    if is_given_up:
        return ended >= symptom.began and ended - request.began >= min(wait * SLOW_SHARE, 1.0)
    began = _start_of_chain(request, evidence) if request.ended is None else request.began
    return ended >= symptom.ended - LATE_SECONDS and ended - began >= max(wait * SLOW_SHARE, MIN_SLOW_SECONDS)


def _repeats_a_poll(request: RequestRecord, evidence: Evidence) -> bool:
    """The page has had an answer to the same question since the last action."""
    earlier = (one for one in evidence.requests if evidence.times.last_action <= one.began < request.began)
    return any(one.fingerprint == request.fingerprint and one.is_ok and one.ended for one in earlier)


def _start_of_chain(request: RequestRecord, evidence: Evidence) -> float:
    """Different calls that each wait for the one before are slow together. A poll repeats the same one."""
    began, seen = request.began, {request.fingerprint}
    for before in sorted(evidence.requests, key=lambda one: -one.began):
        if before.kind in API_TYPES and before.ended and 0 <= began - before.ended <= LATE_SECONDS:
            if before.fingerprint in seen:
                return request.began
            began = before.began
            seen.add(before.fingerprint)
    return began


def _is_decisive(request: RequestRecord, evidence: Evidence, layer: Layer) -> bool:
    """Pages live with some failures: of other people's servers, of styles, and of calls that ask who is signed in."""
    if is_subject(request, evidence) or request.is_top_document:
        return True
    is_minor = request.kind in (
        ResourceType.STYLESHEET,
        ResourceType.WEBSOCKET,
        ResourceType.EVENT_SOURCE,
    ) or not is_own(request.url, evidence)
    if not is_minor and is_named(request.url, evidence):
        return True
    if evidence.symptom.suggests_old_script and not is_prompted(request.began, evidence) and not is_write(request):
        return False
    is_refusal = layer is Layer.HTTP and 400 <= (request.status or 0) < 500 and request.kind in API_TYPES
    is_recent = request.began >= evidence.times.horizon
    return _has_consequence(request, evidence) or (not is_minor and is_recent and (not is_refusal or is_write(request)))


def _has_consequence(request: RequestRecord, evidence: Evidence) -> bool:
    thrown = [one for one in evidence.messages if one.kind in THROWN]
    ended = request.ended or request.began
    if request.kind is ResourceType.SCRIPT:
        return any(one.at >= request.began and "ReferenceError" in one.text for one in thrown)
    # The end of a request and what it causes are reported in either order.
    return request.kind in API_TYPES and any(
        one.kind is not MessageType.EXCEPTION or request.kind is ResourceType.XHR
        for one in thrown
        if max(request.began, ended - LATE_SECONDS) <= one.at <= ended + CONSEQUENCE_SECONDS
    )


def message_fault(message: ConsoleMessage, evidence: Evidence) -> LayerFinding | None:
    text = message.text.partition("\n")[0]
    text = text if len(text) <= 200 else f"{text[:200]}…"
    if message.kind is MessageType.POLICY:
        if message.blocked_url:
            text = f"{message.directive} forbids {url_purposes.named(message.blocked_url, evidence.page.url)}"
        words = f"the page's Content Security Policy stopped it: {text}"
        return LayerFinding(Layer.BROWSER, LayerState.FAILED, words, Blame.APP, message)
    if message.kind is MessageType.REFUSED:
        return LayerFinding(
            Layer.BROWSER, LayerState.FAILED, f"the browser refused a script: {text}", Blame.APP, message
        )
    is_checked = evidence.symptom.form == "no-errors"
    if message.kind in (MessageType.LOG, MessageType.WARNING) or (message.kind is MessageType.ERROR and not is_checked):
        return None
    is_foreign = message.source.startswith("http") and not is_own(message.source, evidence)
    is_aside = evidence.symptom.suggests_old_script and not is_prompted(message.at, evidence)
    is_decisive = is_checked or (message.kind is not MessageType.CAUGHT and not is_foreign and not is_aside)
    verb = "logged an error" if message.kind in (MessageType.CAUGHT, MessageType.ERROR) else "threw"
    words = f"{'a script from another site' if is_foreign else 'the page'} {verb}: {text.removeprefix('Uncaught ')}"
    return LayerFinding(Layer.PAGE, LayerState.FAILED if is_decisive else LayerState.SUSPECT, words, Blame.APP, message)


def symptom_faults(evidence: Evidence) -> Iterator[LayerFinding]:
    """Some failures are an observation in themselves."""
    symptom = evidence.symptom
    if symptom.reason is Reason.CRASHED:
        yield LayerFinding(Layer.BROWSER, LayerState.FAILED, "the page's process crashed")
    elif symptom.reason is Reason.CONNECTION_LOST:
        yield LayerFinding(Layer.BROWSER, LayerState.FAILED, "the browser went away", Blame.MACHINE)
    elif symptom.is_browser_hung:
        yield LayerFinding(Layer.BROWSER, LayerState.FAILED, "the browser itself stopped answering", Blame.MACHINE)
    elif symptom.reason is Reason.INTERNAL:
        yield LayerFinding(Layer.PAGE, LayerState.NOT_CHECKED, "a bug in pytest-aite cut the command short")
    elif symptom.download_refusal:
        layer, blame = (Layer.MACHINE, Blame.MACHINE) if symptom.is_disk_full else (Layer.BROWSER, Blame.UNCLEAR)
        yield LayerFinding(layer, LayerState.FAILED, f"a download was stopped, since {symptom.download_refusal}", blame)
    elif symptom.lacks_download:
        yield LayerFinding(
            Layer.HTTP, LayerState.NOT_CHECKED, "the browser does not tell how a download link's request was answered"
        )
    elif symptom.is_page_hung:
        yield LayerFinding(
            Layer.PAGE, LayerState.FAILED, "the page stopped answering: a script keeps it busy", Blame.APP
        )
