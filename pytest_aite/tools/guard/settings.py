"""What decides how pytest runs the scripts: its config, conftests, plugins, and the files that start it."""

from __future__ import annotations

import functools
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import iniconfig

from pytest_aite.config import CONFIG_FILE
from pytest_aite.support.schema.documents import DocumentError, parse_document
from pytest_aite.tools.guard.files import Files
from pytest_aite.tools.guard.findings import ChangeKind, Quote, Weakening
from pytest_aite.tools.guard.python import (
    browser_tests,
    code_of,
    code_that_reaches_other_tests,
    only_adds_tests,
    plugins_named_by,
)
from pytest_aite.tools.guard.starters import STARTS_TESTS, starters_in

_ALWAYS_CONFIG = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_HARMLESS_KEY = re.compile(r"markers|minversion|console_output_style|junit_\w+|log_\w+|verbosity_\w+")
_HARMLESS_OPTION = re.compile(r"-[qv]+|-r[a-zA-Z]+|--(verbose|quiet|strict-markers|(tb|color|durations)=\w+)")
_ABOVE = re.compile(r"(\.\./)+([^/]+|\.(github|gitlab|circleci)/.*)")


def changed_settings(old: Files, new: Files) -> Iterator[Weakening]:
    before, after = settings_in(old), settings_in(new)
    for file in sorted({*before, *after}):
        if before.get(file) != after.get(file):
            how = "added" if file not in before else "changed" if file in after else "removed"
            yield Weakening(
                ChangeKind.SETTINGS_CHANGED, f"settings or code that pytest runs with are {how}", Quote(file)
            )
    for file in browser_tests(old):
        if not only_adds_tests(old.text_of(file) or "", new.text_of(file) or ""):
            yield Weakening(
                ChangeKind.OTHER, "a Python test that uses the aite fixture is changed or removed", Quote(file)
            )


@functools.lru_cache(maxsize=2)
def settings_in(files: Files) -> dict[str, str]:
    """By file, the part of it that counts, without its comments and its layout."""
    near = [file for file in files.all if not file.startswith("../") or _ABOVE.fullmatch(file)]
    found = {file: part for file in near if (part := _part_of(files, file)) is not None}
    found |= starters_in(files, near)
    naming = [*found.values(), *(files.text_of(file) or "" for file in browser_tests(files))]
    found |= code_that_reaches_other_tests(files)
    return found | {file: code_of(files.text_of(file) or "") for file in plugins_named_by(files, naming)}


def _part_of(files: Files, file: str) -> str | None:
    name = posixpath.basename(file)
    is_config = name.endswith((".ini", ".cfg", ".toml"))
    is_other_project = name == CONFIG_FILE and file != name
    if not (is_config or is_other_project or name == "conftest.py"):
        return None
    text = files.text_of(file) or ""
    if name == "conftest.py":
        return code_of(text)
    if name not in _ALWAYS_CONFIG and not is_other_project and not STARTS_TESTS.search(text):
        return None
    try:
        if not is_config:
            return json.dumps(parse_document(text, file), ensure_ascii=False, default=str)
        tables = _of_toml(text, file) if name.endswith(".toml") else _of_ini(text, file)
    except (DocumentError, tomllib.TOMLDecodeError, iniconfig.ParseError, AttributeError):
        return text
    # Even an empty one of these takes the place of any other config.
    counts = tables or name in _ALWAYS_CONFIG
    return json.dumps(tables, sort_keys=True, ensure_ascii=False, default=str) if counts else None


def _of_toml(text: str, file: str) -> dict[str, object]:
    whole = tomllib.loads(text)
    tool = whole.get("tool", {})
    own = tool.get("pytest", whole.get("pytest"))
    tables = {
        "pytest": None if own is None else _without_harmless(own | own.get("ini_options", {})),
        "plugins": whole.get("project", {}).get("entry-points", {}).get("pytest11"),
        "aite": tool.get("aite") if file != "pyproject.toml" else None,
        "tox": whole if posixpath.basename(file) == "tox.toml" else tool.get("tox"),
    }
    tables |= {name: table for name, table in tool.items() if re.match(r"pytest[-_]", name)}
    return {name: table for name, table in tables.items() if table is not None}


def _of_ini(text: str, file: str) -> dict[str, object]:
    tables: dict[str, object] = {}
    for section in iniconfig.IniConfig(file, data=text):
        values = dict(section.items())
        if section.name in ("pytest", "tool:pytest"):
            tables[section.name] = _without_harmless(values)
        elif section.name.startswith("testenv") and STARTS_TESTS.search(" ".join(values.values())):
            tables[section.name] = {key: value.split() for key, value in values.items() if key != "deps"}
        elif "pytest11" in values:
            tables[section.name] = values["pytest11"]
    return tables


def _without_harmless(table: dict[str, Any]) -> dict[str, object]:
    kept = {key: value for key, value in table.items() if not _HARMLESS_KEY.fullmatch(key) and key != "ini_options"}
    options = kept.pop("addopts", [])
    words = options.split() if isinstance(options, str) else options
    return kept | {"addopts": [word for word in words if not _HARMLESS_OPTION.fullmatch(str(word))]}
