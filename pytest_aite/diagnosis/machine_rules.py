"""The rules about this machine: its disk, its memory and its clock."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from email.utils import parsedate_to_datetime

from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.findings import LayerFinding, span
from pytest_aite.diagnosis.probe_results import ProbeResults
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Blame, Layer, LayerState
from pytest_aite.results.network_errors import NetworkErrorKind, kind_of
from pytest_aite.support.urls import host_in, origin_of

MIN_FREE_BYTES = 50 * 1024 * 1024
MAX_SKEW_SECONDS = 300.0
"""What sign-in protocols commonly tolerate."""


def machine_findings(evidence: Evidence, readings: ProbeResults, faults: list[LayerFinding]) -> Iterator[LayerFinding]:
    machine = readings.machine
    if machine is None:
        yield LayerFinding(Layer.MACHINE, LayerState.NOT_CHECKED, "probes are switched off")
        return
    symptom = evidence.symptom
    is_starved = symptom.reason in (Reason.CRASHED, Reason.CONNECTION_LOST) or symptom.form == "download"
    free = {f"disk for {purpose}": size for purpose, size in machine.free_disk.items()}
    free |= {} if machine.free_memory is None else {"memory": machine.free_memory}
    for what, size in free.items():
        if size < MIN_FREE_BYTES:
            text = f"this machine has only {size // 2**20} MB of {what} left"
            yield LayerFinding(
                Layer.MACHINE, LayerState.FAILED if is_starved else LayerState.SUSPECT, text, Blame.MACHINE
            )
    if not free:
        yield LayerFinding(Layer.MACHINE, LayerState.NOT_CHECKED, "the disk and the memory could not be read")
    elif min(free.values()) >= MIN_FREE_BYTES:
        yield LayerFinding(Layer.MACHINE, LayerState.OK, "there is disk and memory to spare")
    yield from _clock(evidence, readings, faults)


def _clock(evidence: Evidence, readings: ProbeResults, faults: list[LayerFinding]) -> Iterator[LayerFinding]:
    skews = _skews(evidence, readings)
    if not skews:
        return
    # One server that agrees shows that the others are the ones that are wrong.
    host, skew = min(skews.items(), key=lambda pair: abs(pair[1]))
    if abs(skew) <= MAX_SKEW_SECONDS:
        yield LayerFinding(Layer.MACHINE, LayerState.OK, f"the clock agrees with that of {host}")
        return
    text = f"this machine's clock is {span(abs(skew))} {'ahead of' if skew > 0 else 'behind'} that of {host}"
    if _spoils_a_certificate(evidence, readings):
        yield LayerFinding(
            Layer.MACHINE, LayerState.FAILED, f"{text}, so its certificate seems out of date", Blame.MACHINE
        )
    elif any(one.layer is Layer.HTTP and one.blame is Blame.DATA and one.state is LayerState.FAILED for one in faults):
        yield LayerFinding(Layer.MACHINE, LayerState.FAILED, f"{text}, which can spoil a sign-in", Blame.MACHINE)
    else:
        yield LayerFinding(Layer.MACHINE, LayerState.SUSPECT, text, Blame.MACHINE)


def _skews(evidence: Evidence, readings: ProbeResults) -> dict[str, float]:
    """By host, how far this machine's clock is ahead. A stored response is older, so the least lead counts."""
    assert readings.machine
    leads: list[tuple[str, float]] = []
    for request in evidence.requests:
        if request.answered_on and not (request.is_cached or request.is_mocked or "age" in request.headers):
            with contextlib.suppress(ValueError, OverflowError):
                told = parsedate_to_datetime(request.headers.get("date", ""))
                leads += [(host_in(request.url), request.answered_on - told.timestamp())] if told.tzinfo else []
    for one in readings.hosts:
        if one.way and one.way.server_time:
            leads.append((one.host, (readings.machine.now - one.way.server_time).total_seconds()))
    return dict(sorted(leads, key=lambda pair: -abs(pair[1])))


def _spoils_a_certificate(evidence: Evidence, readings: ProbeResults) -> bool:
    """The browser refused it for its dates, which are right by the server's clock."""
    refused = {
        origin_of(one.url) for one in evidence.requests if kind_of(one.error) is NetworkErrorKind.CERTIFICATE_DATE
    }
    ways = (one.way for one in readings.hosts if one.origin in refused and one.way)
    return any(
        way.certificate
        and way.server_time
        and way.certificate.valid_from <= way.server_time <= way.certificate.valid_to
        for way in ways
    )
