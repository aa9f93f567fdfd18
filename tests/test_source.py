"""What no linter knows of, and a newer Python would let pass."""

import ast
import re

from tests.support.project import ROOT


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, `re` keeps what a failed repetition has read. Debian 12 has 3.11.2."""
    found = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "pytest_aite").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and re.search(r"(?<![\\(])\)([*+?]|\{[\d,]+\})\+", str(node.value))
    ]
    assert found == []
