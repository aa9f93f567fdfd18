"""What no linter knows of, and a newer Python would let pass."""

import ast
import re
from collections import Counter

from tests.helpers.project import ROOT


def test_no_two_of_the_agents_files_declare_one_name():
    """They share a scope, in which a later function silently takes the place of an earlier one."""
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "extension").glob("*/*.js"))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^(?:async )?function\*? (\w+)", source))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, `re` keeps what a failed repetition has read. Debian 12 has 3.11.2."""
    found = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "pytest_aite").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and re.search(r"(?<![\\(])\)([*+?]|\{[\d,]+\})\+", str(node.value))
    ]
    assert found == []


SOURCES = sorted((ROOT / "pytest_aite").rglob("*.py"))


def test_no_two_classes_have_one_name():
    nodes = (node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes())))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_chromium_driver_names_its_events_and_errors():
    named = re.compile(
        r"\bERR_[A-Z]|\b(Audits|Browser|Fetch|Input|Inspector|Log|Network|Page|Runtime|Target)\.[a-z]+[A-Z]"
    )
    others = (path for path in SOURCES if "chromium" not in path.relative_to(ROOT).parts)
    assert [f"{path.name}: {found[0]}" for path in others for found in named.finditer(path.read_text("utf-8"))] == []


def test_the_client_asks_for_each_of_the_agents_methods_and_no_other():
    scripts = "\n".join(path.read_text("utf-8") for path in (ROOT / "extension").glob("*/*.js"))
    tables = re.findall(r"(?ms)^const METHODS = \{$(.*?)^\}|^Object\.assign\(METHODS, \{$(.*?)^\}", scripts)
    served = set(re.findall(r"(?m)^  (?:async )?(\w+)[,:(]", "\n".join(map("".join, tables))))
    served |= set(re.findall(r"\w+", " ".join(re.findall(r"Object\.assign\(METHODS, \{ (.*) \}\)", scripts))))
    asked = set(re.findall(r'_ask\(\s*"(\w+)"', (ROOT / "pytest_aite/browser/agent/client.py").read_text("utf-8")))
    # The agent calls this one itself, as the runner leaves.
    assert asked == served - {"clearScene"}
