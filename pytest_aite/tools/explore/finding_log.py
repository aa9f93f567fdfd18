"""Writes down what is found, each thing once, and without secrets."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from pytest_aite.audit.catalogue import RuleViolation
from pytest_aite.audit.facts import PageFacts
from pytest_aite.language.printer import string_literal
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.secrets import Secrets
from pytest_aite.tools.explore.models import (
    Exploration,
    Finding,
    Occurrence,
    Skipped,
    State,
    Withheld,
)

_MAX_PLACES = 500
_MAX_OUTLINE = 200
_MAX_TEXT = 500
_ANCHOR = re.compile(r"#(?![/!]).*")
_QUOTED = re.compile(r'"(?:\\.|[^"\\])*"')


class FindingLog:
    def __init__(self, found: Exploration, folder: Path, secrets: Secrets, password_env: str | None) -> None:
        self.found, self._folder, self._secrets, self._password_env = found, folder, secrets, password_env
        self.on_finding: Callable[[Finding], object] = lambda finding: None
        self.is_signing_in = False

    def shown(self, text: str) -> str:
        return fit_to_show(text, self._secrets, _MAX_TEXT)

    def commands(self, commands: Iterable[str]) -> list[str]:
        """A password that is also a word of the app's becomes its variable, so that the script still runs."""
        repaired = f"${{secret.{self._password_env}}}" if self._password_env else "[secret]"

        def hidden(found: re.Match[str]) -> str:
            is_variable = re.fullmatch(r'"\$\{(secret|env)\.\w+\}"', found[0])
            return found[0] if is_variable else f'"{self._secrets.redact(found[0][1:-1], repaired)}"'

        return [_QUOTED.sub(hidden, command) for command in commands]

    def note_violation(
        self, violation: RuleViolation, url: str, state: str, history: list[str], picture: Callable[[], bytes | None]
    ) -> None:
        """Raises OSError."""
        digest = hashlib.sha256(self._secrets.redact(violation.fault.key).encode(errors="replace")).hexdigest()[:8]
        name = f"{violation.id}-{digest}"
        # An anchor leads to the same place, and a route to another.
        place = Occurrence(
            url=self.shown(_ANCHOR.sub("", url)), state=state, message=self.shown(violation.fault.message)
        )
        if known := next((one for one in self.found.findings if one.id == name), None):
            known.severity = min(known.severity, violation.severity, key=lambda severity: severity.rank)
            is_listed = (place.url, known.detail_of(place)) in ((one.url, known.detail_of(one)) for one in known.places)
            known.places += [place] * (not is_listed and len(known.places) < _MAX_PLACES)
            return
        finding = Finding(
            id=name,
            rule=violation.id,
            severity=violation.severity,
            title=self.shown(violation.fault.title or violation.rule.title),
            places=[place],
            steps=self.commands(history),
            is_before_sign_in=self.is_signing_in,
            picture=self._filed(f"shots/findings/{name}.png", picture()),
        )
        self.found.findings.append(finding)
        self.on_finding(finding)

    def new_state(self, page: PageFacts, parent: str | None, via: str, depth: int, picture: bytes | None) -> State:
        """It is not listed yet. Raises OSError."""
        name = f"s{len(self.found.states) + 1}"
        title = next((one.name for one in page.dialogs if one.name), page.heading or page.title)
        outline = [f"role:heading name:{string_literal(one.text)}" for one in page.headings]
        outline += [
            f"role:{one.role} name:{string_literal(one.name)}" for one in page.controls if one.role and one.name
        ]
        headings = {one.id for one in page.headings}
        outline += [
            f"text:{string_literal(one.text)}" for one in page.lines if not one.is_in_control and one.id not in headings
        ]
        return State(
            id=name,
            url=self.shown(page.url),
            title=self.shown(title),
            parent=parent,
            via=self.shown(via),
            depth=depth,
            picture=self._filed(f"shots/states/{name}.png", picture),
            outline=[self.shown(line) for line in list(dict.fromkeys(outline))[:_MAX_OUTLINE]],
        )

    def note_withheld(self, control: str, reason: str, url: str) -> None:
        control, url = self.shown(control), self.shown(url)
        known = next((one for one in self.found.withheld if (one.control, one.reason) == (control, reason)), None)
        if known is None:
            self.found.withheld.append(Withheld(control=control, reason=reason, urls=[url]))
        elif url not in known.urls:
            known.urls.append(url)

    def note_skipped(self, state: str | None, command: str, reason: str) -> None:
        skipped = Skipped(state=state, command=self.shown(command), reason=self.shown(reason))
        self.found.skipped += [skipped] * (skipped not in self.found.skipped)

    def notice(self, text: str) -> None:
        self.found.notices += [self.shown(text)] * (self.shown(text) not in self.found.notices)

    def _filed(self, path: str, png: bytes | None) -> str | None:
        if png:
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / path).write_bytes(png)
        return path if png else None
