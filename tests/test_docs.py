import re
import shutil

from reference.generate import generated
from tests.support.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run scripts/dev generate"


def test_the_examples_run(project):
    shutil.copy(ROOT / "scripts" / "demo" / "shop.html", project.folder)
    blocks = [
        block for page in PAGES for block in re.findall(r"```(?:aite|python)\n(.*?)```", page.read_text(), re.DOTALL)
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
    text = (ROOT / "docs" / "running.md").read_text()
    options = re.findall(r'"(--aite-[\w-]+)"', (ROOT / "pytest_aite" / "plugin" / "options.py").read_text())
    keys = re.findall(
        r'^  "(\w+)": \{',
        generated()[ROOT / "reference" / "config.schema.json"].partition('\n "properties"')[2],
        re.MULTILINE,
    )
    assert len(options) > 5 < len(keys)
    assert [name for name in (*options, *keys) if f"| `{name}" not in text] == []


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
