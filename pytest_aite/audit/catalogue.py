"""The rules that apply in a project, and their verdict on a visit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytest_aite.audit.rule import Fault, Rule, Severity
from pytest_aite.audit.rules import (
    accessibility,
    content,
    controls,
    events,
    forms,
    health,
    listings,
    security,
    seo,
    travel,
)
from pytest_aite.audit.visit import Visit
from pytest_aite.support.text import did_you_mean, quote

_FAMILIES = (events, controls, forms, travel, health, listings, content, accessibility, security, seo)
BUILT_IN = tuple(one for family in _FAMILIES for one in vars(family).values() if isinstance(one, Rule))
AXE_PREFIX = "axe-"


class RuleError(Exception):
    """A rule is unknown or broken. The message names it."""


@dataclass(frozen=True)
class RuleViolation:
    rule: Rule
    fault: Fault

    @property
    def id(self) -> str:
        return f"{self.rule.id}-{self.fault.part}" if self.fault.part else self.rule.id

    @property
    def severity(self) -> Severity:
        return Severity(self.fault.severity or self.rule.severity)


@dataclass(frozen=True)
class Catalogue:
    rules: tuple[Rule, ...]
    axe_off: tuple[str, ...] = ()
    axe_only: str | None = None

    @classmethod
    def of(cls, added: Iterable[object], off: Iterable[str], only: str | None = None) -> Catalogue:
        """A rule that `only` names applies even if it is switched off. Raises RuleError."""
        known = {one.id: one for one in BUILT_IN}
        for one in added:
            if not isinstance(one, Rule):
                raise RuleError(f"pytest_aite_rules gave {one!r}, which is no rule: make it with @rule")
            if known.setdefault(one.id, one) is not one:
                raise RuleError(f"there are two rules with the id {quote(one.id)}")
        off = list(off)
        for name, origin in [*((name, "audit.off: ") for name in off), *([(only, "")] if only else [])]:
            if name not in known and not name.startswith(AXE_PREFIX):
                hint = did_you_mean(name, known) or "aite rules lists them"
                raise RuleError(f"{origin}unknown rule {quote(name)}: {hint}")
        if only and only not in known:
            return cls((known["axe"],), axe_only=only.removeprefix(AXE_PREFIX))
        axe_off = tuple(name.removeprefix(AXE_PREFIX) for name in off if name not in known)
        return cls((known[only],) if only else tuple(one for one in known.values() if one.id not in off), axe_off)

    def needs(self, need: str) -> bool:
        return any(one.needs == need for one in self.rules)

    def judge(self, visit: Visit) -> Iterator[RuleViolation]:
        """Raises RuleError."""
        for one in self.rules:
            if one.needs in ("events", "steps") or visit.is_ordinary_page:
                yield from (RuleViolation(one, fault) for fault in _faults_by(one, visit))


def _faults_by(one: Rule, visit: Visit) -> list[Fault]:
    try:
        faults = list(one.judge(visit))
    except Exception as error:
        raise RuleError(f"the rule {quote(one.id)} raised {type(error).__name__}: {error}") from error
    if not all(isinstance(fault, Fault) for fault in faults):
        raise RuleError(f"the rule {quote(one.id)} gave something that is no Fault")
    return list(dict.fromkeys(faults))
