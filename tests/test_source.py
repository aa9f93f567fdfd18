"""What no linter knows of, and a newer Python would let pass."""

import ast
import pkgutil
import re
from collections import Counter

import mycdp
import pytest

from pytest_aite.engine.commands.dispatch import load_handlers
from pytest_aite.engine.context.handlers import HANDLERS
from pytest_aite.language.verbs import VERBS
from tests.benchmarks.seeded_faults import FAULTS
from tests.helpers.project import ON_THE_SHELL, ROOT, WITHOUT_STEP_SCREENSHOTS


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
    # Each system has its own, of which a process gets one.
    assert {name: count for name, count in names.items() if count > 1} == {"ProcessGroup": 2}


def test_only_the_chromium_driver_names_its_events_and_errors():
    domains = [module.name.strip("_").replace("_", "") for module in pkgutil.iter_modules(mycdp.__path__)]
    named = re.compile(rf"""\bERR_[A-Z]|(?<=["'`])(?=[A-Z])(?i:{"|".join(domains)})\.[a-z][A-Za-z]+(?=["'`])""")
    planted = ('"Page.navigate"', "'DOM.setFileInputFiles'", "`Emulation.setTimezoneOverride`", "ERR_ABORTED")
    assert all(map(named.search, planted))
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


@pytest.mark.parametrize("name", FAULTS)
def test_a_seeded_fault_still_applies(name):
    fault = FAULTS[name]
    assert (ROOT / fault["file"]).read_text(encoding="utf-8").count(fault["old"]) == 1
    tests = [*fault.get("tests", ()), *(f"tests/cases/{case}.aite" for case in fault.get("cases", ()))]
    assert [test for test in tests if "/" in test and not (ROOT / test.partition("::")[0]).exists()] == []


def test_each_command_has_a_handler_and_each_handler_a_row():
    load_handlers()
    commands = {name for name, verb in VERBS.items() if verb.is_command}
    assert {verb for verb, form in HANDLERS if form is None} == {*commands, "start"}


def test_each_path_that_chooses_a_tests_browser_exists():
    assert [start for start in (*ON_THE_SHELL, *WITHOUT_STEP_SCREENSHOTS) if not any(ROOT.glob(f"{start}*"))] == []
