"""Turns the page and its action log into a visit."""

from __future__ import annotations

import copy
import functools
import time
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.audit.catalogue import Catalogue, RuleError
from pytest_aite.audit.facts import PageFacts
from pytest_aite.audit.safety import destructive_actions_of_control
from pytest_aite.audit.visit import Visit
from pytest_aite.browser.errors import AgentError
from pytest_aite.config import AiteConfig
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.locators.readiness import top_agent
from pytest_aite.engine.observers.audit.action_log import ActionLog
from pytest_aite.engine.observers.audit.axe import Axe, find_axe
from pytest_aite.engine.observers.audit.idle import LOADING_SECONDS
from pytest_aite.engine.observers.audit.links import LinkChecker
from pytest_aite.results.records import ResourceType
from pytest_aite.support.text import quote


@dataclass
class Inspector:
    catalogue: Catalogue
    links: LinkChecker
    root: Path
    config: AiteConfig

    @functools.cached_property
    def axe(self) -> Axe | None:
        """Raises RuleError."""
        return find_axe(self.root, self.config.audit.axe) if self.catalogue.needs("axe") else None

    def events(
        self, ctx: CommandContext, action_log: ActionLog, page: PageFacts, waited: float = LOADING_SECONDS
    ) -> Visit:
        """It asks nothing of the page, which may be past answering."""
        logs = ctx.context.test
        return Visit(
            page,
            ctx.page.frames.document_of(ctx.page.frames.main).status,
            list(action_log.steps),
            [
                copy.copy(one)
                for one in logs.network.requests()
                if one.began >= action_log.since and one.kind is not ResourceType.RUNNER
            ],
            [one for one in logs.console.messages() if one.at >= action_log.since],
            frozen_for=action_log.frozen_for,
            waited=waited,
            now=time.monotonic(),
            noise=tuple(self.config.noise),
        )

    async def visit(
        self,
        ctx: CommandContext,
        action_log: ActionLog,
        page: PageFacts,
        waited: float = LOADING_SECONDS,
        *,
        with_axe: bool = True,
    ) -> Visit:
        """Raises RuleError, Failure or BrowserError."""
        visit = self.events(ctx, action_log, page, waited)
        if not visit.is_ordinary_page:
            return visit
        for rule in self.catalogue.rules:
            try:
                visit.probed[rule.id] = rule.probe and await ctx.answer(top_agent(ctx.page).driver.evaluate(rule.probe))
            except AgentError as error:
                raise RuleError(f"the probe of the rule {quote(rule.id)} threw {error}") from None
        if with_axe and self.axe:
            visit.violations = await self.axe.violations(ctx, self.catalogue)
        if self.catalogue.needs("links"):
            # A link that deletes by GET must not be tried, whichever other link has its URL.
            avoided = [words.casefold() for words in self.config.explore.avoid]
            spared = {
                link.url
                for link in page.links
                if destructive_actions_of_control(link, page)
                or any(one in f"{link.name} {link.url}".casefold() for one in avoided)
            }
            urls = [link.url or "" for link in page.links if link.url not in spared]
            urls += [one.url for one in (*page.images, *page.media) if one.is_waiting]
            visit.dead_ends = await self.links.dead_ends(ctx, urls)
        return visit
