"""A plan, as JSON and as the Markdown that a person edits. The Markdown is what counts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pytest_aite.support.text import printable
from pytest_aite.support.versioned import read_record
from pytest_aite.tools.author.documents import read_text
from pytest_aite.tools.author.errors import AuthoringError

OneLine = Annotated[str, AfterValidator(lambda text: " ".join(printable(text).split())), Field(max_length=2000)]
_APP = re.compile(r"<!-- pytest-aite plan (\d+) app:(\S+) -->")
_ITEM = re.compile(r"(?:[-*+]|\d+[.)])\s+(.*)")
_FIELD = re.compile(r"[#*_ ]*(covers|source|steps|expected)[*_ ]*(?::[*_ ]*(.*))?", re.IGNORECASE)


class _PlanModel(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Scenario(_PlanModel):
    title: OneLine = Field(pattern=r"\w")
    covers: list[OneLine] = []
    source: OneLine = ""
    steps: list[OneLine] = Field(min_length=1)
    expected: list[OneLine] = Field(min_length=1)

    def as_journey(self) -> str:
        return "\n".join(_lines_of(self, lambda text: text, "#"))


class Disagreement(_PlanModel):
    stated: OneLine
    seen: OneLine
    source: OneLine = ""


class Plan(_PlanModel):
    model_config = ConfigDict(title="pytest-aite plan")

    version: Literal[1] = 1
    app: str = ""
    scenarios: list[Scenario] = Field(max_length=200)
    findings: list[Disagreement] = []
    """Where the app does not do what a document says."""

    def as_markdown(self) -> str:
        lines = [f"# Test plan for {_escaped(self.app)}", "", f"<!-- pytest-aite plan 1 app:{self.app} -->"]
        lines += ["Edit, add or remove scenarios here. Put each text that must be checked in double quotes.", ""]
        if self.findings:
            lines += ["## Findings", ""]
            for finding in self.findings:
                where = f" ({_escaped(finding.source)})" * bool(finding.source)
                lines.append(f"- Stated{where}: {_escaped(finding.stated)} Seen: {_escaped(finding.seen)}")
            lines.append("")
        return "\n".join(
            [*lines, *(line for one in self.scenarios for line in _lines_of(one, _escaped, "## Scenario:"))]
        )


def _lines_of(scenario: Scenario, show: Callable[[str], str], heading: str) -> Iterator[str]:
    yield from (f"{heading} {show(scenario.title)}", "")
    if scenario.covers:
        yield from (f"Covers: {show(' '.join(scenario.covers))}", "")
    if scenario.source:
        yield from (f"Source: {show(scenario.source)}", "")
    yield from ("Steps:", "", *(f"{number}. {show(step)}" for number, step in enumerate(scenario.steps, 1)), "")
    yield from ("Expected:", "", *(f"- {show(text)}" for text in scenario.expected), "")


def _escaped(text: str) -> str:
    """A model may repeat what a page said."""
    return re.sub(r"([\\<\[`*]|^[#>+-])", r"\\\1", text)


def read_plan(path: Path) -> Plan:
    """Raises AuthoringError or UserError."""
    if path.suffix.lower() == ".json" and not path.with_suffix(".md").exists():
        if plan := read_record(Plan, path):
            return plan
        raise AuthoringError(f"there is no {path}")
    path = path.with_suffix(".md") if path.suffix.lower() == ".json" else path
    text = read_text(path)
    mark = _APP.search(text)
    if mark and mark[1] != "1":
        raise AuthoringError(f"{path} was written by a newer release")
    sections = re.split(r"^##[ \t]+", re.sub(r"(?s)(?<!\\)<!--.*?-->", "", text), flags=re.MULTILINE)[1:]
    scenarios = [_scenario_in(one, path) for one in sections if re.search(r"(?im)\Ascenario\b|^\W*steps\W*$", one)]
    if not scenarios:
        raise AuthoringError(f'{path} has no scenario: each begins with a line "## Scenario: its title"')
    return Plan(app=mark[2] if mark else "", scenarios=scenarios)


def _scenario_in(section: str, path: Path) -> Scenario:
    heading, *lines = re.sub(r"\\([\\<\[`*#>+_-])", r"\1", section).split("\n")
    title, part = re.sub(r"(?i)^scenario\s*:", "", heading).strip(), "steps"
    parts: dict[str, list[str]] = {"covers": [], "source": [], "steps": [], "expected": []}
    for line in filter(None, map(str.strip, lines)):
        if named := _FIELD.fullmatch(line):
            part = named[1].lower()
            parts[part] += filter(None, [named[2]])
            part = part if part == "expected" else "steps"
        elif (item := _ITEM.fullmatch(line)) or not parts[part]:
            parts[part].append(item[1] if item else line)
        else:
            parts[part][-1] += f" {line}"
    try:
        covers = " ".join(parts["covers"]).replace(",", " ").split()
        return Scenario(
            title=title,
            covers=covers,
            source=" ".join(parts["source"]),
            steps=parts["steps"],
            expected=parts["expected"],
        )
    except ValueError:
        raise AuthoringError(
            f'{path}: the scenario "{title}" needs a title, "Steps:" and "Expected:", in short lines'
        ) from None
