"""`looks-like` passes on what a person would call the same, and on nothing else."""

import dataclasses

import pytest
from PIL import Image

from tests.engine.trust.conftest import url_of

CARD = """<style>body { font: 13px sans-serif } .card { width: 300px; padding: 12px; border: 1px solid #ddd }
    button { background: #1976d2; color: white; border: 0; padding: 8px; border-radius: 4px }</style>
    <div class=card><h2>Order</h2><p>Total: <span>1,286.00</span> for three items, by post</p>
    <button>Pay</button></div>"""


@pytest.fixture
def compare(each_browser, aite, tmp_path):
    """Writes the baseline from the first page, and gives the failure on the second."""
    runner = aite._runner

    def run(markup, line, headers, *, updates):
        runner.commands.test.options = dataclasses.replace(runner.options, updates_baselines=updates)
        script = tmp_path / "case.aite"
        # Only this one is read again: the run's other scripts were parsed at collection, and their tests need that.
        runner.options.worker.linker._parsed.pop(aite._from_root(script), None)
        script.write_text(f'test "T"\n{headers}\nstart "${{page}}"\nstep "S"\n{line}', encoding="utf-8")
        try:
            aite.run(script, page=url_of(markup))
        except AssertionError as error:
            return error.command
        finally:
            aite.result.steps.clear()
            aite.result.warnings.clear()

    def compare(before, after, line='verify looks-like:"page"', headers=""):
        failed = before and run(before, line, headers, updates=True)
        assert not failed, failed.message
        return run(after, f"{line} timeout:100ms" * ("timeout:" not in line) or line, headers, updates=False)

    compare.images = lambda: [Image.open(path).convert("RGB") for path in tmp_path.glob("case.aite.baselines/*/*.png")]
    return compare


def styled(rule):
    return f"{CARD}<style>{rule}</style>"


CHANGES = {
    "one digit": CARD.replace("1,286", "1,288"),
    "a comma for a point": CARD.replace("6.00", "6,00"),
    "a button's colour": styled("button { background: #1976c8 }"),
    "a text's colour": styled("span { color: #444 }"),
    "a border's colour": styled(".card { border-color: #c4c4c4 }"),
    "a move by one pixel": styled("button { margin-left: 1px }"),
    "an underline": styled("span { text-decoration: underline }"),
    "round corners": styled("button { border-radius: 8px }"),
}
SAME = {
    "text that is drawn softly": styled(".card { will-change: transform; transform: translate(0.2px, 0.2px) }"),
    "an edge that is drawn softly": styled("button { transform: translate(0.3px, 0.3px) rotate(0.001deg) }"),
    "a layer of its own": styled(".card { will-change: transform }"),
    "a fade-in": styled("@keyframes in { from { opacity: 0 } } .card { animation: in 60s }"),
}


@pytest.mark.parametrize("changed", CHANGES.values(), ids=CHANGES)
@pytest.mark.slow
def test_a_small_change_fails(compare, changed):
    failed = compare(CARD, changed)
    assert (failed.reason, list(failed.comparison.images())) == ("mismatch", ["expected", "actual", "difference"])


@pytest.mark.parametrize("name", SAME)
@pytest.mark.slow
def test_anti_aliasing_and_animations_do_not(compare, each_browser, name):
    if each_browser == "firefox" and name.endswith("softly"):
        pytest.skip("Firefox moves the pixels, which docs/guide/firefox.md says")
    assert compare(CARD, SAME[name]) is None


def test_a_missing_baseline_fails_and_is_not_written(compare):
    failed = compare(None, CARD)
    assert (failed.reason, list(failed.comparison.images()), compare.images()) == ("unlocked", ["actual"], [])


def test_a_tolerance_is_a_share_of_the_pixels(compare):
    line = "verify css:.card looks-like:card tolerance:1%"
    assert compare(CARD, CHANGES["one digit"], line) is None
    assert compare(None, CHANGES["a button's colour"], line).reason == "mismatch"


@pytest.mark.slow
def test_a_spinner_and_a_caret_stand_still(compare):
    spinner = (
        "<style>@keyframes turn { to { rotate: 1turn } } b { display: inline-block; animation: turn 1s infinite "
        "}</style>"
    )
    page = f"{spinner}<b>Wait</b><input autofocus>"
    assert compare(page, page, "sleep 300ms\nverify looks-like:page") is None
    assert compare(None, page, "sleep 800ms\nverify looks-like:page") is None


def test_a_page_that_keeps_changing_is_never_a_baseline(compare):
    page = (
        "<p>0</p><script>(function go() { document.querySelector('p').textContent++; requestAnimationFrame(go) "
        "})()</script>"
    )
    failed = compare(None, page)
    assert (failed.reason, list(failed.comparison.images())) == ("timeout", ["previous", "actual", "difference"])


@pytest.mark.slow
def test_a_late_image_is_waited_for(compare):
    svg = "%3Csvg xmlns='http://www.w3.org/2000/svg'%3E%3Crect width='99' height='99' fill='red'/%3E%3C/svg%3E"
    page = (
        f'<p style="height: 50px; background: url(&quot;/answer?wait=1500&h=Content-Type: '
        f'image/svg%2Bxml&body={svg}&quot;)">Hi'
    )
    assert compare(page, page, "verify looks-like:page timeout:5s") is None
    assert compare.images()[0].getpixel((50, 50)) == (255, 0, 0)


def test_a_mask_leaves_out_its_element_alone(compare):
    page = "<p>Total 5</p><time>{}</time>"
    assert compare(page.format("1 minute ago"), page.format("12 hours and more ago"), headers="mask css:time") is None
    assert compare(None, page.replace("5", "6").format("now"), headers="mask css:time").reason == "mismatch"
    assert compare(None, page.format("1 minute ago")).reason == "mismatch"


MAP = "<h1>Total 5</h1><div class=map style='width: 400px; height: 300px; background: {}'></div>"
DIALOG = (
    "<dialog style='margin: 150px 99px'>Pay {}</dialog><script>document.querySelector('dialog').showModal()</script>"
)
UNDER_MASKS = {
    "a dialog on top": (MAP.format("red") + DIALOG.format(5), MAP.format("red") + DIALOG.format(9)),
    "a new dialog": (
        MAP.format("red"),
        MAP.format("red") + DIALOG.format(9) + "<style>::backdrop { opacity: 0 }</style>",
    ),
    "a mask that grows": (MAP.format("red"), MAP.format("red; position: fixed; top: 0")),
    "an error in its place": (MAP.format("red"), "<h1>Total 5</h1><div>Error</div>"),
}


@pytest.mark.parametrize(("before", "after"), UNDER_MASKS.values(), ids=UNDER_MASKS)
@pytest.mark.slow
def test_a_mask_hides_nothing_else(compare, before, after):
    assert compare(before, before.replace("red", "green"), headers="mask css:.map") is None
    assert compare(None, after, headers="mask css:.map").reason == "mismatch"


def test_a_mask_over_everything_proves_nothing(compare):
    assert "nothing to compare" in compare(None, CARD, "verify css:button looks-like:pay", "mask css:.card").message


@pytest.mark.parametrize("headers", ["", 'device "Pixel 7"'], ids=["desktop", "phone"])
@pytest.mark.parametrize(
    "subject", ["looks-like:all full-page", "css:main looks-like:all", "css:footer looks-like:all"]
)
@pytest.mark.slow
def test_what_lies_below_the_viewport_is_compared(compare, subject, headers):
    page = (
        "<main style='text-align: right'><div style='height: 2500px'>Top</div><footer><time>{}</time><br>Sum "
        "{}</footer>"
    )
    line, headers = f"verify {subject}", f"{headers}\nmask css:time"
    assert compare(page.format("Monday", 5), page.format("Friday", 5), line, headers) is None
    assert compare(None, page.format("Monday", 6), line, headers).reason == "mismatch"


@pytest.mark.slow
def test_a_phone_is_still_one_after_a_full_page_screenshot(compare, aite):
    page = "<style>@media (hover: hover) { p { background: red } }</style><p style='height: 3000px'>Tall"
    assert compare(page, page, "verify looks-like:all full-page", 'device "Pixel 7"') is None
    assert compare.images()[0].getpixel((200, 200)) == (255, 255, 255)
    assert aite.evaluate("matchMedia('(pointer: coarse)').matches")


@pytest.mark.slow
def test_a_phone_s_focus_ring_does_not_depend_on_earlier_pages(compare):
    page = "<meta name=viewport content='width=device-width'><input autofocus>"
    assert compare(page, page, headers='device "Pixel 7"') is None
    assert (229, 151, 0) not in [colour for _, colour in compare.images()[0].getcolors(1000)]


def test_another_size_fails_whatever_the_tolerance(compare):
    failed = compare(CARD, styled(".card { width: 301px }"), "verify css:.card looks-like:card tolerance:50%")
    assert (failed.wanted[:3], failed.found[:3]) == ("326", "327")
