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
