import errno
import socketserver
import threading
import time

import pytest

from fixtures.faults import dead_port
from pytest_aite.diagnosis.probe_results import NetworkPath
from pytest_aite.diagnosis.probe_targets import ProbeTarget
from pytest_aite.diagnosis.probes import ProbeSettings, connecting, probe
from pytest_aite.diagnosis.probes.budget import Budget
from pytest_aite.diagnosis.probes.chrome_settings import is_proxied, mapped

RULES = ("--host-resolver-rules=MAP a.test 127.0.0.1:81, MAP *.b.test [::1], MAP * ~NOTFOUND, EXCLUDE c.test",)


@pytest.mark.parametrize(
    ("host", "to"),
    [("a.test", ("127.0.0.1", 81)), ("x.b.test", ("::1", 80)), ("c.test", ("c.test", 80)), ("d", (None, 80))],
)
def test_probes_go_where_chrome_was_sent(host, to):
    assert mapped(host, 80, RULES) == to


def test_a_host_behind_a_proxy_is_not_probed(monkeypatch, tmp_path):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "near.test")
    assert [is_proxied(f"https://{host}.test/", ()) for host in ("far", "near")] == [True, False]
    assert not is_proxied("https://far.test/", ("--no-proxy-server",))
    (reading,) = probe([ProbeTarget("https://far.test/")], ProbeSettings(tmp_path, RULES)).hosts
    assert (reading.unprobed, reading.system) == ("it is reached through a proxy", None)


def test_a_refusal_is_waited_for_as_long_as_windows_takes_to_report_it(monkeypatch):
    def refuse_late(address, timeout):
        raise ConnectionRefusedError(errno.ECONNREFUSED, "refused") if timeout > 2.1 else TimeoutError

    monkeypatch.setattr(connecting, "IS_WINDOWS", True)
    monkeypatch.setattr(connecting.socket, "create_connection", refuse_late)
    way = NetworkPath("127.0.0.1", 81)
    connecting.walk(way, ("127.0.0.1", "::1"), ProbeTarget("http://localhost:81/"), Budget(float("inf")))
    assert way.connect.error == "ERR_CONNECTION_REFUSED"


@pytest.mark.slow
def test_a_server_that_says_nothing_is_given_up(tmp_path):
    with dead_port(is_silent=True) as port:
        targets = [ProbeTarget(f"{scheme}://127.0.0.1:{port}/", may_fetch=True) for scheme in ("http", "https")]
        plain, secure = (one.way for one in probe(targets, ProbeSettings(tmp_path)).hosts)
    assert (plain.connect.error, plain.fetch.error, secure.handshake.error) == (None, "ERR_TIMED_OUT", "ERR_TIMED_OUT")


def test_early_hints_are_not_the_response(tmp_path):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            b"".join(iter(self.rfile.readline, b"\r\n"))
            self.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 503 Down\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        target = ProbeTarget(f"http://127.0.0.1:{server.server_address[1]}/", may_fetch=True)
        assert probe([target], ProbeSettings(tmp_path)).hosts[0].way.status == 503


def test_the_budget_does_not_wait_for_a_probe_that_never_ends():
    never, done = threading.Event(), threading.Event()
    Budget(time.monotonic() + 0.1).run_all([(never.wait,), (done.set,)])
    never.set()
    assert done.wait(60)
