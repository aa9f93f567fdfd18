"""What an installation needs is declared, or is shipped with its licence."""

import ast
import base64
import hashlib
import importlib.metadata
import re
import sys
import tomllib

from pytest_aite.engine.observers.audit.axe import BUNDLED, find_axe
from tests.helpers.project import ROOT

PUBLISHED_AXE_HASHES = {"4.14.1": "KTSJmUUM3yhJqOcLeRL8LahahJ2jnA0NU5T1HUqe2Vw="}
OF_PYWIN32 = "pywintypes win32api win32con win32event win32file win32job win32security winerror".split()
"""It is installed only on Windows, and its metadata does not list them all."""


def imported_packages():
    for path in (ROOT / "pytest_aite").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def name_in(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def test_each_imported_package_is_declared():
    """One that only comes with another may go, or change, in any release of that other."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    declared = {name_in(requirement) for group in groups for requirement in group}
    providers = importlib.metadata.packages_distributions() | dict.fromkeys(OF_PYWIN32, ("pywin32",))
    foreign = set(imported_packages()) - sys.stdlib_module_names - {"pytest_aite"}
    assert "pydantic" in foreign
    assert sorted(name for name in foreign if declared.isdisjoint(map(name_in, providers.get(name, ())))) == []


def test_axe_core_is_shipped_as_its_makers_published_it_with_its_licence(tmp_path):
    axe = find_axe(tmp_path, None)
    digest = base64.b64encode(hashlib.sha256(axe.source.encode()).digest()).decode()
    assert (axe.origin, digest) == ("pytest-aite", PUBLISHED_AXE_HASHES[axe.version])
    assert (BUNDLED / "LICENSE").read_text(encoding="utf-8").startswith("Mozilla Public License, version 2.0")
    assert f"axe-core {axe.version}" in (ROOT / "NOTICE").read_text(encoding="utf-8")
