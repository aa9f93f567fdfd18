"""The condition `healthy`. It is checked once, since a fault that fades away was a fault all the same."""

from __future__ import annotations

from pytest_aite.audit.catalogue import Catalogue, RuleError, RuleViolation
from pytest_aite.audit.facts import PageFacts, PageSnapshot
from pytest_aite.audit.rule import Severity
from pytest_aite.audit.rules.controls import CONTENT_WITH_ANY_EFFECT
from pytest_aite.audit.safety import destructive_actions_of_url
from pytest_aite.audit.visit import Action, Visit
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.observers.audit.action_log import REACTION_SECONDS, ActionLog
from pytest_aite.engine.observers.audit.idle import LOADING_SECONDS
from pytest_aite.engine.observers.audit.inspector import Inspector
from pytest_aite.engine.observers.audit.links import LinkChecker
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.results import Reason
from pytest_aite.support.urls import is_same_site, origin_of

_MAX_LISTED = 10


async def judge_health(ctx: CommandContext, log: ActionLog, added: list[object]) -> None:
    named, keyword = ctx.command.option("rule"), ctx.command.statement.keyword
    try:
        catalogue = Catalogue.of(added, ctx.options.config.audit.off, named)
        visiting = _visit_or_page_left if named in CONTENT_WITH_ANY_EFFECT else _visit
        visit = await visiting(ctx, log, catalogue)
        violations = sorted(catalogue.judge(visit), key=lambda violation: violation.severity.rank)
    except RuleError as error:
        raise Failure(Reason.CHECK_FAILED, str(error), is_of_script=True) from None
    if named and catalogue.needs("steps") and not visit.steps:
        message = f"the rule {named} judges what actions do, and none was seen since the page was opened"
        raise Failure(Reason.PRE_STATE, message, is_of_script=True)
    faults = [one for one in violations if named or one.severity is not Severity.LOW]
    wanted = f"no fault by the rule {named}" if named else "no fault"
    if has_trait(keyword, Trait.NEGATES):
        if not faults:
            raise Failure(Reason.MISMATCH, "the page is healthy", "a fault", wanted)
        return
    for doubt in [one for one in violations if one not in faults][:_MAX_LISTED]:
        ctx.warn(_in_words(doubt))
    if faults:
        reason = Reason(ctx.verb.fails_as or Reason.MISMATCH)
        count = f"{len(faults)} fault{'s' * (len(faults) > 1)}"
        raise Failure(reason, f"the audit found {count}", wanted, "\n".join(map(_in_words, faults[:_MAX_LISTED])))


def _in_words(violation: RuleViolation) -> str:
    return f"{violation.id}: {violation.fault.message}"


async def _visit_or_page_left(ctx: CommandContext, log: ActionLog, catalogue: Catalogue) -> Visit:
    """A fixed share button leads to a site that may be neither allowed nor within reach."""
    steps, before = list(log.steps), log.before_last_click
    try:
        return await _visit(ctx, log, catalogue)
    except Failure as failure:
        is_unreadable, url = failure.reason in (Reason.NAVIGATION, Reason.NOT_ALLOWED), ctx.page.frames.main.url
        if not (before and is_unreadable and url.startswith("http")) or is_same_site(url, before.url):
            raise
    leaving = Action("click", "", None, before, PageSnapshot(url=url))
    return Visit(PageFacts(**{**dict(before), "is_html": True}), steps=[*steps, leaving])


async def _visit(ctx: CommandContext, log: ActionLog, catalogue: Catalogue) -> Visit:
    seconds = max(ctx.timeout, LOADING_SECONDS)
    await ctx.retry(lambda: search(ctx, Query(), Readiness.OK_STATUS))
    page = await log.look(ctx, PageFacts, seconds, linger=REACTION_SECONDS)
    ctx.restart_clock()
    await ctx.retry(lambda: search(ctx, Query(), Readiness.OK_STATUS))
    links = LinkChecker(lambda url: origin_of(url) == origin_of(page.url) and not destructive_actions_of_url(url))
    visit = await Inspector(catalogue, links, ctx.options.worker.root, ctx.options.config).visit(
        ctx, log, page, seconds
    )
    if not visit.is_ordinary_page:
        cause = f"came with status {visit.status}" if page.is_html else "is no HTML page"
        raise Failure(Reason.NAVIGATION, f"{page.url} {cause}, so it cannot be audited")
    gaps = {
        "what frames show was not audited": page.has_frames,
        "the page is so large that only its first part was audited": page.is_cut_short,
        f"{links.untried} of the page's links could not be tried": links.untried,
    }
    for gap in filter(gaps.get, gaps):
        ctx.warn(gap)
    return visit
