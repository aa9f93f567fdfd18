import functools
import re
import shlex
import shutil
from http.server import SimpleHTTPRequestHandler

import pytest
import typer.main

from fixtures.server import Handler, serving
from pytest_aite.cli import app
from pytest_aite.language.parser import parse
from reference.generate import generated
from tests.helpers.project import AITE, PYTEST, ROOT

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    ROOT / "fixtures/mallbucks/README.md",
    *ROOT.glob("reference/*.md"),
]
TUTORIAL = ROOT / "docs/guide/tutorial.md"


def test_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run scripts/dev generate"


@pytest.mark.slow
def test_the_examples_run(project):
    shutil.copy(ROOT / "scripts" / "demo" / "shop.html", project.folder)
    blocks = [
        block
        for page in PAGES
        if page != TUTORIAL
        for block in re.findall(r"```(?:aite|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]
    for number, block in enumerate(blocks):
        named = re.match(r"# (\S+\.(aite|py))\n", block)
        project.write(named[1] if named else f"example{number}.aite", block)
    outcome = project.pytest("--aite-strict", base_url=False)
    assert outcome.code == 0, outcome.output
    assert len(outcome.tests) == sum(
        len(re.findall(r"^(test |def test_|    \| Courier)", block, re.MULTILINE)) for block in blocks
    )


def test_every_option_and_config_key_is_documented():
    text = (ROOT / "docs/reference/options.md").read_text("utf-8")
    options = re.findall(
        r'"(--aite-[\w-]+)"(?!.*SUPPRESS)', (ROOT / "pytest_aite" / "plugin" / "options.py").read_text("utf-8")
    )
    keys = re.findall(
        r'^  "(\w+)": \{',
        generated()[ROOT / "reference" / "config.schema.json"].partition('\n "properties"')[2],
        re.MULTILINE,
    )
    assert len(options) > 5 < len(keys)
    assert [name for name in (*options, *keys) if f"| `{name}" not in text] == []


def test_every_command_and_format_is_documented():
    text = (ROOT / "docs/reference/options.md").read_text("utf-8")
    assert [name for name in typer.main.get_command(app).commands if f"`aite {name}" not in text] == []
    text = (ROOT / "docs/reference/results.md").read_text("utf-8")
    assert [path.name for path in ROOT.glob("reference/*.schema.json") if path.name not in text] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_leads_to_each_page():
    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for file, anchor in re.findall(r"(?:\]\(|<img src=\")(?!https:)([^)#\"]*)#?([^)\"]*)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors_of(target), f"{page.name}: {file}#{anchor}"
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in PAGES[0].read_text("utf-8")
    ] == []


def test_the_index_leads_to_each_page_of_the_manual():
    docs = ROOT / "docs"
    index = (docs / "README.md").read_text("utf-8")
    assert [page.name for page in docs.glob("*/*.md") if f"({page.relative_to(docs).as_posix()})" not in index] == []


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.mark.slow
def test_the_tutorial_goes_as_it_says(project):
    project.env["PYTEST_ADDOPTS"] = "-p pytest_aite.plugin"
    programs, ran = {"aite": AITE, "pytest": PYTEST[:3]}, 0
    with serving(handler=functools.partial(QuietFiles, directory=project.folder / "site")) as url:
        text = TUTORIAL.read_text("utf-8").replace("http://127.0.0.1:8000", url)
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
            if kind == "console":
                for command, *wanted in (part.splitlines() for part in re.split(r"(?m)^\$ ", block)[1:]):
                    program, *arguments = shlex.split(command)
                    output = project.execute([*programs[program], *arguments]).output
                    lines = (".*".join(map(re.escape, line.split("…"))) for line in wanted)
                    assert re.search("(?m)^" + "$(?s:.*)^".join(lines) + "$", output), f"{command}\n{output}"
                    ran += 1
            elif kind == "diff":
                name, old, new = (line.removeprefix("---")[1:] for line in block.splitlines())
                project.write(name, (project.folder / name).read_text("utf-8").replace(old, new))
            elif kind != "sh":
                project.write(block.split()[1], block)
    assert ran == text.count("\n$ ")


class Admin(Handler):
    """What the guide to signing in uses of Django's admin."""

    FORM = (
        "<form method=post><label>Username: <input name=username></label>"
        '<label>Password: <input name=password type=password></label><input type=submit value="Log in"></form>'
    )

    def do_GET(self):
        if self.path.startswith("/admin/login/"):
            self.reply(200, self.FORM, {"Content-Type": "text/html"})
        elif "session=1" in self.headers.get("Cookie", ""):
            heading = "Site administration" if self.path == "/admin/" else "Select user to change"
            page = f"<div id=user-tools>Welcome, <strong>admin</strong></div><h1>{heading}</h1>"
            self.reply(200, page, {"Content-Type": "text/html"})
        else:
            self.reply(302, "", {"Location": f"/admin/login/?next={self.path}"})

    def do_POST(self):
        if self.rfile.read(int(self.headers["Content-Length"])) == b"username=admin&password=green-tea-9":
            self.reply(302, "", {"Location": "/admin/", "Set-Cookie": "session=1; Path=/; Max-Age=600"})
        else:
            self.do_GET()


@pytest.mark.slow
def test_the_guide_to_signing_in_goes_as_it_says(project):
    right, wrong = ({"ADMIN_PASSWORD": one} for one in ("green-tea-9", "black-tea-9"))
    with serving(handler=Admin) as url:
        text = (ROOT / "docs/guide/signing-in.md").read_text("utf-8").replace("http://127.0.0.1:8000", url)
        for name, block in re.findall(r"`(\S+\.(?:aite|json))`[^`]*\n```\w+\n(.*?)```", text, re.DOTALL):
            project.write(name, block)
        refused = project.pytest("scripts/admin.aite", base_url=False, env=wrong)
        assert (refused.code, "the password may be wrong" in refused.output) == (1, True), refused.output
        # The last run has no need of the password, since the profile is signed in.
        for script, env in (("admin", right), ("users", right), ("users", wrong)):
            outcome = project.pytest(f"scripts/{script}.aite", base_url=False, env=env)
            assert (outcome.code, len(outcome.tests)) == (0, 1), outcome.output


def test_the_tests_that_need_an_app_can_be_parsed():
    blocks = [
        one for page in PAGES for one in re.findall(r'```text\n(test ".*?)```', page.read_text("utf-8"), re.DOTALL)
    ]
    assert blocks
    assert all(parse(block.encode()).tests for block in blocks)


def test_a_gitlab_token_is_named_that_needs_no_paid_tier():
    rows = re.findall(
        r"(?m)^\| A (\w+) access token \|.*\| (.*) \|$", (ROOT / "docs/tools/triage.md").read_text("utf-8")
    )
    assert "gitlab.com it needs Premium" in dict(rows)["project"]
    assert dict(rows)["personal"] == "On every tier"
