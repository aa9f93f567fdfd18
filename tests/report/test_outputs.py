"""What a real run leaves: the terminal's text, the outlined pictures, JUnit's properties and pytest-html's rows."""

import html
import json
import re
from xml.etree import ElementTree

import pytest
from mycdp import runtime
from PIL import Image, ImageChops, ImageColor

from pytest_aite.engine.context.outcome import AMBER, BLUE, RED
from tests.benchmarks.cold_reader import CASES, run_case
from tests.helpers.inside import context_of, on_loop
from tests.helpers.project import AITE
from tests.helpers.viewing import viewing

STYLE = (
    "<!doctype html><style>body { margin: 0 } .at { position: absolute; width: 200px; height: 60px; border: 0 }</style>"
)
SCRIPT = """
test "Broken"
  covers J-1 J-2
  timeout 1s
  start "file:page.html"
  step "Read the credit"
    run "read.aite"

test "Sound"
  covers J-3
  start "file:page.html"
  step "Look"
    verify text:"Credit"
"""


@pytest.fixture
def broken(project):
    project.write("page.html", "<p>Credit<p data-testid=credit>&lt;b>-</p><script>null.credit</script>")
    project.write("read.aite", 'step "Read"\nverify testid:credit text:"42"')
    project.write("a.aite", SCRIPT)
    return project


@pytest.mark.slow
def test_the_terminal_shows_the_layer_first_and_junit_has_properties(broken):
    outcome = broken.pytest("--junitxml=junit.xml")
    assert re.search(r"_ Broken _+\nlikely page \(the app\): The page threw: TypeError", outcome.output)
    assert "FAILED a.aite::Broken - [page] mismatch:" in outcome.output
    cases = ElementTree.parse(broken.folder / "junit.xml").iter("testcase")
    failed, passed = ({one.get("name"): one.get("value") for one in case.iter("property")} for case in cases)
    assert failed.pop("aite-diagnosis").startswith("The page threw")
    assert failed == {"aite-reason": "mismatch", "aite-layer": "page", "aite-covers": "J-1 J-2"}
    assert passed == {"aite-covers": "J-3"}
    run_line, command = outcome.tests["Broken"]["steps"][1]["commands"]
    assert run_line["diagnosis"]["likely"] == command["diagnosis"]["likely"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [(), ("--self-contained-html", "-p", "xdist.plugin", "-n", "1")], ids=["linked", "whole"]
)
def test_pytest_html_has_each_item_s_steps_pictures_and_diagnosis(broken, options):
    plugins = ("-p", "pytest_html.plugin", "-p", "pytest_metadata.plugin")
    outcome = broken.pytest(*plugins, "--html=out/all.html", *options)
    page = broken.folder / "out" / "all.html"
    assert outcome.code == 1, outcome.output
    rows = json.loads(html.unescape(re.search(r'data-jsonblob="(.*?)"', page.read_text())[1]))["tests"]
    assert [len(row[0]["extras"]) for row in rows.values()] == [1, 1]
    with viewing(page) as viewer:
        text = viewer.value_of("[...document.querySelectorAll('.aite')].map((one) => one.textContent).join()")
        assert all(part in text for part in ("At fault: the app", "Read the credit", "<b>-", "Look")), text
        assert viewer.count_pictures(".aite img") == 5
        assert viewer.value_of("getComputedStyle(document.querySelector('.aite .verdict')).fontWeight") == "700"


@pytest.mark.smoke
def test_aite_report_makes_the_same_page_from_run_json_alone(broken):
    page = (broken.pytest().results / "latest" / "report.html").resolve()
    first = page.read_text()
    page.unlink()
    (broken.folder / "a.aite").unlink()
    opener = broken.write("opener", '#!/bin/sh\necho "$1" > opened\n')
    opener.chmod(0o755)
    done = broken.execute([*AITE, "report", "--open"], {"BROWSER": str(opener)})
    assert (done.code, done.output.strip(), page.read_text()) == (0, str(page), first)
    assert (broken.folder / "opened").read_text().strip() == page.as_uri()

    broken.write("newer/run.json", '{"version": 99}')
    broken.write("cut/run.json", '{"version": 1, "id": ')
    for name, cause in (
        ("none", "there is no run in none"),
        ("newer", "upgrade pytest-aite"),
        ("cut", "cannot be read"),
    ):
        done = broken.execute([*AITE, "report", name])
        assert (done.code, cause in done.output, "Traceback" in done.output) == (1, True, False)


def drawn_in(outcome, path, colour):
    """The picture, white where it has this colour. None if that is nowhere."""
    picture = Image.open(outcome.results / "latest" / path).convert("RGB")
    apart = ImageChops.difference(picture, Image.new("RGB", picture.size, ImageColor.getrgb(colour))).convert("L")
    drawn = apart.point(lambda value: 255 * (value == 0))
    return drawn if drawn.getbbox() else None


def is_round(drawn, left, top=None, width=200, height=60):
    """With no top, the page may have scrolled."""

    def is_at(top):
        sides = [(x, y) for x in (left - 4, left + width + 4) for y in (top - 4, top + height // 2, top + height + 4)]
        return all(map(drawn.getpixel, sides)) and not drawn.getpixel((left + width // 2, top + height // 2))

    return is_at(top) if top else any(map(is_at, range(4, drawn.height - height - 4)))


@pytest.mark.slow
def test_the_element_the_cover_and_the_look_alike_are_outlined_where_they_are(project):
    other_site = project.site.replace("127.0.0.1", "localhost")
    framed = f"{other_site}/answer?body=<body style='margin:0'><button disabled style='width:400px;height:120px'>Framed"
    project.write(
        "page.html",
        f"""{STYLE}<button class=at style="left: 100px; top: 100px">Save draft</button>
        <button class=at style="left: 500px; top: 100px">Pay</button>
        <div class=at style="left: 450px; top: 90px; width: 400px; height: 200px; background: silver"></div>
        <iframe class=at src="{framed}"
         style="left: 100px; top: 400px; width: 500px; height: 200px; scale: .5; transform-origin: 0 0"></iframe>
        <p class=at style="left: 900px; top: 2000px; margin: 0">Far down</p><p class=at style="top: 4000px">End</p>""",
    )
    lines = {
        "Checked": 'verify role:button name:"Save draft" disabled',
        "Covered": 'click text:"Pay"',
        "Renamed": 'click role:button name:"Save drafts"',
        "Framed": 'click text:"Framed"',
        "Far": 'verify text:"Far down" gone',
        "Unlike": 'click role:button name:"Quit"',
    }
    tests = "".join(f'test "{name}"\nstep "S"\n{line}\n' for name, line in lines.items())
    project.write("a.aite", f'start "file:page.html"\ntimeout 1s\n{tests}')
    outcome = project.pytest("--aite-no-lock")
    pictures = {name: command["picture"] for name, command in outcome.failures.items()}
    assert is_round(drawn_in(outcome, pictures["Checked"], RED), 100, 100)
    assert is_round(drawn_in(outcome, pictures["Covered"], RED), 500)
    assert is_round(drawn_in(outcome, pictures["Covered"], AMBER), 450, None, 400, 180)
    assert is_round(drawn_in(outcome, pictures["Renamed"], AMBER), 100, 100)
    assert is_round(drawn_in(outcome, pictures["Framed"], RED), 100, 400)
    assert is_round(drawn_in(outcome, pictures["Far"], RED), 900)
    assert [drawn_in(outcome, pictures["Unlike"], colour) for colour in (RED, AMBER)] == [None, None]


@pytest.mark.slow
def test_a_repair_is_pictured_before_its_click_leads_away(project):
    project.write(
        "a.aite", 'test "Send"\nstart "file:page.html"\ntimeout 1s\nstep "S"\nclick text:"Send"\nverify text:"Sent"'
    )
    for words in ("Send", "Send now"):
        button = (
            f"""<button class=at style="left: 100px; top: 100px" onclick="this.outerHTML = 'Sent'">{words}</button>"""
        )
        project.write("page.html", STYLE + button)
        outcome = project.pytest("--aite-shots=failures")
    repair = outcome.tests["Send"]["steps"][1]["commands"][0]["repair"]
    assert is_round(drawn_in(outcome, repair["picture"], BLUE), 100, 100)
    page = (outcome.results / "latest" / "report.html").read_text()
    assert "Send<mark> now</mark>" in page
    assert "data:image/" in page


def test_an_outline_is_never_in_the_page(aite):
    async def value_of(expression):
        return (await context_of(aite).page.driver.session.send(runtime.evaluate(expression)))["result"].get("value")

    aite.do('goto "/gate.html"')
    everything = "{subtree: true, childList: true, attributes: true}"
    on_loop(aite, value_of(f"changes = 0; new MutationObserver(() => changes++).observe(document, {everything})"))
    with pytest.raises(AssertionError, match="mismatch"):
        aite.do('verify role:heading text:"Hello" timeout:200ms')
    assert on_loop(aite, value_of("changes + document.getAnimations().length")) == 0


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.truth)
def test_the_first_screen_of_each_report_in_the_cold_reader_kit_gives_its_answer(case, tmp_path):
    outcome = run_case(case, tmp_path)
    with viewing(outcome.results / "latest" / "report.html") as viewer:
        verdict = viewer.value_of("document.querySelector('.verdict').textContent")
        assert re.fullmatch(f"(at fault: )?(probably )?{case.answer}( who is at fault)?", verdict.lower())
        for part in (".likely", "figure"):
            assert viewer.value_of(f"document.querySelector('{part}').getBoundingClientRect().bottom < innerHeight")
