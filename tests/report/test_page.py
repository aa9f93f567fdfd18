"""report.html, made from results with no run behind them."""

import io
from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pytest_aite.report.differences import differences
from pytest_aite.report.gallery import Gallery
from pytest_aite.report.html import render_report
from pytest_aite.report.store import write_report
from pytest_aite.results import CommandResult, MockResult, Place, Repair, RunResult, StepResult, TestResult
from pytest_aite.results.diagnosis import Diagnosis, LayerStatus, SeenMessage, SeenRedirect, SeenRequest
from pytest_aite.results.fingerprints import Descriptor
from tests.helpers.viewing import viewing

PICTURE = "shots/a/001-01.png"


def result_with(text, status="failed"):
    """A test in which every text that a page or a person could choose is this one."""
    request = SeenRequest(
        **dict.fromkeys(("method", "url", "kind", "error", "address", "security", "body"), text),
        redirects=[SeenRedirect(status=302, url=text)],
        headers={text: text},
        before_ms=1,
        fault="http",
    )
    diagnosis = Diagnosis(
        likely="http",
        blame="app",
        summary=text,
        security=text,
        ladder=[LayerStatus(layer="http", state="failed", grounds=[text])],
        requests=[request, request.model_copy(update={"noise": text})],
        messages=[SeenMessage(kind=text, text=text, place=text, before_ms=1)],
    )
    repair = Repair(
        **dict.fromkeys(("target", "proposal", "change", "script", "runner_up"), text),
        outcome="repaired",
        score=0.9,
        old=Descriptor(kind="button", words=text),
        new=Descriptor(kind="button", words=f"{text} now"),
        picture=PICTURE,
    )
    command = CommandResult(
        **dict.fromkeys(("file", "source", "message", "wanted", "found", "value", "url"), text),
        line=3,
        via=[Place(file=text, line=1)],
        status=status,
        reason="mismatch",
        candidates=[text],
        picture=PICTURE,
        repair=repair if status != "passed" else None,
        diagnosis=diagnosis,
    )
    return TestResult(
        **dict.fromkeys(("id", "name", "file", "message"), text),
        **{name: [text] for name in ("tags", "covers", "warnings", "downloads")},
        line=1,
        status=status,
        mocks=[MockResult(source=text, answered=1)],
        steps=[StepResult(name=text, line=2, status=status, commands=[command], picture=PICTURE)],
    )


def run_of(*tests, **facts):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    return RunResult(id="run", started=now, finished=now, aite_version="1", tests=list(tests), **facts)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags += [] if tag == "mark" else [(tag, attributes)]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / PICTURE).parent.mkdir(parents=True)
    Image.new("RGB", (1280, 720), "teal").save(folder / PICTURE)
    return folder


HOSTILE = [
    "<script>",
    "</style>",
    "</pre>",
    '"',
    "'",
    "<!--",
    "<img src=x onerror=y>",
    "&lt;",
    "{{ 7 * 7 }}",
    "\u202e",
    "\0",
]
TEXTS = st.lists(st.one_of(st.sampled_from(HOSTILE), st.text(max_size=5)), min_size=1, max_size=6).map("".join)


@pytest.mark.slow
@given(TEXTS.filter(str.strip))
def test_any_text_comes_out_as_text(folder, text):
    plain, page = (Parsed(render_report(run_of(result_with(one), script_errors=[one]), folder)) for one in ("zq", text))
    assert page.tags == plain.tags
    assert not {"\0", "\u202e"} & set(page.text)
    if text.isprintable() and "'" not in text:
        assert page.text.count(text) >= plain.text.count("zq")


@given(st.text(), st.text(), st.sampled_from([1, 700]))
def test_a_difference_keeps_both_texts_whole_and_leaves_the_same_rest(wanted, found, repeats):
    wanted = "a " * repeats + wanted
    sides = differences(wanted, found)
    assert ["".join(text for text, _ in side) for side in sides] == [wanted, found]
    assert len({"".join(text for text, differs in side if not differs) for side in sides}) == 1


def test_whole_words_and_numbers_are_marked():
    assert differences("Pay 12.50 now", "Pay 12.80 now")[1] == [("Pay ", False), ("12.80", True), (" now", False)]


def test_failures_come_first_with_their_pictures_and_the_rest_are_links(folder):
    tests = [result_with(f"{status}-test", status) for status in ("passed", "repaired", "failed")]
    page = Parsed(render_report(run_of(*tests), folder))
    assert page.text.index("failed-test") < page.text.index("repaired-test") < page.text.index("passed-test")
    assert "1 failed 2 passed 2 repairs 3 warnings" in " ".join(page.text.split())
    sources = [dict(attributes)["src"][:10] for tag, attributes in page.tags if tag == "img"]
    assert sources == ["data:image", "data:image", PICTURE[:10], "data:image", PICTURE[:10], PICTURE[:10]]


@pytest.mark.parametrize(
    "path", ["../outside.png", "/etc/passwd", "javascript:alert(1)", "shots/../../a.png", "//host/a.png"]
)
def test_a_path_that_is_no_picture_of_the_run_leads_nowhere(folder, path):
    assert (Gallery(folder).link(path), Gallery(folder).carried(path)) == (None, None)


def test_a_picture_that_is_lost_or_broken_is_left_out(tmp_path):
    assert "There is no screenshot" in render_report(run_of(result_with("a")), tmp_path)
    (tmp_path / PICTURE).parent.mkdir(parents=True)
    (tmp_path / PICTURE).write_text("not a screenshot")
    assert "There is no screenshot" in render_report(run_of(result_with("a")), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("size", "scheme"), [((1366, 768), "light"), ((360, 740), "dark")])
def test_in_chrome_it_fits_is_styled_fetches_nothing_and_runs_no_script(folder, size, scheme):
    long = "wide" * 60
    page = write_report(run_of(*(result_with(long, status) for status in ("failed", "repaired", "passed") * 3)), folder)
    page.write_text(page.read_text().replace("</main>", "</main><script>document.title = 'ran'</script>"))
    with viewing(page, size, scheme) as viewer:
        corner = Image.open(io.BytesIO(viewer.picture())).convert("L").getpixel((2, 2))
        assert (corner < 40) if scheme == "dark" else (230 < corner < 250)
        assert viewer.value_of("document.title") == "3 of 9 tests failed · pytest-aite"
        viewer.value_of("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert viewer.value_of("document.documentElement.scrollWidth <= innerWidth")
        assert viewer.count_pictures("img") == 18
        assert viewer.context.test.network.requests() == []
