"""Finds axe-core, and runs it in the agent's world."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.audit.catalogue import AXE_PREFIX, Catalogue, RuleError
from pytest_aite.audit.facts import AxeViolation
from pytest_aite.audit.rules.accessibility import COVERED_BY_OURS
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.locators.readiness import top_agent
from pytest_aite.engine.observers.audit.idle import ask_at_length
from pytest_aite.support.text import did_you_mean, encoding_of, quote

BUNDLED = Path(__file__).parents[3] / "audit" / "axe-core"
_FILE = "axe.min.js"
_MAX_BYTES = 10_000_000


@dataclass(frozen=True)
class Axe:
    source: str
    version: str
    origin: str

    async def violations(self, ctx: CommandContext, catalogue: Catalogue) -> list[AxeViolation]:
        """Raises RuleError or BrowserError."""
        agent = top_agent(ctx.page)
        # axe-core cannot even be loaded into a document that a script has emptied.
        if not await ctx.answer(agent.driver.evaluate("document.documentElement !== null")):
            return []
        # An element with the id "axe" or "module" is a global too.
        if not await ctx.answer(agent.driver.evaluate("typeof globalThis.axe?.run === 'function'")):
            await ctx.answer(agent.driver.evaluate(f"((module, define) => {{\n{self.source}\n}})()"))
        off = [*COVERED_BY_OURS, *catalogue.axe_off]
        answer = await ask_at_length(ctx, lambda agent: agent.run_axe(catalogue.axe_only, off))
        if answer["violations"] is None:
            name = f"{AXE_PREFIX}{catalogue.axe_only}"
            hint = did_you_mean(name, [AXE_PREFIX + one for one in answer["known"]]) or "see its list of rules"
            raise RuleError(f"unknown rule {quote(name)} in axe-core {self.version}: {hint}")
        return [AxeViolation.model_validate(one) for one in answer["violations"]]


def find_axe(root: Path, configured: str | None) -> Axe:
    """Raises RuleError."""
    if configured:
        path = root / Path(configured).expanduser()
        return _read(path / _FILE if path.is_dir() else path, "the config's audit.axe")
    for folder in (root, *root.parents):
        if (path := folder / "node_modules" / "axe-core" / _FILE).is_file():
            return _read(path, "node_modules")
    return _read(BUNDLED / _FILE, "pytest-aite")


def _read(path: Path, origin: str) -> Axe:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES)
        source = data.decode(encoding_of(data))
    except (OSError, ValueError) as error:
        raise RuleError(f"axe-core cannot be read from {path}: {getattr(error, 'strerror', error)}") from None
    if not (version := re.search(r"\baxe v(\d[\w.-]*)", source[:500])):
        raise RuleError(f"{path}, from {origin}, is not axe-core")
    return Axe(source, version[1], origin)
