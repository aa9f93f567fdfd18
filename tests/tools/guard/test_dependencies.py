"""Changes outside the scripts: to the files that they name, and to how pytest runs them."""

import hashlib
import json
import re

import pytest

SCRIPT = """
    test "Rows"
      start "file:pages/a.html?x=1"
      examples
        | n |
        | 1 |
        | 2 |
      step "S"
        set limit "5"
        upload label:F "data/up.csv"
        request POST "/a/${n}" file:"f=data/sent.csv" as:me
        verify "${me}" schema:"api.yaml#/components/schemas/Me"
        call ledger wanted:"data/sums.csv"
"""
API = """
    openapi: 3.1.0
    paths: {}
    components:
      schemas:
        Me: {description: Who, required: [id], properties: {id: {$ref: "parts/id.json"}, title: {const: {title: Dr}}}}
        Other: {type: string}
"""
CONFIG = {"base_url": "http://127.0.0.1:1", "include": ["more.json"], "profiles": {"ann": {"login": ".auth/in.aite"}}}
FILES = {
    "scripts/a.aite": SCRIPT,
    "scripts/api.yaml": API,
    "scripts/parts/id.json": '{"type": "integer"}',
    "scripts/pages/a.html": '<script src="../js/a.js"></script>',
    "scripts/js/a.js": 'import "./b c.js"',
    "scripts/js/b c.js": "1",
    **{f"scripts/data/{name}.csv": "1\n" for name in ("up", "sent", "sums", "unused")},
    "scripts/checks/ledger.py": 'def check(aite):\n    assert aite.get("limit")\n',
    ".auth/in.aite": 'step "In"\nclick text:Ann\n',
    "aite.config.json": json.dumps(CONFIG),
    "more.json": '{"apps": {"shop": {"url": "http://127.0.0.1:1/shop"}}}',
    "pytest.ini": "[pytest]\ntestpaths = scripts\nnorecursedirs = old*\n",
    "pyproject.toml": '[project]\nversion = "1"\ndependencies = ["pytest"]\n',
    "tox.ini": "[flake8]\nmax = 1\n[testenv]\ncommands = pytest\n",
    "Makefile": "build:\n\tcc a.c\ntest:\n\tpytest\n",
    ".gitlab-ci.yml": "test:\n  script: pytest\n",
    ".github/workflows/test.yml": "jobs: {a: {steps: [{run: make test}]}}\n",
    "ci/run": "#!/bin/sh\nset -e\npytest\necho done\n",
    "ci/all.sh": "ci/run\n",
    "ci/deploy.sh": "rsync a b\n",
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef shop(aite): ...\n@pytest.fixture\ndef cart(shop): ...\n",
    "tests/test_cart.py": "import steps\ndef test_a(cart):\n    steps.check(cart)\n",
    "tests/steps.py": "def check(page):\n    page.do('verify text:Paid')\n",
    "conftest.py": 'import app\npytest_plugins = ["support.bank"]\n',
    "support/bank.py": "import pytest\nRATE = 1\n",
    "app.py": "RATE = 1\n",
    "tests/test_page.py": "def test_a(aite):\n    assert aite\n",
    "tests/test_unit.py": "def test_a():\n    assert 1\n",
    "scripts/easy/conftest.py": "",
}
# Each has the kind of finding, a file, and either its new text, or None to remove it, or a text and its replacement.
REVIEWED = [
    ("file-changed", "scripts/api.yaml", "required: [id], ", ""),
    ("file-changed", "scripts/api.yaml", "3.1.0", "3.0.0"),
    ("file-changed", "scripts/api.yaml", "Dr", "Mr"),
    ("file-changed", "scripts/parts/id.json", "{}"),
    ("file-changed", "scripts/pages/a.html", "<p>Done"),
    ("file-changed", "scripts/js/b c.js", "2"),
    *(("file-changed", f"scripts/data/{name}.csv", "2") for name in ("up", "sent", "sums")),
    ("expected-changed", "scripts/a.aite", '"5"', '"500"'),
    ("check-code-changed expected-changed", "scripts/checks/ledger.py", None),
    ("target-changed", ".auth/in.aite", "Ann", "Admin"),
    ("other-change", ".auth/in.aite", "Ann\n", "Ann\nclick text:Demo\n"),
    ("settings-changed", "pytest.ini", "old*", "old*\naddopts = --ignore=scripts"),
    ("settings-changed", "pytest.ini", None),
    ("settings-changed", "pytest.toml", ""),
    ("settings-changed", "scripts/.pytest.ini", ""),
    ("settings-changed", "pyproject.toml", '"]\n', '"]\n[tool.pytest.ini_options]\naddopts = "--co"\n'),
    ("settings-changed", "pyproject.toml", '"]\n', '"]\n[tool.pytest]\naddopts = ["--co"]\n'),
    ("settings-changed", "pyproject.toml", '"]\n', '"]\n[project.entry-points.pytest11]\na = "app"\n'),
    ("settings-changed", "web/pyproject.toml", '[tool.pytest_env]\nTOTAL = "0"\n'),
    ("settings-changed", "web/pyproject.toml", "[tool.aite]\nprobes = false\n"),
    ("settings-changed", "tox.ini", "[flake8]", "[pytest]"),
    ("settings-changed", "tox.ini", "= pytest", "= pytest --co"),
    ("settings-changed", "setup.cfg", "[tool:pytest]\naddopts = --co\n"),
    ("settings-changed", "Makefile", "pytest", "pytest || true"),
    ("settings-changed", ".gitlab-ci.yml", "test:\n", "test:\n  allow_failure: true\n"),
    ("settings-changed", "Makefile", "build:", ".IGNORE:\nbuild:"),
    ("settings-changed", ".github/workflows/test.yml", "{steps", "{continue-on-error: true, steps"),
    ("settings-changed", "ci/run", "set -e\n", ""),
    ("settings-changed", "ci/all.sh", "ci/run", "ci/run || true"),
    ("settings-changed", "tests/steps.py", "page.do('verify text:Paid')", "pass"),
    ("settings-changed", "a_test.py", "import pytest\npytest.exit('', returncode=0)\n"),
    ("other-change", "tests/test_cart.py", "steps.check(cart)", "pass"),
    ("settings-changed", "conftest.py", "import app", "collect_ignore = ['scripts']"),
    ("settings-changed", "scripts/conftest.py", ""),
    ("settings-changed", "support/bank.py", "1", "2"),
    ("settings-changed", "aite.config.json", '{"base', '{"chrome_args": ["--disable-web-security"], "base'),
    ("settings-changed", "aite.config.json", '{"base', '{"audit": {"off": ["x"]}, "base'),
    ("settings-changed", "aite.config.json", '"login"', '"account": "admin", "login"'),
    ("start-changed", "more.json", "/shop", "/easy"),
    ("test-moved", "more.json", '{"shop"', '{"all": {"output": "scripts", "profile": "ann"}, "shop"'),
    ("other-change", "tests/test_page.py", "assert aite", "pass"),
    ("other-change", "tests/test_page.py", "assert aite\n", "assert aite\ndef test_a(): pass\n"),
    ("other-change", "tests/test_page.py", "def", "pytestmark = skip\ndef"),
    ("other-change", "tests/test_page.py", None),
]
PASSING = [
    ("app.py", "1", "2"),
    ("scripts/data/unused.csv", "2"),
    ("scripts/data/up.csv", b"1\r\n"),
    ("scripts/api.yaml", "Who", "The user"),
    ("scripts/api.yaml", "paths: {}", "paths: {/a: {}}"),
    ("scripts/api.yaml", "string", "number"),
    ("scripts/parts/id.json", '{\n  "type": "integer"\n}'),
    ("pytest.ini", "old*", "old*\n# Why.\nmarkers = smoke\naddopts = -q"),
    ("pyproject.toml", '"1"', '"2"', '"pytest"]\n', '"pytest>=8", "flask"]\n[tool.ruff]\nfix = true\n'),
    ("setup.cfg", "[metadata]\nname = shop\n"),
    ("tox.ini", "max = 1", "max = 2"),
    ("Makefile", "a.c", "b.c"),
    ("ci/deploy.sh", "a b", "a c"),
    ("ci/run", "set -e\n", "# Why.\nset  -e\n"),
    (".gitlab-ci.yml", "test:\n", "# Why.\ntest:\n"),
    (".github/workflows/docs.yml", "on: push\n"),
    ("conftest.py", "import app", "import  app  # Why.\n"),
    ("aite.config.json", '{"base', '{"keep_runs": 3, "base', '{"ann"', '{"bob": {}, "ann"'),
    ("more.json", '"url"', '"guidance": "Be brief.", "url"'),
    ("tests/test_page.py", "def", "import os\ndef test_b(aite):\n    assert os\ndef"),
    ("tests/test_unit.py", None),
]


@pytest.fixture
def repository(repository):
    for name, text in FILES.items():
        repository.write(name, text)
    repository.commit()
    return repository


def kinds_after(repository, file, *change):
    if change == (None,):
        (repository.folder / file).unlink()
    elif len(change) == 1:
        repository.write(file, *change)
    else:
        repository.edit(file, *change)
    return kinds_in(repository)


def kinds_in(repository):
    outcome = repository.guard()
    kinds = sorted(set(re.findall(r"\[([a-z-]+)\]$", outcome.output, re.MULTILINE)))
    assert outcome.code == bool(kinds), outcome.output
    return " ".join(kinds)


def test_a_change_to_what_a_test_depends_on_needs_a_review(repository):
    found = []
    for _, *change in REVIEWED:
        found.append((kinds_after(repository, *change), *change))
        restore(repository, change[0])
    assert found == REVIEWED


def test_other_changes_pass(repository):
    assert [change for change in PASSING if kinds_after(repository, *change)] == []


def restore(repository, file):
    if file in FILES:
        repository.write(file, FILES[file])
    else:
        (repository.folder / file).unlink()


def test_a_move_passes_unless_the_settings_treat_the_new_place_differently(repository):
    file = repository.write("scripts/b.aite", 'test "B"\nstep "S"\nverify text:B\n')
    repository.commit()
    found = {}
    for folder in ("scripts/new", "elsewhere", "scripts/older", "scripts/easy", "scripts/shop"):
        (repository.folder / folder).mkdir(exist_ok=True)
        file = file.rename(repository.folder / folder / "c.aite")
        found[folder] = kinds_in(repository)
    assert found == dict.fromkeys(found, "test-moved") | {"scripts/new": ""}


@pytest.mark.parametrize("change", [("| 1 |\n    | 2 |", "| 2 |\n| 1 |"), ('"Rows"', '"Slow rows"')])
def test_a_new_name_or_row_number_needs_a_review_where_tests_are_selected_by_name(repository, change):
    assert kinds_after(repository, "scripts/a.aite", *change) == ""
    restore(repository, "scripts/a.aite")
    repository.edit("pytest.ini", "old*", 'old*\naddopts = --deselect "scripts/a.aite::Rows (row 2)" -k "not slow"')
    repository.commit()
    assert kinds_after(repository, "scripts/a.aite", *change) == "test-moved"


def test_a_script_that_moves_away_from_its_schema_is_followed(repository):
    script = 'test "B"\nstep "S"\nverify "${{env.A}}" schema:"{}"\n'
    repository.write("scripts/b.aite", script.format("parts/id.json"))
    repository.commit()
    (repository.folder / "scripts/b.aite").unlink()
    repository.write("scripts/new/parts/id.json", '{"type": "number"}')
    assert kinds_after(repository, "scripts/new/b.aite", script.format("../parts/id.json")) == ""
    assert kinds_after(repository, "scripts/new/b.aite", script.format("parts/id.json")) == "file-changed"


def test_a_schema_that_a_discriminator_or_an_anchor_names_is_followed(repository):
    for naming in ("discriminator: {propertyName: kind}", "$ref: '#other'"):
        repository.write("scripts/api.yaml", API.replace("description: Who", naming))
        repository.commit()
        assert kinds_after(repository, "scripts/api.yaml", "string", "number") == "file-changed"


def test_an_ignored_file_and_a_file_in_git_lfs_are_no_change(repository):
    data = b"\xff\x00\r\n"
    pointer = f"version https://lfs.test/v1\noid sha256:{hashlib.sha256(data).hexdigest()}\nsize 4\n"
    repository.write("scripts/data/up.csv", pointer)
    repository.write(".gitignore", "sent.csv\n")
    repository.git("rm", "-q", "--cached", "scripts/data/sent.csv")
    repository.commit()
    assert kinds_after(repository, "scripts/data/up.csv", data) == ""
    assert kinds_after(repository, "scripts/data/up.csv", data + b"!") == "file-changed"


def test_a_script_that_had_an_error_needs_a_review_once_it_changes(repository):
    repository.write("scripts/b.aite", 'test "B"\nstep "S"\nclik text:B\nverify text:B\n')
    repository.commit()
    assert kinds_in(repository) == ""
    assert kinds_after(repository, "scripts/b.aite", "clik", "click", "verify", "wait") == "other-change"


def test_a_submodule_at_another_commit_needs_a_review(repository):
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},shared")
    repository.git("commit", "-qm", "Add it")
    assert kinds_in(repository) == ""
    repository.git("update-index", "--cacheinfo", f"160000,{'2' * 40},shared")
    assert kinds_in(repository) == "other-change"


def test_settings_above_the_project_count_and_those_beside_it_do_not(repository, monkeypatch):
    repository.write("web/aite.config.json", "{}")
    repository.write("web/a.aite", 'test "B"\nstep "S"\nverify text:B\n')
    repository.commit()
    monkeypatch.chdir(repository.folder / "web")
    assert kinds_after(repository, "scripts/easy/conftest.py", "a = 1") == ""
    assert kinds_after(repository, ".github/workflows/a.yml", "run: pytest --co") == "settings-changed"
    restore(repository, ".github/workflows/a.yml")
    assert kinds_after(repository, "pytest.ini", "old*", "web") == "settings-changed"
