"""Reads the Python files that take part in a run: conftests, local plugins, and tests that use the `aite` fixture."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable

from pytest_aite.guard.files import Files

_TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test)\.py")
_USES_PYTEST = re.compile(r"^\s*(?:(?:import|from)\s+_?pytest\b|(?:async\s+)?def\s+pytest_)", re.MULTILINE)


def parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def code_of(text: str) -> str:
    """Without its comments and its layout."""
    module = parsed(text)
    return ast.unparse(module) if module else text


def browser_tests(files: Files) -> list[str]:
    return [
        file
        for file in files.own
        if _TEST_FILE.fullmatch(file) and re.search(r"[(,]\s*aite\s*[,:)]", files.text_of(file) or "")
    ]


def only_adds_tests(before: str, after: str) -> bool:
    old, new = parsed(before), parsed(after)
    if not old or not new:
        return before == after
    taken = {getattr(node, field, None) for node in ast.walk(old) for field in ("name", "id")}
    had = {ast.dump(node) for node in old.body}

    def is_added(node: ast.stmt) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = {(one.asname or one.name).partition(".")[0] for one in node.names}
            return ast.dump(node) not in had and names.isdisjoint({*taken, "*"})
        is_test = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")
        is_fixture = any("fixture" in ast.unparse(one) for one in getattr(node, "decorator_list", ()))
        return is_test and not is_fixture and getattr(node, "name", None) not in taken

    return [ast.dump(node) for node in old.body] == [ast.dump(node) for node in new.body if not is_added(node)]


def plugins_named_by(files: Files, texts: Iterable[str]) -> list[str]:
    """The modules that use pytest among those that the texts name, and those that these name. The app's do not."""
    by_name: dict[str, list[str]] = {}
    for file in (file for file in files.own if file.endswith(".py") and not _TEST_FILE.fullmatch(file)):
        by_name.setdefault(file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2], []).append(file)
    found, waiting = [], list(texts)
    while waiting:
        for word in re.findall(r"\w+", re.sub(r"(?<!\w)-p", " ", waiting.pop())):
            for file in by_name.pop(word, ()):
                if _USES_PYTEST.search(text := files.text_of(file) or ""):
                    found.append(file)
                    waiting.append(code_of(text))
    return found
