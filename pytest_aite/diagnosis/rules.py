"""The rule table: from evidence and readings to the lowest layer that explains a failure."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from pytest_aite.diagnosis import faults, network_rules
from pytest_aite.diagnosis.attachments import Sorted, with_exhibits
from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.findings import LAYERS, NETWORK, LayerFinding
from pytest_aite.diagnosis.last_pass import in_lines
from pytest_aite.diagnosis.machine_rules import machine_findings
from pytest_aite.diagnosis.page_rules import Clue, clues_of, plain_account, telling_change
from pytest_aite.diagnosis.probe_results import ProbeResults
from pytest_aite.diagnosis.relevance import (
    LEFT,
    MOCKED,
    OLD,
    TELEMETRY,
    is_own,
    why_message_is_noise,
    why_request_is_noise,
)
from pytest_aite.diagnosis.sign_in_rule import shows_sign_in_again, sign_in_fault
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Blame, Diagnosis, Layer, LayerState, LayerStatus
from pytest_aite.results.records import ConsoleMessage, MessageType, RequestRecord
from pytest_aite.support.urls import host_in, origin_of

_MAX_GROUNDS = 6
_ENDED = ('."', '!"', '?"', "?")
_GRAVITY = (LayerState.FAILED, LayerState.SUSPECT, LayerState.NOT_CHECKED, LayerState.OK)
_NOT_USED = {
    Layer.LINK: "nothing left this machine",
    Layer.ROUTE: "nothing left this machine",
    Layer.DNS: "no name had to be looked up",
    Layer.TLS: "nothing was sent over HTTPS",
    Layer.TCP: "no server was asked",
    Layer.HTTP: "no server was asked",
}


def diagnose(evidence: Evidence, readings: ProbeResults) -> Diagnosis:
    """The lowest layer that failed, else the lowest suspect one, else `unknown` if one was not checked, else `ui`."""
    if evidence.symptom.was_refused:
        ladder = [_layer_status(layer, [], "the command was not carried out") for layer in LAYERS[:-1]]
        return _of_ui(evidence, ladder, "")
    sorted_out = _sort(evidence)
    found = [one.fault for one in sorted_out if one.fault and not one.noise]
    found = [*faults.symptom_faults(evidence), *sign_in_fault(evidence), *reversed(found)]
    related = [one for one in sorted_out if isinstance(one.thing, RequestRecord) and not one.noise]
    found = _with_network(found, related, readings)
    found += [*machine_findings(evidence, readings, found), *_upper_layers(evidence, related)]
    ladder = [_layer_status(layer, found, _NOT_USED.get(layer, "no page was opened")) for layer in LAYERS[:-1]]
    clues = clues_of(evidence)
    diagnosis = _with_page(_conclude(evidence, ladder, found, sorted_out, clues), evidence, clues)
    return with_exhibits(diagnosis, evidence, sorted_out, found)


def _with_page(diagnosis: Diagnosis, evidence: Evidence, clues: list[Clue]) -> Diagnosis:
    facts, summary = evidence.shown, diagnosis.summary
    changes, near = facts.changes, facts.near_miss
    has_cause = any(clue.is_cause for clue in clues)
    notice = next((clue for clue in clues if clue.is_notice), None)
    if notice and not (has_cause or diagnosis.is_sure):
        summary = f"{_sentence(notice.text)} {summary}"
    if not diagnosis.is_sure and changes and (change := telling_change(changes, facts, has_cause=has_cause)):
        summary += f" Since the last pass, {change}."
    others = [clue.text for clue in clues if clue.text[1:].rstrip(".") not in summary]
    # Another line would not help where a lower layer has failed, or a form was refused.
    is_near_cause = near and not diagnosis.is_sure and (near.text in [clue.text for clue in clues[:1]])
    told = {
        "summary": summary,
        "also_seen": others or None,
        "suggestion": (list(near.lines) or None) if near and is_near_cause else None,
        "since_last_pass": changes and in_lines(changes),
    }
    return diagnosis.model_copy(update=told)


def _sort(evidence: Evidence) -> list[Sorted]:
    requests = [
        Sorted(one, faults.request_fault(one, evidence), why_request_is_noise(one, evidence))
        for one in evidence.requests
    ]
    messages = [
        Sorted(one, faults.message_fault(one, evidence), why_message_is_noise(one, evidence))
        for one in reversed(evidence.messages)
    ]
    return [*requests, *messages]


def _conclude(
    evidence: Evidence,
    ladder: list[LayerStatus],
    found: list[LayerFinding],
    sorted_out: list[Sorted],
    clues: list[Clue],
) -> Diagnosis:
    likeliest = next((clue for clue in clues if clue.is_cause), None)
    for state in (LayerState.FAILED, LayerState.SUSPECT):
        if status := next((one for one in ladder if one.state is state), None):
            cause = next(one for one in found if one.layer is status.layer and one.state is state)
            above = LayerStatus(layer=Layer.UI, state=LayerState.NOT_CHECKED, grounds=["a layer below is not healthy"])
            is_sure = state is LayerState.FAILED
            blame, text = cause.blame, cause.text
            if not is_sure and (likeliest or evidence.symptom.suggests_old_script):
                blame, told = _ui_reading(evidence, likeliest)
                text = f"{told} (and, perhaps to no effect, {text})"
            elif not is_sure:
                blame, text = Blame.UNCLEAR, f"{text}, which may or may not be the cause"
            elif likeliest and blame is Blame.UNCLEAR:
                text = f"{likeliest.text} ({text})"
            summary = _sentence(text)
            return Diagnosis(
                likely=status.layer, blame=blame, is_sure=is_sure, summary=summary, ladder=[*ladder, above]
            )
    if status := next((one for one in ladder if one.applies and one.state is LayerState.NOT_CHECKED), None):
        above = LayerStatus(layer=Layer.UI, state=LayerState.NOT_CHECKED, grounds=["a layer below was not checked"])
        summary = f"No fault was seen, but the {status.layer} layer could not be checked: {status.grounds[0]}."
        if evidence.shown.message:
            summary = f"{_sentence(_ui_reading(evidence, likeliest)[1])} {summary}"
        return Diagnosis(likely=Layer.UNKNOWN, blame=Blame.UNCLEAR, summary=summary, ladder=[*ladder, above])
    return _of_ui(evidence, ladder, next(_asides(sorted_out, evidence), ""), likeliest)


def _asides(sorted_out: list[Sorted], evidence: Evidence) -> Iterator[str]:
    """Faults that do not count, but that the reader should hear of."""
    for one in sorted_out:
        thing = one.thing
        at = thing.began if isinstance(thing, RequestRecord) else thing.at
        if isinstance(thing, ConsoleMessage) and thing.kind is MessageType.ERROR and at >= evidence.times.last_action:
            yield f" (though it logged: {thing.text.splitlines()[0][:100]})" if thing.text.strip() else ""
        elif one.fault and one.noise == MOCKED:
            yield f" (by the script's own mock, {one.fault.text})"
        elif one.fault and _is_grave(one, evidence):
            if one.noise == OLD:
                yield f" (earlier, {one.fault.text}, but the app worked after that)"
            elif one.noise == LEFT and at >= evidence.times.horizon:
                yield f" (on an earlier page, {one.fault.text})"
            elif one.noise == TELEMETRY:
                yield f" ({one.fault.text}, which seems to be telemetry)"


def _is_grave(one: Sorted, evidence: Evidence) -> bool:
    request = one.thing
    if not isinstance(request, RequestRecord):
        return request.kind in (MessageType.EXCEPTION, MessageType.REJECTION) and is_own(request.source, evidence)
    return is_own(request.url, evidence) and not 400 <= (request.status or 0) < 500


def _of_ui(evidence: Evidence, ladder: list[LayerStatus], aside: str, likeliest: Clue | None = None) -> Diagnosis:
    symptom = evidence.symptom
    blame, text = _ui_reading(evidence, likeliest)
    if blame is Blame.UNCLEAR and symptom.reason and shows_sign_in_again(evidence):
        said = f" ({likeliest.text})" if likeliest else ""
        text = f"the sign-in form was sent and came back, so the user name or the password may be wrong{said}"
    status = LayerStatus(layer=Layer.UI, state=LayerState.SUSPECT, grounds=[text])
    if symptom.reason is None:
        status = LayerStatus(layer=Layer.UI, state=LayerState.NOT_CHECKED, applies=False, grounds=["no script was run"])
    summary = _sentence(text + aside)
    return Diagnosis(
        likely=Layer.UI, blame=blame, is_sure=symptom.was_refused, summary=summary, ladder=[*ladder, status]
    )


def _ui_reading(evidence: Evidence, likeliest: Clue | None) -> tuple[Blame, str]:
    symptom = evidence.symptom
    if symptom.reason is None:
        return Blame.UNCLEAR, "no fault was seen in any layer"
    if symptom.reason is Reason.NO_ASSERTION:
        return Blame.SCRIPT, "the script has no check"
    message = evidence.shown.message.partition("\n")[0]
    if symptom.was_refused and symptom.reason is Reason.PRE_STATE:
        return Blame.SCRIPT, f"the command was not run: {message or 'something that it needs is missing or unusable'}"
    if symptom.was_refused:
        return Blame.SCRIPT, message or "the script or its settings kept this command from doing its work"
    if symptom.reason is Reason.NOT_ALLOWED:
        return Blame.SCRIPT, message or "the test reached a host that its settings do not allow"
    account = plain_account(evidence) or "the page is not as the script expects"
    if symptom.reason is Reason.PRE_STATE:
        return (
            Blame.DATA,
            f"the test's data or session is not as it requires: {likeliest.text if likeliest else account}",
        )
    if likeliest:
        return likeliest.blame, likeliest.text
    if symptom.look_alike:
        return Blame.SCRIPT, f"{evidence.shown.target or 'the target'} seems to be {symptom.look_alike} now"
    return Blame.SCRIPT if symptom.reason is Reason.AMBIGUOUS else Blame.UNCLEAR, account


def _with_network(found: list[LayerFinding], related: list[Sorted], readings: ProbeResults) -> list[LayerFinding]:
    """Adds the layers below each related request. What the probes found is the more exact, and so comes first."""
    probed: list[LayerFinding] = []
    below: list[LayerFinding] = []
    by_origin = {one.origin: one for one in readings.hosts}
    by_probes: dict[str, list[LayerFinding]] = {}
    newest_first = related[::-1]
    for one in sorted(newest_first, key=lambda one: _GRAVITY.index(one.fault.state if one.fault else LayerState.OK)):
        request, fault = one.thing, one.fault
        assert isinstance(request, RequestRecord)
        if request.status is None and not fault:
            continue
        reading, cleared = by_origin.get(origin_of(request.url)), network_rules.layers_cleared(request)
        if reading and readings.machine and reading.origin not in by_probes:
            by_probes[reading.origin] = list(network_rules.probe_findings(reading, readings.machine, request, fault))
            probed += by_probes[reading.origin]
        probed += network_rules.slow_name(request, fault) if fault else ()
        own = [each for each in by_probes.get(origin_of(request.url), ()) if not each.is_remark]
        unknown = []
        for layer in network_rules.layers_used(request, reading):
            if layer in cleared:
                below.append(network_rules.seen_working(layer, request))
            elif not any(each.layer is layer for each in (*own, *filter(None, [fault]))):
                unknown.append(LayerFinding(layer, LayerState.NOT_CHECKED, _why_unchecked(request, readings)))
        below += unknown
        # A request that never got out says nothing of the server, unless the way there is known to be free.
        is_stuck = (
            fault
            and fault.layer is Layer.HTTP
            and Layer.TCP not in cleared
            and not (request.is_cached or request.is_mocked)
        )
        if fault and is_stuck and fault.is_fault:
            is_free = not unknown and not any(each.is_fault and each.layer in NETWORK for each in own)
            state = LayerState.SUSPECT if is_free else LayerState.NOT_CHECKED
            text = f"{fault.text}, and had not been sent yet"
            found = [dataclasses.replace(each, state=state, text=text) if each is fault else each for each in found]
    return [*(one for one in probed if one.is_fault), *found, *below, *(one for one in probed if not one.is_fault)]


def _why_unchecked(request: RequestRecord, readings: ProbeResults) -> str:
    host = host_in(request.url)
    reading = next((one for one in readings.hosts if one.origin == origin_of(request.url)), None)
    if readings.machine is None:
        return "probes are switched off"
    if reading is None:
        return f"{host} was not probed, as the failing step did not talk to it or had trouble with too many hosts"
    return f"{host} was not probed, as {reading.unprobed}" if reading.unprobed else "nothing got as far as this layer"


def _upper_layers(evidence: Evidence, related: list[Sorted]) -> Iterator[LayerFinding]:
    requests = [one.thing for one in related if isinstance(one.thing, RequestRecord)]
    answered = [one for one in related if not one.fault and isinstance(one.thing, RequestRecord) and one.thing.status]
    if answered:
        count = "the one related request was" if len(answered) == 1 else f"{len(answered)} related requests were"
        yield LayerFinding(Layer.HTTP, LayerState.OK, f"{count} answered well")
    elif any(one.status for one in requests):
        yield LayerFinding(Layer.HTTP, LayerState.OK, "the server answered")
    elif any(one.fault and one.fault.layer is not Layer.BROWSER for one in related):
        yield LayerFinding(Layer.HTTP, LayerState.NOT_CHECKED, "no response came")
    if has_trait(evidence.symptom.keyword, Trait.SENDS_REQUEST):
        return
    page = evidence.page
    if page.has_loaded and evidence.symptom.reason not in (Reason.CRASHED, Reason.CONNECTION_LOST):
        yield LayerFinding(Layer.BROWSER, LayerState.OK, "nothing related was blocked")
        yield LayerFinding(Layer.PAGE, LayerState.OK, "its code threw nothing related")
    elif page.url != "about:blank" or any(one.is_top_document for one in requests):
        yield from (
            LayerFinding(layer, LayerState.NOT_CHECKED, "there is no page") for layer in (Layer.BROWSER, Layer.PAGE)
        )


def _layer_status(layer: Layer, found: list[LayerFinding], if_unused: str) -> LayerStatus:
    own = sorted((one for one in found if one.layer is layer), key=lambda one: _GRAVITY.index(one.state))
    judged = [one for one in own if not one.is_remark]
    if not judged:
        return LayerStatus(layer=layer, state=LayerState.NOT_CHECKED, applies=False, grounds=[if_unused])
    state = judged[0].state
    # Beside a fault, "nothing was blocked" would be false, while what a probe measured is still worth telling.
    is_measured = layer in (Layer.MACHINE, *NETWORK)
    told = [
        one
        for one in own
        if one.is_remark or one.state is state or one.is_fault or (is_measured and one.state is LayerState.OK)
    ]
    return LayerStatus(layer=layer, state=state, grounds=list(dict.fromkeys(one.text for one in told))[:_MAX_GROUNDS])


def _sentence(text: str) -> str:
    is_word = text.partition(" ")[0].isalpha() and not text.startswith(("localStorage", "sessionStorage"))
    return f"{text[0].upper() if is_word else text[0]}{text[1:].rstrip('.')}{'.' * (not text.endswith(_ENDED))}"
