"""Pages that take too much, or never end."""

import pytest

from pytest_aite.config import AiteConfig
from tests.helpers.project import AITE

pytestmark = pytest.mark.usefixtures("aite_chrome")


@pytest.fixture
def aite_chrome(each_browser):
    return each_browser


@pytest.fixture(scope="module")
def aite_config():
    return AiteConfig(download_limit_mb=1)


@pytest.fixture
def visit(aite, tmp_path):
    def visit(markup, *options):
        (tmp_path / "a.html").write_text(markup)
        aite.do(" ".join(['goto "file:${page}"', *options]), page=tmp_path / "a.html")

    return visit


def test_the_downloads_of_a_test_have_one_limit(aite, visit):
    link = """<a download="{0}.bin" href=#
        onclick="href = window.URL.createObjectURL(new Blob([new Uint8Array(7e5)]))">{0}</a> """
    visit(link.format("one") + link.format("two"))
    aite.do('click text:"one"', 'verify download name:"one.bin"')
    with pytest.raises(AssertionError, match=r"two\.bin was stopped: a test may download 1 MB"):
        aite.do('click text:"two"', 'verify download name:"two.bin" timeout:1s')
    aite.close()
    assert [name.rpartition("/")[2].partition(".")[0] for name in aite.result.downloads] == ["one"]


def test_a_script_that_loops_while_the_page_loads_is_named(visit):
    with pytest.raises(AssertionError, match=r"likely page .*a script keeps it busy") as raised:
        visit("<h1>Hi</h1><script>for (;;);</script>", "timeout:1s")
    assert raised.value.command.picture


@pytest.mark.parametrize("raises", ["alert(text)", "console.error(text)", "throw new Error(text)"])
def test_a_pages_text_starts_no_line(aite, visit, raises):
    visit(f"""<button onclick="const text = 'a\\n::error::b\\r::error::c\\u2028::error::d'; {raises}">Go</button>""")
    with pytest.raises(AssertionError, match="::error::b") as raised:
        aite.do("click role:button", "verify no-errors timeout:100ms")
    assert not [line for line in str(raised.value).splitlines() if line.strip().startswith("::")]


def test_a_snapshot_shortens_a_long_list_and_goes_on_after_it(project):
    project.use_the_shell()
    rows = "".join(f"<tr><td>Item {number}<td><button>Add</button>" for number in range(300))
    project.write("a.html", f"<table>{rows}</table><button>Next page</button>")
    assert project.execute([*AITE, "snapshot", "a.html"]).output.splitlines()[-3:] == [
        '    role:button name:"Add" in role:row has:"Item 9"',
        "  # 290 more items of this list are left out",
        'role:button name:"Next page"',
    ]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("alert('Hello')", 'dialog: an alert "Hello" is open'),
        pytest.param("onload = () => setTimeout(() => { for (;;); })", "keeping it busy", marks=pytest.mark.slow),
        # It hangs before the agent can answer once.
        pytest.param("for (;;);", "keeping it busy", marks=pytest.mark.slow),
    ],
)
def test_a_snapshot_fails_for_a_page_that_cannot_be_read(project, script, said):
    project.use_the_shell()
    project.write("a.html", f"<h1>Hi</h1><script>{script}</script>")
    outcome = project.execute([*AITE, "snapshot", "a.html"])
    assert (outcome.code, said in outcome.output) == (1, True), outcome.output
