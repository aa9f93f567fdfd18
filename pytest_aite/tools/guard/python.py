"""Reads the Python files that take part in a run: conftests, local plugins, and tests that use the `aite` fixture."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterable

from pytest_aite.tools.guard.files import Files

_TEST_FILE = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test)\.py")
_TAKES_PART = re.compile(
    r"^\s*(?:(?:import|from)\s+_?pytest\b|(?:async\s+)?def\s+pytest_)|\b(pytest_)?aite\b|\.do\(", re.MULTILINE
)
_REACHES_OTHER_TESTS = re.compile(r"\b(_?exit\b(?<!sys\.exit)\s*\(|(pytest_plugins|_pytest|exitstatus|testsfailed)\b)")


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
    """The test files that use the `aite` fixture, also through other fixtures."""
    asks_for = re.compile(rf"""[(,]\s*["']?({"|".join(_browser_fixtures(files))})["']?\s*[,:)]""")
    return [file for file in files.own if _TEST_FILE.fullmatch(file) and asks_for.search(files.text_of(file) or "")]


def _browser_fixtures(files: Files) -> set[str]:
    texts = (files.text_of(file) or "" for file in files.own if file.endswith(".py"))
    modules = filter(None, (parsed(text) for text in texts if "fixture" in text))
    needs: list[tuple[set[str], set[str]]] = []
    for node in (node for module in modules for node in ast.walk(module)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            if "fixture" in decorators:
                names = {node.name, *re.findall(r"name='(\w+)'", decorators)}
                needs.append((names, set(re.findall(r"\w+", ast.unparse(node)))))
    found = {"aite"}
    while more := {name for names, words in needs if not words.isdisjoint(found) for name in names} - found:
        found |= more
    return found


def code_that_reaches_other_tests(files: Files) -> dict[str, str]:
    """By test file, its lines that can end the run or change pytest. They need no fixture for that."""
    texts = {file: files.text_of(file) or "" for file in files.own if _TEST_FILE.fullmatch(file)}
    lines = {
        file: [line.strip() for line in code_of(text).splitlines() if _REACHES_OTHER_TESTS.search(line)]
        for file, text in texts.items()
        if _REACHES_OTHER_TESTS.search(text)
    }
    return {file: "\n".join(found) for file, found in lines.items() if found}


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
    """The modules that the texts name, directly or not, and that use pytest or `aite`. The app's do not."""
    by_name: dict[str, list[str]] = {}
    for file in (file for file in files.own if file.endswith(".py") and not _TEST_FILE.fullmatch(file)):
        by_name.setdefault(file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2], []).append(file)
    found, waiting = [], list(texts)
    while waiting:
        for word in re.findall(r"\w+", re.sub(r"(?<!\w)-p", " ", waiting.pop())):
            for file in by_name.pop(word, ()):
                if _TAKES_PART.search(text := files.text_of(file) or ""):
                    found.append(file)
                    waiting.append(code_of(text))
    return found
