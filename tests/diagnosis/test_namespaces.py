"""Faults of the network and the machine, each made in namespaces of the test's own, which no packet leaves."""

import json
import os
import sys

import pytest
import trustme

from fixtures.faults import trust
from tests.helpers.project import PYTEST, ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.serial,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these namespaces"),
]

# Chrome gives up its requests when an interface changes, so none may do so late.
INTERFACE = """
ip link add near type veth peer name far
ip link set near addrgenmode none
ip link set far addrgenmode none
ip address add 10.9.0.2/24 dev near
ip link set near up
ip link set far up
until [ "$(ip link | grep -c "state UP")" = 2 ]; do sleep 0.05; done
"""
GATEWAY = f"{INTERFACE}ip route add default via 10.9.0.1\n"
# The gateway's hardware address is known, and what is sent there is dropped.
BLACK_HOLE = f"{GATEWAY}ip neighbour add 10.9.0.1 lladdr 02:00:00:00:00:01 dev near\n"
SERVICES = """
import contextlib
from pathlib import Path

import pytest
import trustme

from fixtures.faults import Record, dns_serving, tls_for
from fixtures.server import serving

RIGHT, WRONG = Record("10.9.0.2"), Record("10.9.0.3")
NAMES = ("good", "expired", "other", "stranger", "future", "down")
YEAR = 365


@pytest.fixture(scope="session", autouse=True)
def services():
    trusted = trustme.CA.from_pem(Path("ca.pem").read_bytes(), Path("ca.key").read_bytes())
    zone = {f"{name}.test": RIGHT for name in NAMES}
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        enter(dns_serving(zone | {"wrong.test": WRONG, "late.test": Record("10.9.0.2", 4), "moved.test": WRONG}))
        enter(dns_serving(zone | {name: RIGHT for name in ("wrong.test", "late.test", "missing.test")}, port=5300))
        enter(serving(8000, "10.9.0.2"))
        enter(serving(8441, "10.9.0.2", tls=tls_for(trusted, "good.test")))
        enter(serving(8442, "10.9.0.2", tls=tls_for(trusted, "expired.test", (-30, -2))))
        enter(serving(8443, "10.9.0.2", tls=tls_for(trustme.CA(), "stranger.test")))
        ahead = tls_for(trusted, "future.test", (YEAR - 9, YEAR + 9))
        enter(serving(8444, "10.9.0.2", tls=ahead, clock_lead=YEAR * 86400))
        yield
"""


def inside(project, set_up, command, dns="127.0.0.1", env=None):
    project.write("resolv.conf", f"nameserver {dns}\n")
    script = f'ip link set lo up\nmount --bind resolv.conf /etc/resolv.conf\n{set_up}\nexec "$@"'
    own = {"AITE_CHROME_ARGS": "--no-proxy-server", "PYTHONPATH": str(ROOT), "PATH": f"{os.environ['PATH']}:/usr/sbin"}
    unshared = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-ec", script, "sh", *command]
    return project.execute(unshared, own | (env or {}))


def write_visits(project, addresses):
    check = 'verify text:"Welcome" timeout:1s'
    tests = (f'test "{name}"\nstep "Open"\n{line}\n{check}\n' for name, line in addresses.items())
    project.write("visits.aite", "".join(tests))


def conclusions(outcome):
    assert outcome.code == 1, outcome.output
    return {name: (one["likely"], one["summary"]) for name, one in outcome.diagnoses.items()}


def rungs(diagnosis):
    return {one["layer"]: (one["state"], " | ".join(one["grounds"])) for one in diagnosis["ladder"] if one["applies"]}


@pytest.mark.parametrize(
    ("set_up", "layer", "words"),
    [
        ("", "link", "no network interface"),
        (INTERFACE, "route", "no route to"),
        (GATEWAY, "route", "the gateway 10.9.0.1 does not answer"),
    ],
    ids=["no interface", "no route", "silent gateway"],
)
def test_a_broken_way_is_blamed_and_not_the_name_or_the_server(project, set_up, layer, words):
    visits = {
        "By address": 'goto "http://192.0.2.7/" timeout:2s',
        "By name": 'goto "http://shop.test/" timeout:2s',
        "By request": 'request GET "http://192.0.2.7/" timeout:2s',
    }
    write_visits(project, visits)
    found = conclusions(inside(project, set_up, PYTEST, dns="192.0.2.53"))
    assert {name: likely for name, (likely, _) in found.items()} == dict.fromkeys(visits, layer), found
    assert all(words in summary.lower() for _, summary in found.values()), found


def test_a_connect_timeout_is_tcp_and_without_probes_cannot_be_placed(project):
    write_visits(
        project, {"Open": 'goto "http://192.0.2.7/" timeout:2s', "Call": 'request GET "http://192.0.2.7/" timeout:2s'}
    )
    outcome = inside(project, BLACK_HOLE, PYTEST)
    expected = ("tcp", "A connection to 192.0.2.7:80 fails: the server never took the connection.")
    assert conclusions(outcome) == {"Open": expected, "Call": expected}
    assert rungs(outcome.diagnoses["Open"])["route"] == ("ok", "192.0.2.7 is behind near and the gateway 10.9.0.1")
    unprobed = conclusions(inside(project, BLACK_HOLE, [*PYTEST, "--aite-no-probes"]))
    assert [likely for likely, _ in unprobed.values()] == ["unknown", "unknown"]


@pytest.fixture
def internet(project, tmp_path):
    """Runs a command beside DNS servers and sites that Chrome has been taught to trust."""
    authority = trustme.CA()
    project.write("ca.pem", authority.cert_pem.bytes())
    project.write("ca.key", authority.private_key_pem.bytes())
    project.write("conftest.py", SERVICES)
    project.write("aite.config.json", '{"reference_dns": "127.0.0.1:5300"}')
    env = trust(authority, tmp_path / "home")
    return lambda *command: inside(project, f"{INTERFACE}ip address add 10.9.0.3/24 dev near", command, env=env)


def test_names_and_certificates(project, internet):
    expected = {
        "http://good.test:8000/answer?body=Hi": ("ui", 'does not show "Welcome".'),
        "https://good.test:8441/answer?body=Hi": ("ui", 'does not show "Welcome".'),
        "https://good.test:8441/answer?status=500&body=Hi": ("http", "answered 500"),
        "http://down.test:8009/": ("tcp", "nothing is listening"),
        "http://moved.test:8000/": ("tcp", "nothing is listening"),
        "http://wrong.test:8000/answer": ("dns", "gives 10.9.0.3 for wrong.test, which does not serve it"),
        "http://missing.test:8000/": ("dns", "no such name, though the reference server 127.0.0.1 knows it"),
        "http://late.test:8000/": ("dns", "no answer within 2 s"),
        "https://expired.test:8442/": ("tls", "certificate is not valid at this time"),
        "https://other.test:8441/": ("tls", "certificate is for another host"),
        "https://stranger.test:8443/": ("tls", "certificate is not trusted"),
        "https://future.test:8444/": ("machine", "clock is 365 days behind that of future.test"),
    }
    write_visits(project, {url: f'goto "{url}"' + " timeout:2s" * ("late" in url) for url in expected})
    outcome = internet(*PYTEST)
    found = conclusions(outcome)
    assert {
        url: found[url]
        for url, (layer, words) in expected.items()
        if found[url][0] != layer or words not in found[url][1]
    } == {}

    sound = rungs(outcome.diagnoses["https://good.test:8441/answer?body=Hi"])
    assert [state for state, _ in sound.values()] == ["ok"] * 9 + ["suspect"]
    assert "TLS 1.3" in sound["tls"][1]
    assert "has expired" in rungs(outcome.diagnoses["https://expired.test:8442/"])["tls"][1]
    assert "is for good.test" in rungs(outcome.diagnoses["https://other.test:8441/"])["tls"][1]
    assert "127.0.0.1: there is no such name" in rungs(outcome.diagnoses["http://missing.test:8000/"])["dns"][1]


def test_aite_diagnose_gives_the_same_ladder(project, internet):
    project.write(
        "test_command.py",
        """
        import subprocess, sys

        def test_it():
            for name, arguments in {
                "good": ["https://good.test:8441/answer?body=Hi"],
                "expired": ["https://expired.test:8442/", "--json"],
            }.items():
                command = [sys.executable, "-c", "from pytest_aite.cli import app; app()", "diagnose", *arguments]
                done = subprocess.run(command, capture_output=True, text=True)
                with open(name, "w") as file:
                    file.write(f"{done.returncode}\\n{done.stdout}{done.stderr}")
        """,
    )
    write_visits(project, {"Expired": 'goto "https://expired.test:8442/"'})
    in_test = internet(*PYTEST).diagnoses["Expired"]
    code, _, printed = (project.folder / "expired").read_text().partition("\n")
    by_command = json.loads(printed)
    assert (code, by_command["summary"]) == ("1", in_test["summary"])
    assert [one["state"] for one in by_command["ladder"]] == [one["state"] for one in in_test["ladder"]]

    lines = (project.folder / "good").read_text().splitlines()
    assert lines[:2] == ["0", "No fault was seen in any layer."], lines
    assert [line.split()[1] for line in lines[3:] if line[0] != " "] == ["ok"] * 9 + ["not"]
    assert any("fetched again without the browser or its cookies: 200" in line for line in lines)


def test_a_full_disk(project):
    project.write("page.html", "<h1>Hello</h1>")
    write_visits(project, {"Open": 'goto "file:page.html"'})
    (project.folder / "small").mkdir()
    command = ["sh", "-c", '"$@"; cp -a small/. results; exit 1', "sh", *PYTEST, "--aite-results=small"]
    found = conclusions(inside(project, "mount -t tmpfs -o size=20m tmpfs small", command))
    assert found["Open"][0] == "machine"
    assert "of disk for results left" in found["Open"][1]
