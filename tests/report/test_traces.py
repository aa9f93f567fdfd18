"""A test of trace_page/shop.html fails, and its trace is opened when the shop is no longer there to ask."""

import base64
import io
import json
import mimetypes
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from fixtures.server import Handler, serving
from pytest_aite.report.trace import render_trace
from pytest_aite.results import Status
from pytest_aite.results.traces import Asset, Trace
from tests.helpers.project import AITE, Project
from tests.helpers.viewing import viewing

PAGE = Path(__file__).with_name("trace_page")
CODE = "kiwi-4921-plum-orchard"
FAILED = "Order <i>tea</i>"
RECORDED = "document.querySelector('#stage iframe').contentWindow"
COLOURS = {
    "logo": (0, 128, 0),
    "chart": (0, 0, 255),
    "scene": (255, 255, 0),
    "inserted": (0, 255, 255),
    "imported": (255, 0, 255),
    "tiled": (255, 128, 0),
}


def png_of(name):
    Image.new("RGB", (40, 20), COLOURS[name]).save(data := io.BytesIO(), "png")
    return data.getvalue()


class Shop(Handler):
    def do_GET(self):
        name = self.path[1:]
        if name in ("logo.png", "tile.png"):
            data = png_of({"logo.png": "logo", "tile.png": "tiled"}[name])
        elif name == "shop.ttf":
            data = Path(subprocess.check_output(["fc-match", "-f", "%{file}", "monospace"], text=True)).read_bytes()
        elif name.endswith((".html", ".css")):
            data = (PAGE / name).read_bytes()
        else:
            return super().do_GET()
        self.server.asked.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(name)[0] or "font/ttf")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return self.wfile.write(data)


@pytest.fixture(scope="module")
def shop():
    asked = []
    with serving(handler=Shop, asked=asked) as url:
        yield url, asked


def project_in(folder, url):
    project = Project(folder, url)
    project.env["SHOP_CODE"] = CODE
    project.write("aite.config.json", '{"allow": ["localhost"]}')
    project.write("shop.aite", (PAGE / "shop.aite").read_bytes())
    return project


@pytest.fixture(scope="module")
def failed(shop, tmp_path_factory):
    project = project_in(tmp_path_factory.mktemp("traced"), shop[0])
    project.use_chromium()
    outcome = project.pytest("-p", "xdist", "-n2", "--aite-shots=failures")
    assert outcome.statuses == {FAILED: "failed", "Look": "passed"}, outcome.output
    return project, outcome


@pytest.fixture(scope="module")
def trace(failed):
    (path,) = failed[1].results.glob("latest/traces/*/trace.html")
    return path.resolve()


@pytest.mark.smoke
def test_only_a_failed_test_has_a_trace_and_the_terminal_and_the_report_lead_to_it(failed, trace):
    project, outcome = failed
    named = outcome.tests[FAILED]["trace"]
    assert "trace" not in outcome.tests["Look"]
    assert f"trace:   {trace.relative_to(project.folder.resolve())}" in outcome.output
    report = (outcome.results / "latest/report.html").read_text(encoding="utf-8")
    assert f'href="{named}"' in report
    assert "<script" not in report


@pytest.mark.smoke
def test_scripts_can_use_the_viewer_in_chrome_and_it_asks_the_app_for_nothing(shop, trace, tmp_path):
    url, asked = shop
    project = Project(tmp_path, url)
    project.use_chromium()
    shutil.copy(trace, project.write("viewer.aite", (PAGE / "viewer.aite").read_bytes()).parent)
    asked.clear()
    outcome = project.pytest("--aite-no-lock", "--aite-shots=failures", base_url=False)
    assert outcome.code == 0, outcome.output
    assert asked == []


@pytest.mark.browser
def test_styles_images_fonts_and_canvases_appear_as_they_were_and_no_script_runs(trace):
    with viewing(trace, (1800, 1300)) as viewer:
        loaded = f"{RECORDED}.document.fonts.ready.then((all) => [...all].map((one) => one.family + one.status))"
        assert viewer.value_of(loaded) == ["Shoploaded"]
        viewer.value_of(f"Promise.allSettled([...{RECORDED}.document.images].map((one) => one.decode()))")
        frame = viewer.value_of(f"{RECORDED}.frameElement.getBoundingClientRect().toJSON()")
        left, top, scale = frame["x"], frame["y"], frame["width"] / viewer.value_of(f"{RECORDED}.innerWidth")
        boxes = {
            name: viewer.value_of(f"{RECORDED}.document.getElementById('{name}').getBoundingClientRect().toJSON()")
            for name in COLOURS
        }
        image = Image.open(io.BytesIO(viewer.picture())).convert("RGB")
        seen = {
            name: image.getpixel((left + (box["x"] + 20) * scale, top + (box["y"] + 10) * scale))
            for name, box in boxes.items()
        }
        assert seen == COLOURS
        badge = f"{RECORDED}.document.querySelector('tea-badge').shadowRoot.firstChild"
        assert viewer.value_of(f"{RECORDED}.getComputedStyle({badge}).color") == "rgb(1, 2, 3)"
        assert viewer.value_of(f"{RECORDED}.document.querySelectorAll('script, [onerror]').length") == 0
        for window in ("window", RECORDED):
            assert viewer.value_of(f"{window}.performance.getEntriesByType('resource').length") == 0


@pytest.mark.smoke
def test_no_form_of_a_secret_or_a_password_is_in_the_file(trace):
    text = trace.read_text(encoding="utf-8")
    assert '"kind":"log","text":"[secret]"' in text
    for leak in (CODE, CODE[:7], CODE[7:], base64.b64encode(CODE.encode()).decode()[:20], "written-in-the-script"):
        assert leak not in text


@pytest.mark.smoke
def test_a_merged_run_has_the_trace(failed, trace):
    project, _ = failed
    project.execute([*AITE, "report", "merge", "results/latest", "--results", "merged"])
    (merged,) = project.folder.glob("merged/*-*/run.json")
    (named,) = [test["trace"] for test in json.loads(merged.read_bytes())["tests"] if "trace" in test]
    assert (merged.parent / named).read_bytes() == trace.read_bytes()


@pytest.mark.smoke
@pytest.mark.parametrize(("setting", "count"), [("all", 2), ("off", 0)])
def test_the_option_chooses_the_tests(shop, tmp_path, setting, count):
    outcome = project_in(tmp_path, shop[0]).pytest("--aite-trace", setting, "--aite-shots=failures")
    assert len(list(outcome.results.glob("latest/traces/*/trace.html"))) == count
    assert sum("trace" in test for test in outcome.tests.values()) == count


def test_a_trace_is_cut_to_its_limit_the_largest_assets_and_the_oldest_pages_first():
    def page(text):
        return [{"page": {}, "handles": [], "nodes": [[0, "#root", [], [text * 100_000]]]}]

    assets = [Asset(type="text/css", text="s" * 1000), Asset(type="image/png", base64="A" * 900_000)]
    trace = Trace(
        name="T",
        file="a.aite",
        status=Status.FAILED,
        testid="id",
        commands=[],
        documents=list(map(page, "123")),
        assets=assets,
    )
    limit = len(render_trace(trace)) - 950_000
    html = render_trace(trace, limit).decode()
    data = json.loads(re.search(r'id="trace">(.*?)</script>', html)[1])
    assert len(html.encode()) <= limit
    assert [list(map(bool, data[part])) for part in ("assets", "documents")] == [[True, False], [False, True, True]]
    assert "To stay within its size limit" in html
