import json
import signal
import subprocess
import time

import pytest

from fixtures.server import OUTSIDE_HOST
from pytest_aite.engine.observers.audit.axe import find_axe
from tests.helpers.project import AITE
from tests.helpers.systems import needs_browser
from tests.helpers.viewing import viewing
from tests.tools.explore.conftest import QUIET, site_of

ROOMS = {f"/{name}": f"<h1>{name}</h1><p>{{{{ {name} }}}}</p>" for name in ("hall", "attic", "cellar", "porch")}
HOUSE = {"/": "".join(f'<p><a href="{path}">To the {path[1:]}</a></p>' for path in ROOMS), **ROOMS}
WRITES = """
    <form method="post" action="/notes"><label>Note <input name="note"></label> <button>Save</button></form>
    <button onclick="fetch('/likes', {method: 'POST'})">Like</button>
    <button onclick="fetch('/drafts/1', {method: 'DELETE'})">Delete the draft</button>
    <button onclick="fetch('/boom', {method: 'POST'})">Launch</button>
"""


def writes_in(asked):
    return sorted({request for request in asked if not request.startswith(("GET", "HEAD"))})


@pytest.mark.parametrize(
    ("arguments", "config", "said"),
    [
        ([f"http://{OUTSIDE_HOST}/"], {"base_url": f"http://{OUTSIDE_HOST}/"}, f"{OUTSIDE_HOST} is not allowed"),
        (["localhost:8000"], {}, "begins with http://"),
        (["http://mia:word@127.0.0.1/"], {}, "holds a name or a password"),
        (["http://127.0.0.1/shop", "--prefix=/admin"], {}, "does not lie under the prefix"),
        (["http://127.0.0.1/", "--password-env=hunter2"], {}, "--password-env does not name"),
        (["http://127.0.0.1/", "--baseline=none.json"], {}, "there is no none.json"),
        (["http://127.0.0.1/", "--baseline=pytest.ini"], {}, "pytest.ini cannot be read"),
        pytest.param(
            ["http://127.0.0.1/"], {"audit": {"off": ["seo-titel"]}}, 'did you mean "seo-title"', marks=needs_browser
        ),
        (["http://127.0.0.1/"], {"explore": {"max_state": 1}}, 'did you mean "max_states"'),
        pytest.param(["http://127.0.0.1/"], {"audit": {"axe": "pytest.ini"}}, "is not axe-core", marks=needs_browser),
        pytest.param(["http://127.0.0.1:1023/"], {}, "ERR_CONNECTION_REFUSED", marks=needs_browser),
        (["--resume"], {}, "no unfinished exploration"),
    ],
)
def test_what_cannot_be_explored_is_refused_and_leaves_nothing(expedition, arguments, config, said):
    expedition.configure(**config)
    outcome = expedition.explore(*arguments)
    assert (outcome.code, said in outcome.output, "hunter2" in outcome.output) == (3, True, False), outcome.output
    assert list(expedition.folder.glob("results/*")) == []


@pytest.mark.slow
def test_off_loopback_nothing_is_written_without_leave(expedition):
    asked = []
    with site_of({"/": WRITES, "/notes": "<p>Saved</p>", "/likes": "", "/drafts/1": ""}, asked) as local:
        url = local.replace("127.0.0.1", OUTSIDE_HOST)
        expedition.configure(allow=[OUTSIDE_HOST], explore={"max_rate": 100})
        expedition.explore(url)
        assert (writes_in(asked), expedition.rules) == ([], ["plain-http"])
        assert sum("--submit" in one["reason"] for one in expedition.found["withheld"]) == 3
        expedition.configure(allow=[OUTSIDE_HOST], explore={"allow": ["delete"], "avoid": "launch", "max_rate": 100})
        expedition.explore(url, "--submit")
    assert writes_in(asked) == ["DELETE /drafts/1", "POST /likes", "POST /notes"]


@pytest.mark.slow
def test_it_stays_in_its_scope_however_it_is_led_out(expedition):
    asked, elsewhere = [], []
    with site_of({"/": "<p>Elsewhere</p>"}, elsewhere) as other:
        ways = f"""<a href="/shopping">Beside</a> <a href="{other}/">Abroad</a> <a href="/shop/away">Onward</a>
            <button onclick="location = '{other}/'">Jump</button> <button onclick="window.open('{other}/')">Pop</button>
            <button onclick="window.open('/shop/window')">Window</button>
            <button onclick="document.open()">Wipe</button> <a href="/shop/tab" target="_blank">Tab</a>"""
        pages = {
            "/shop": ways,
            "/shop/away": (302, "/outside"),
            "/shop/window": "<p>One</p>",
            "/shop/tab": "<p>Two</p>",
        }
        with site_of(pages, asked) as url:
            outcome = expedition.explore(f"{url}/shop")
    assert (set(expedition.paths), outcome.code) == ({"/shop", "/shop/tab", "/shop/window"}, 1), outcome.output
    assert (elsewhere, [one for one in asked if "/shopping" in one or "/outside" in one]) == ([], [])
    assert "--prefix widens it" in outcome.output


@pytest.mark.slow
def test_budgets_end_it_and_resuming_gives_what_one_run_gives(expedition):
    def essence():
        return expedition.paths, [(one["id"], one["places"], one["steps"]) for one in expedition.found["findings"]]

    with site_of(HOUSE) as url:
        expedition.explore(url)
        whole = essence()
        assert "The budget of states ran out. 3 moves are left" in expedition.explore(url, "--max-states=2").output
        assert "The time ran out" in expedition.explore("--resume", "--max-seconds=0.001").output
        assert "--prefix differs" in expedition.explore("--resume", "--prefix=/hall").output
        assert expedition.explore(url, "--resume").code == 1
        assert (essence(), len(list(expedition.folder.glob("results/2*")))) == (whole, 2)
        outcome = expedition.explore(url, "--max-depth=0")
    assert (outcome.code, expedition.paths, "deeper than --max-depth" in outcome.output) == (0, ["/"], True)


@pytest.mark.slow
def test_the_rate_holds_requests_apart(expedition):
    class Timed(list):
        def append(self, request):
            super().append(time.monotonic())

    times = Timed()
    with site_of({"/": '<a href="/a">One</a> <a href="/b">Two</a>', "/a": "<p>A</p>", "/b": "<p>B</p>"}, times) as url:
        expedition.explore(url, "--max-rate=1")
    assert len(times) >= 5
    assert times[-1] - times[0] >= len(times) - 1.5


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_what_was_found(expedition, number):
    with site_of(HOUSE) as url:
        command = [*AITE, "explore", url, "--max-rate=2"]
        with subprocess.Popen(
            command, cwd=expedition.folder, env=expedition.env, stdout=subprocess.PIPE, text=True
        ) as process:
            next(line for line in process.stdout if "placeholder-text" in line)
            process.send_signal(number)
            assert "--resume goes on" in process.communicate(timeout=60)[0]
        assert (process.returncode, expedition.found["ended"], expedition.rules[0]) == (
            2,
            "interrupted",
            "placeholder-text",
        )
        assert (expedition.latest / "report.html").exists()
        expedition.explore("--resume")
    assert (sorted(expedition.paths), len(expedition.rules)) == (sorted(HOUSE), len(ROOMS))


@pytest.mark.slow
def test_an_app_that_goes_down_is_no_clean_result(expedition):
    class Failing(dict):
        def get(self, path, default):
            self.views = getattr(self, "views", 0) + (path == "/")
            return (503, "") if self.views > 1 else "<button>One</button> <button>Two</button>"

    with site_of(Failing()) as url:
        outcome = expedition.explore(url)
    assert (outcome.code, expedition.found["moves_left"]) == (3, 2), outcome.output
    assert "the app has stopped answering" in outcome.output


@pytest.mark.slow
def test_a_baseline_lets_known_findings_pass_on_any_host(expedition):
    pages = {"/": '<p>Lorem ipsum</p><a href="/hall">Hall</a>', "/hall": "<p>Fine</p>"}
    with site_of(pages) as url:
        assert expedition.explore(url, "--fail-on=high").code == 0
    text = (expedition.latest / "findings.json").read_text()
    expedition.write("known.json", text.replace("\n", "\r\n").encode("utf-16"))
    with site_of(pages) as url:
        outcome = expedition.explore(url, "--baseline=known.json")
        assert (outcome.code, expedition.found["findings"][0]["is_new"]) == (0, False), outcome.output
        for hall in ("<p>Lorem ipsum</p>", '<p id="a">Fine</p><p id="a">Fine</p>'):
            pages["/hall"] = hall
            outcome = expedition.explore(url, "--baseline=known.json")
            assert (outcome.code, "New since the baseline: 1" in outcome.output) == (1, True), outcome.output
    expedition.write("known.json", json.dumps(json.loads(text) | {"version": 2}))
    assert "a newer release wrote it" in expedition.explore(url, "--baseline=known.json").output


@pytest.mark.slow
def test_a_consent_dialog_is_answered_for_the_pages_behind_it(expedition):
    consent = """<dialog><button onclick="localStorage.ok = 1; this.parentNode.close()">Accept</button></dialog>
        <script>localStorage.ok || document.querySelector("dialog").showModal()</script>"""
    pages = {"/": f'<a href="/hall">Hall</a>{consent}', "/hall": f'<button onclick="nothing()">Ring</button>{consent}'}
    with site_of(pages) as url:
        expedition.explore(url)
        (failure,) = expedition.run_scripts(expedition.latest / "findings").failures.values()
    assert "nothing is not defined" in failure["found"]


@pytest.mark.slow
def test_a_pages_text_stays_text(expedition):
    hostile = '&lt;img src=x onerror="document.title=1"&gt; ${env.HOME} \\ # &#27;[2J'
    button = f"<button onclick=\"throw Error('a\\n  goto /b\\r')\">{hostile.replace('&#27;', '')}</button>"
    with site_of({"/": f"<h1>{hostile}</h1><p>Lorem ipsum {hostile}</p>{button}"}) as url:
        outcome = expedition.explore(url)
        assert (expedition.rules, "\x1b" in outcome.output) == (["exception", "placeholder-text"], False)
        failures = expedition.run_scripts(expedition.latest / "findings").failures
    assert [command["source"][:14] for command in failures.values()] == ["verify healthy"] * 2
    with viewing(expedition.latest / "report.html") as viewer:
        assert viewer.value_of("document.querySelectorAll('[onerror]').length") == 0
        assert "<img src=x" in viewer.value_of("document.body.textContent")


@pytest.mark.smoke
def test_a_project_adds_rules_and_its_own_axe(expedition):
    expedition.write(
        "conftest.py",
        """
        from pytest_aite.audit import Fault, rule

        @rule("no-marquee", "high", "Text moves", probe="document.querySelectorAll('marquee').length")
        def no_marquee(visit):
            if visit.probed["no-marquee"]:
                yield Fault(f"{visit.page.heading} moves")

        def pytest_aite_rules(config):
            return [no_marquee]
        """,
    )

    axe = find_axe(expedition.folder, None)
    source = axe.source.replace(f"axe v{axe.version}", "axe v4.99.0")
    expedition.write("node_modules/axe-core/axe.min.js", source.encode())
    expedition.configure(audit={"off": [*QUIET[1:], "axe-region", "axe-landmark-one-main", "axe-marquee"]})
    with site_of({"/": "<h1>News</h1><marquee>Hot tea</marquee>"}) as url:
        expedition.explore(url)
        assert (expedition.rules, expedition.found["axe"]) == (["no-marquee"], "4.99.0, from node_modules")
        (failure,) = expedition.run_scripts(expedition.latest / "findings").failures.values()
    assert failure["found"] == "no-marquee: News moves"
    listed = expedition.execute([*AITE, "rules"]).output.split("\n")
    assert [line.split()[1] for line in listed if line.startswith(("no-marquee", "h1-count"))] == ["off", "high"]
