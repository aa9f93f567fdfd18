"""The scripts that an exploration leaves: one for each finding, and a draft for each activity."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytest_aite.config import AiteConfig
from pytest_aite.language.printer import string_literal
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.support.files import slug_of
from pytest_aite.support.text import printable
from pytest_aite.support.urls import origin_of
from pytest_aite.tools.explore.models import Activity, Exploration, Finding


@dataclass(frozen=True)
class ScriptWriter:
    found: Exploration
    config: AiteConfig

    def files(self) -> Iterator[tuple[str, str]]:
        """Each one's path from the run's folder, and its text."""
        yield from ((one.script, self._of_finding(one)) for one in self.found.findings if one.script)
        for activity in Activity:
            journeys = [one for one in self.found.journeys if one.activity is activity]
            tests = (
                self._test(one.name, "Go through it", one.steps[:-1], "See the outcome", one.steps[-1])
                for one in journeys
            )
            if journeys:
                heading = (
                    "# Each check is what the app did when it was explored. Make sure that it is what it should do.\n"
                )
                yield draft_of(activity), "\n".join([heading, *tests])

    def _of_finding(self, finding: Finding) -> str:
        first = finding.places[0]
        heading = f"# {printable(first.message)}\n# This test fails until that is fixed.\n"
        name, check = f"Fixed: {finding.title} ({finding.id})", f"verify healthy rule:{finding.rule}"
        signs_in = not finding.is_before_sign_in
        return heading + self._test(name, "Get there", finding.steps, "Audit the page", check, signs_in=signs_in)

    def _test(self, name: str, way: str, commands: list[str], last: str, check: str, *, signs_in: bool = True) -> str:
        profile = self.found.profile
        steps = [("Sign in", self.found.sign_in * signs_in), (way, commands), (last, [check])]
        steps = [(title, list(lines)) for title, lines in steps if lines]
        if profile in self.config.with_account:
            steps[0][1].insert(1, f"call {SESSION_CHECK}")
        head = [f"test {string_literal(printable(name))}", *[f"  needs session {profile}"] * bool(profile)]
        blocks = (["", f'  step "{title}"', *self._indented(lines)] for title, lines in steps)
        return "\n".join(itertools.chain(head, *blocks)) + "\n"

    def _indented(self, commands: Iterable[str]) -> Iterator[str]:
        """With the config's base URL, the script can be run against any deployment."""
        origin, base = origin_of(self.found.url), (self.config.base_url or "").rstrip("/")
        for command in commands:
            is_own = (
                base == origin
                and command.startswith(f'goto "{origin}/')
                and not command.startswith(f'goto "{origin}//')
            )
            yield "    " + (command.replace(origin, "", 1) if is_own else command)


def draft_of(activity: Activity) -> str:
    return f"journeys/{slug_of(activity)}.draft.aite"
