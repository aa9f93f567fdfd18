"""Each rule, on both sides of its boundary. The command waits from second 100 to second 105."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_aite.diagnosis.evidence import Evidence, PageState, Symptom, Times
from pytest_aite.diagnosis.machine_rules import MIN_FREE_BYTES
from pytest_aite.diagnosis.probe_results import (
    Certificate,
    DnsAnswer,
    HostProbe,
    IpRoute,
    MachineProbe,
    NetworkPath,
    ProbeOutcome,
    ProbeResults,
)
from pytest_aite.diagnosis.probe_targets import MAX_HOSTS, targets_of
from pytest_aite.diagnosis.rules import diagnose
from pytest_aite.diagnosis.timeline import Timeline
from pytest_aite.drivers.chromium.net_errors import network_error
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Layer
from pytest_aite.results.records import ConsoleMessage, MessageType, Redirect, RequestRecord, ResourceType

SITE, FAR = "https://shop.test", "192.0.2.7"
NOW = datetime(2030, 1, 1, tzinfo=UTC)
MACHINE = MachineProbe(NOW, {"results": 2**30}, 2**30, ["eth0"])
SYMPTOM = Symptom(Reason.MISMATCH, 100, 105, "verify", "text", "credit 42", "Look")
TIMES = Times(horizon=90, last_action=99, step=99)
PAGE = PageState(f"{SITE}/account", "tab", frozenset({"now"}), "now")


def chromes(error):
    return error and network_error(error)


def request(path="/api/a", status=200, began=99.5, took=0.1, **facts):
    url = path if "://" in path else SITE + path
    usual = {"kind": "Fetch", "tab": "tab", "frame": "tab", "loader": "now", "sends": int(bool(status))}
    usual |= {"fingerprint": hash((facts.get("method"), url)), "address": FAR if status else None}
    facts = usual | facts
    facts |= {"kind": ResourceType(facts["kind"]), "error": chromes(facts.get("error"))}
    return RequestRecord(url=url, status=status, began=began, ended=took and began + took, **facts)


def pending(began=99.5, path="/api/a", sends=1):
    return request(path, None, began, None, sends=sends)


def broken(error, path="/api/a", **facts):
    return request(path, None, error=f"ERR_{error}", **facts)


def thrown(at=99.6, kind=MessageType.EXCEPTION, text="Uncaught TypeError: x", **facts):
    return ConsoleMessage(kind, text, at, **{"tab": "tab", "source": f"{SITE}/app.js"} | facts)


def policy(directive, url=f"{SITE}/api/a"):
    return thrown(kind=MessageType.POLICY, text=f"{directive} forbids it", directive=directive, blocked_url=url)


DOCUMENT = request("/account", began=50, kind="Document")


def evidence(*seen, document=DOCUMENT, page=PAGE, noise=(), **symptom):
    requests = (document, *(one for one in seen if isinstance(one, RequestRecord)))
    messages = tuple(one for one in seen if isinstance(one, ConsoleMessage))
    return Evidence(replace(SYMPTOM, **symptom), TIMES, page, requests, messages, noise=noise)


def verdict(*seen, machine=MACHINE, host=None, **facts):
    """The likely layer, with a `?` where it is only suspect."""
    found = diagnose(evidence(*seen, **facts), ProbeResults(machine, [host] if host else []))
    return found.likely + "?" * (not found.is_sure and found.likely not in ("ui", "unknown"))


def probed(seconds=0.01, connect=None, route=None, **facts):
    way = NetworkPath(FAR, 443, route or IpRoute(FAR), ProbeOutcome(chromes(connect)))
    return HostProbe(
        SITE, "shop.test", **{"system": DnsAnswer("the system", (FAR,), seconds=seconds), "way": way} | facts
    )


UNSTORED = {"cache-control": "no-store", "content-length": "9"}
WIDGET = "https://widgets.example/api/a"
OBSERVED = {
    "status": [(request(status=399), "ui"), (request(status=400), "http?"), (request(status=500), "http")],
    "a refused read or write": [(request(status=422), "http?"), (request(status=422, method="POST"), "http")],
    "a refusal that the command names": [(request("/api/me", 401), "http?"), (request("/api/credits", 401), "http")],
    "age": [(request(status=500, began=89.9), "ui"), (request(status=500, began=90), "http")],
    "age and name": [(request("/api/news", 500, 60), "ui"), (request("/api/credit", 500, 60), "http")],
    "an old write": [
        (request(status=422, began=60, method="PUT"), "ui"),
        (request(status=500, began=60, method="PUT"), "http?"),
    ],
    "a page that was left": [
        (request(status=500, began=98.9, loader="left"), "ui"),
        (request(status=500, began=99, loader="left"), "http"),
        (request(status=500, began=98.9, loader="left", method="POST"), "http"),
    ],
    "kind": [(request(status=500, kind=kind), "ui") for kind in ("Image", "Ping", "Other", "Font")]
    + [(request(status=404, kind="Script"), "http"), (request(status=404, kind="Stylesheet"), "http?")],
    "whose server": [(request(WIDGET, 500), "http?"), (request("https://api.shop.test/a", 500), "http")],
    "telemetry": [
        (request(url, 500, method=method), layer)
        for method, url, layer in (
            ("GET", "/api/analytics", "http"),
            ("POST", "/api/analytics", "ui"),
            ("POST", "/api/analytics/query", "http"),
            ("GET", "/analytics/collect", "ui"),
            ("POST", "/patients/7/vitals", "http"),
            ("POST", "http://127.0.0.1/api/events", "http"),
            ("POST", "https://x.example/events", "ui"),
            ("GET", "https://x.example/track", "http?"),
            ("GET", "https://x.example/analytics/credit", "http?"),
            ("GET", "/favicon.ico", "ui"),
        )
    ],
    "the script's own doing": [
        (request(status=500, **{fact: True}), "ui") for fact in ("is_mocked", "is_expected", "is_opaque")
    ],
    "open": [(pending(102.4), "http"), (pending(102.6), "ui"), (pending(path="/longpoll"), "ui"), (pending(89), "ui")],
    "late": [(request(began=100, took=4.95), "http"), (request(began=100, took=4.85), "ui")],
    "a body that does not end": [
        (request(took=None), "http"),
        (request(took=None, headers=UNSTORED), "ui"),
        (request(took=None, headers=UNSTORED, received=5), "http"),
        (request(took=None, headers={"content-type": "text/event-stream"}), "ui"),
    ],
    "an end that Chrome never reports": [
        (request(took=None, kind="Document", loader="left"), "ui"),
        (request(status=None, took=None, kind="Document", loader="next", sends=1), "http"),
        (request(status=None, took=None, kind="Script", loader=""), "ui"),
    ],
    "given up": [(broken("ABORTED", took=0.9, sends=1), "ui"), (broken("ABORTED", took=1.1, sends=1), "http")],
    "an error with no layer": [(broken("FAILED"), "unknown"), (broken("FAILED", cors="InvalidResponse"), "browser")],
    "preflight": [
        (broken("FAILED", cors="Preflight", preflight=request(status=status)), layer)
        for status, layer in ((404, "browser"), (500, "http"), (501, "browser"), (503, "http"))
    ],
    "mixed content": [(broken("BLOCKED_BY_CLIENT", "http://shop.test/a", blocked="mixed-content"), "browser")],
    "a call sent on": [
        (request(path, redirects=(Redirect(302, SITE + first),)), layer)
        for first, path, layer in (("/a", "/login", "http"), ("/a", "/b", "ui"), ("/logout", "/login", "ui"))
    ],
    "thrown": [
        (thrown(90), "page"),
        (thrown(89.9), "ui"),
        (thrown(98, tab="other"), "ui"),
        (thrown(tab="other"), "page"),
    ],
    "logged": [
        (thrown(kind=MessageType.ERROR), "ui"),
        (thrown(kind=MessageType.CAUGHT), "page?"),
        (thrown(kind=MessageType.REJECTION), "page"),
    ],
    "whose code": [(thrown(source=WIDGET), "page?"), (thrown(source="https://x.example/gtm.js"), "ui")],
    "policy": [
        (policy("connect-src"), "browser"),
        (policy("img-src"), "ui"),
        (policy("connect-src", "https://x.example/collect"), "ui"),
    ],
    "Chrome's errors": [
        (broken(error), layer)
        for error, layer in {
            "INSUFFICIENT_RESOURCES": "machine",
            "INTERNET_DISCONNECTED": "link",
            "ADDRESS_UNREACHABLE": "route",
            "NAME_NOT_RESOLVED": "dns",
            "CONNECTION_REFUSED": "tcp",
            "CONNECTION_TIMED_OUT": "tcp",
            "CERT_REVOKED": "tls",
            "TOO_MANY_REDIRECTS": "http",
            "BLOCKED_BY_RESPONSE": "browser",
        }.items()
    ],
}


@pytest.mark.parametrize("sides", OBSERVED.values(), ids=OBSERVED)
def test_one_observation(sides):
    assert [verdict(seen) for seen, _ in sides] == [layer for _, layer in sides]


def test_a_retry_that_succeeds_clears_a_fault_and_another_call_does_not():
    failed = request(status=500)
    assert verdict(failed, request(began=101)) == "ui"
    assert verdict(failed, request(began=99)) == "http"
    assert verdict(failed, request(began=101, fingerprint=1)) == "http"


def test_a_poll_that_was_answered_before_is_not_slow():
    assert verdict(request(began=99.5), pending(101)) == "ui"
    assert verdict(request(began=98), pending(101)) == verdict(pending(101, "/poll/12")) == "http"


def test_a_fault_of_the_page_s_load_is_only_suspect_beside_a_sign_of_an_old_script():
    for fault, layer in ((request(status=500), "http"), (thrown(), "page")):
        for sign in ({"reason": Reason.AMBIGUOUS}, {"look_alike": "testid:sum"}):
            assert verdict(fault, **sign) == layer
            found = diagnose(evidence(fault, document=replace(DOCUMENT, began=99.1), **sign), ProbeResults(MACHINE))
            assert (found.likely, found.blame, found.is_sure) == (layer, "script", False)


def test_an_image_counts_for_a_check_of_it_and_a_lost_download_is_not_checked():
    chart = request("/chart.png", 500, kind="Image")
    assert (verdict(chart, target="image Sales chart"), verdict(chart, target="heading Sales chart")) == ("http", "ui")
    assert (verdict(form="download"), verdict(form="download", lacks_download=True)) == ("ui", "unknown")


def test_an_app_that_shows_its_sign_in_page_without_a_load():
    def likely(words, before):
        seen = evidence(page=replace(PAGE, url=f"{SITE}/login"), target="heading Users")
        times = replace(TIMES, action_words=words, action_url=SITE + before)
        return diagnose(replace(seen, times=times), ProbeResults(MACHINE)).likely

    assert likely("Orders", "/home") == "http"
    assert likely("Sign out", "/home") == likely("Log in", "/home") == likely("Next", "/login") == "ui"


def test_nothing_is_slow_for_a_command_that_failed_before_its_deadline():
    assert (verdict(pending()), verdict(pending(), has_waited_out=False)) == ("http", "ui")


def test_calls_in_a_row_are_slow_together_and_a_poll_is_not():
    assert verdict(request("/a", began=100, took=2), request("/b", began=102, took=2), pending(104, "/c")) == "http"
    assert verdict(request("/a", began=100, took=2), request("/a", began=102, took=2), pending(104, "/a")) == "ui"
    assert verdict(request("/a", began=100, took=2), request("/b", began=102, took=1), pending(104, "/c")) == "ui"


def test_a_failed_layer_comes_before_a_lower_suspect_one_unless_it_is_the_consequence():
    refused, script = request(status=401), broken("NAME_NOT_RESOLVED", WIDGET, kind="Script")
    assert verdict(refused, thrown(100.7, MessageType.REJECTION)) == "page"
    assert verdict(refused, thrown(100.5, MessageType.REJECTION)) == "http"
    assert verdict(script, thrown()) == "page"
    assert verdict(script, thrown(text="Uncaught ReferenceError: $ is not defined")) == "dns"
    assert verdict(script, request(status=500)) == "http"
    assert verdict(broken("CONNECTION_RESET", "/b"), request(status=500), thrown()) == "tcp"


def test_a_check_that_is_about_a_request_or_an_error_counts_it_whatever_it_is():
    beacon, logged = request("/beacon", 500, kind="Ping"), thrown(10, MessageType.ERROR)
    assert (verdict(beacon), verdict(beacon, url_part="/beacon")) == ("ui", "http")
    assert (verdict(logged), verdict(logged, form="no-errors")) == ("ui", "page")
    assert (verdict(pending(104.9)), verdict(pending(104.9), form="network-idle")) == ("ui", "http")
    wanted = {"url_part": "/api/a", "wanted_status": 422}
    assert (verdict(request(status=422), **wanted), verdict(request(), **wanted)) == ("ui", "http")


def test_the_config_names_noise():
    assert verdict(request(status=500), thrown(), noise=("/api/", "app.js")) == "ui"
    assert verdict(request(status=500), noise=("/other/",)) == "http"


@pytest.mark.parametrize(
    ("asked", "shown", "has_password", "facts", "layer"),
    [
        ("/account", "/login", False, {}, "http"),
        ("/account", "/gate", True, {}, "http"),
        ("/account", "/gate", False, {}, "ui"),
        ("/account", "/account/safety", True, {}, "http?"),
        ("/account", "/account/", True, {}, "ui"),
        ("/account", "/blogging", False, {}, "ui"),
        ("/logout", "/login", True, {}, "ui"),
        ("/login", "/sso/login", True, {}, "ui"),
        ("/login", "/login?error", True, {"method": "POST"}, "http"),
        ("/account", "/login", True, {"began": 98}, "ui"),
    ],
)
def test_a_redirect_to_sign_in(asked, shown, has_password, facts, layer):
    document = request(shown, kind="Document", redirects=(Redirect(302, SITE + asked),), **facts)
    page = replace(PAGE, url=SITE + shown, asks_for_password=has_password)
    assert verdict(document=document, page=page) == layer
    assert verdict(document=document, page=page, target="Username") == "ui"


@pytest.mark.parametrize(
    ("method", "path", "has_password", "is_said"),
    [
        ("POST", "/admin/login/", True, True),
        ("GET", "/admin/login/", True, False),
        ("POST", "/admin/login/", False, False),
        ("POST", "/account", True, False),
    ],
)
def test_a_sign_in_form_that_comes_back_points_to_the_password(method, path, has_password, is_said):
    page = replace(PAGE, url=SITE + path, asks_for_password=has_password)
    seen = evidence(document=request(path, kind="Document", method=method), page=page, target="heading Users")
    found = diagnose(seen, ProbeResults(MACHINE))
    assert (found.likely, found.blame, "password may be wrong" in found.summary) == ("ui", "unclear", is_said)


def test_probes_place_a_request_that_was_never_sent():
    stuck, timed_out = pending(sends=0), "ERR_TIMED_OUT"
    assert verdict(stuck) == "unknown"
    assert verdict(stuck, host=probed(unprobed="it is reached through a proxy", system=None, way=None)) == "unknown"
    assert verdict(stuck, host=probed(connect=timed_out)) == "tcp"
    assert verdict(stuck, host=probed(connect=timed_out, route=IpRoute(FAR, is_gateway_silent=True))) == "route"
    assert verdict(stuck, host=probed(connect=timed_out, route=IpRoute(FAR, "unreachable"))) == "route"
    assert verdict(stuck, host=probed(connect=timed_out), machine=replace(MACHINE, interfaces=[])) == "link"
    for seconds, layer in ((1.0, "dns"), (0.9, "http?")):
        host = probed(seconds)
        host.way.handshake = ProbeOutcome()
        assert verdict(stuck, host=host) == layer


def test_probes_cannot_blame_a_layer_that_the_request_got_through():
    assert verdict(request(status=500), host=probed(3, connect="ERR_TIMED_OUT")) == "http"
    assert verdict(pending(), host=probed(3)) == "http"
    assert verdict(broken("CONNECTION_REFUSED"), host=probed(3)) == "tcp"


def test_the_browser_s_own_timing_shows_a_late_name():
    assert verdict(request(began=100, took=5, dns_seconds=2.6)) == "dns"
    assert verdict(request(began=100, took=5, dns_seconds=2.4)) == "http"


def test_an_answer_is_wrong_only_if_another_one_works():
    refused = "ERR_CONNECTION_REFUSED"
    for other, layer in ((None, "dns"), (refused, "tcp")):
        host = probed(connect=refused, other_way=NetworkPath("192.0.2.8", 443, connect=ProbeOutcome(chromes(other))))
        assert verdict(broken("CONNECTION_REFUSED"), host=host) == layer


def test_a_name_that_a_server_denies_is_not_the_link_s_fault():
    for is_definite, layer in ((True, "dns"), (False, "link")):
        host = probed(system=DnsAnswer("the system", error="none", is_definite=is_definite), way=None)
        assert verdict(broken("NAME_NOT_RESOLVED"), host=host, machine=replace(MACHINE, interfaces=[])) == layer


def test_the_machine():
    for field, value in (("free_memory", lambda size: size), ("free_disk", lambda size: {"results": size})):
        enough, short = (replace(MACHINE, **{field: value(size)}) for size in (MIN_FREE_BYTES, MIN_FREE_BYTES - 1))
        assert (verdict(machine=enough), verdict(machine=short)) == ("ui", "machine?")
        assert verdict(request(status=500), machine=short) == "http"
        assert [verdict(machine=one, reason=Reason.CRASHED) for one in (enough, short)] == ["browser", "machine"]
    assert (verdict(machine=None), verdict(request(status=500), machine=None)) == ("unknown", "http")
    assert (verdict(is_page_hung=True), verdict(reason=Reason.INTERNAL)) == ("page", "unknown")


def test_the_clock():
    def dated(lead, path="/api/a", status=200, headers=(), **facts):
        told = {"date": formatdate(NOW.timestamp() - lead, usegmt=True), **dict(headers)}
        return request(path, status, answered_on=NOW.timestamp(), headers=told, **facts)

    assert [verdict(dated(lead)) for lead in (300, 301, -300, -301)] == ["ui", "machine?", "ui", "machine?"]
    assert verdict(dated(999, is_cached=True)) == verdict(dated(999, headers={"age": "999"})) == "ui"
    assert verdict(dated(999), dated(0, WIDGET)) == "ui"
    assert verdict(dated(999, status=500)) == "http"
    assert verdict(dated(999, status=401, method="POST")) == "machine"
    for server_day, layer in ((-20, "machine"), (-5, "tls")):
        host = probed()
        host.way.certificate = Certificate((), "", NOW - timedelta(days=30), NOW - timedelta(days=10))
        host.way.server_time = NOW + timedelta(days=server_day)
        assert verdict(broken("CERT_DATE_INVALID"), host=host) == layer


@pytest.mark.parametrize(
    ("symptom", "blame"),
    [
        ({}, "unclear"),
        ({"reason": Reason.NOT_FOUND}, "unclear"),
        ({"reason": Reason.NOT_FOUND, "look_alike": "testid:sum"}, "script"),
        ({"reason": Reason.AMBIGUOUS}, "script"),
        ({"reason": Reason.PRE_STATE, "keyword": "require"}, "data"),
        ({"reason": Reason.UNLOCKED, "was_refused": True}, "script"),
    ],
)
def test_whom_ui_points_at(symptom, blame):
    found = diagnose(evidence(**symptom), ProbeResults(MACHINE))
    assert (found.likely, found.blame) == ("ui", blame)


def test_only_the_failing_step_s_troubled_hosts_are_probed():
    def origins(*seen):
        return [target.origin for target in targets_of(evidence(*seen))]

    assert origins(request(status=500, began=98.95)) == origins(pending(95)) == [SITE]
    assert origins(request(status=500, began=98.8), request(WIDGET), request(status=500, kind="Image")) == []
    many = [request(f"https://h{number}.example/", 500) for number in range(9)]
    assert origins(request(status=500, began=99), *many)[::MAX_HOSTS] == [SITE]
    assert not any(target.may_fetch for target in targets_of(evidence(*many)))


def test_the_horizon_is_the_last_action_of_an_earlier_step_that_was_seen_to_work():
    timeline = Timeline()
    timeline.act(1)
    timeline.begin_step(2)
    timeline.confirm()
    timeline.act(3)
    timeline.confirm()
    assert timeline.times() == Times(horizon=1, last_action=3, step=2)
    timeline.begin_step(4)
    timeline.act(5)
    timeline.begin_step(6)
    assert timeline.times() == Times(horizon=3, last_action=5, step=5)


SEEN = st.lists(st.sampled_from([seen for sides in OBSERVED.values() for seen, _ in sides]), max_size=4, unique_by=id)


@given(SEEN, st.sampled_from([MACHINE, None]), st.sampled_from(list(Reason)))
def test_ui_needs_every_layer_below_to_be_ok_and_each_state_has_grounds(seen, machine, reason):
    found = diagnose(evidence(*seen, reason=reason), ProbeResults(machine))
    assert [status.layer for status in found.ladder] == list(Layer)[:-1]
    assert all(status.grounds for status in found.ladder)
    assert (found.likely == "ui") == all(status.state == "ok" for status in found.ladder[:-1] if status.applies)
