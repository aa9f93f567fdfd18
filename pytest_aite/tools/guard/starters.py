"""The CI files, task files and shell scripts that start the tests, directly or through each other."""

from __future__ import annotations

import json
import posixpath
import re

from pytest_aite.support.schema.documents import DocumentError, parse_document
from pytest_aite.tools.guard.files import Files

STARTS_TESTS = re.compile(r"\b(py\.?test|aite\b)|\b(PYTEST|AITE)_")
_CI_FILE = re.compile(
    r"(.*/)?(\.github/(workflows|actions)/.*|\.(gitlab|circleci)/.*|[^/]*(gitlab-ci|pipelines))\.ya?ml"
)
_RUN_BY = {
    "Makefile": r"make|MAKE",
    "justfile": "just",
    "Justfile": "just",
    "noxfile.py": "nox",
    "package.json": "npm|yarn|pnpm",
}


def starters_in(files: Files, among: list[str]) -> dict[str, str]:
    """By file, the part of it that counts, without its comments and its layout."""
    waiting = {file: files.text_of(file) or "" for file in among if _may_start(files, file)}
    found: dict[str, str] = {}
    starts = [STARTS_TESTS.pattern, r"\btox\b"]
    while more := [file for file, text in waiting.items() if re.search("|".join(starts), _commands(text))]:
        found |= {file: waiting.pop(file) for file in more}
        for name in map(posixpath.basename, more):
            starts.append(rf"\b({_RUN_BY[name]})\b" if name in _RUN_BY else rf"(/|sh ){re.escape(name)}\b")
    return {file: _part_of(file, text, re.compile("|".join(starts))) for file, text in found.items()}


def _may_start(files: Files, file: str) -> bool:
    name = posixpath.basename(file)
    if _CI_FILE.match(file) or name in (*_RUN_BY, "Jenkinsfile") or name.endswith((".sh", ".bash", ".ps1", ".bat")):
        return True
    return "." not in name and (files.text_of(file) or "").startswith("#!")


def _commands(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.replace("\\\n", " ").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


def _part_of(file: str, text: str, starts: re.Pattern[str]) -> str:
    name = posixpath.basename(file)
    if name in ("Makefile", "justfile", "Justfile"):
        # Of the other rules only the first line counts, which may name a special target or set a variable.
        rules = re.split(r"\n(?=[^\s#])", text.replace("\\\n", " "))
        return _commands(
            "\n".join(rule if starts.search(_commands(rule)) else rule.partition("\n")[0] for rule in rules)
        )
    if name != "package.json" and not _CI_FILE.match(file):
        return text.partition("\n")[0] * text.startswith("#!") + _commands(text)
    try:
        document = parse_document(text, file)
    except DocumentError:
        return text
    is_package = name == "package.json" and isinstance(document, dict)
    return json.dumps(document.get("scripts") if is_package else document, ensure_ascii=False, default=str)
