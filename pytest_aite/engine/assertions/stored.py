"""The conditions on what the browser holds outside the page: a cookie, an entry of localStorage, the clipboard."""

from __future__ import annotations

from pytest_aite.browser.input import PasteCommand
from pytest_aite.engine.assertions.conditions import MatchResult
from pytest_aite.engine.assertions.polling import poll
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import RetryLater
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.locators.focus import focused_frame
from pytest_aite.engine.locators.origins import agent_for_storage, current_url
from pytest_aite.engine.values.texts import fits, relation, shown
from pytest_aite.results import Reason
from pytest_aite.support.credentials import HIDDEN, is_credential_name, redact_text

_CHECKS = ("verify", "verifyNot", "wait", "require")
_MAX_NAMED = 20


@handles(*_CHECKS, form="cookie")
async def check_cookie(ctx: CommandContext) -> None:
    name = ctx.command.option("cookie")

    async def look() -> MatchResult:
        cookies = await ctx.answer(ctx.page.driver.cookies_for([current_url(ctx)]))
        # Of several with one name, a server reads the one with the longest path.
        cookie = max((one for one in cookies if one.name == name), key=lambda one: len(one.path), default=None)
        if cookie is None:
            others = ", ".join(sorted({one.name for one in cookies})[:_MAX_NAMED])
            return _missing(ctx, f"there is no cookie {name}" + f", only {others}" * bool(others))
        return _match(
            ctx, f"the cookie {name}", cookie.value, is_private=cookie.is_http_only or is_credential_name(name)
        )

    await poll(ctx, look)


@handles(*_CHECKS, form="storage")
async def check_storage(ctx: CommandContext) -> None:
    key = ctx.command.option("storage")

    async def look() -> MatchResult:
        async with agent_for_storage(ctx) as agent:
            value = await ctx.answer(agent.stored_item(key))
        if value is None:
            return _missing(ctx, f"localStorage has no entry {key}")
        return _match(ctx, f"the entry {key}", value, is_private=is_credential_name(key))

    await poll(ctx, look)


@handles(*_CHECKS, form="clipboard")
async def check_clipboard(ctx: CommandContext) -> None:
    async def look() -> MatchResult:
        agent = (await focused_frame(ctx))[1].agent
        await ctx.answer(agent.await_paste())
        try:
            await ctx.answer(ctx.page.driver.send_input([PasteCommand()]))
        finally:
            reading = agent.read_paste()
        if (text := await ctx.answer(reading)) is None:
            raise RetryLater(Reason.TIMEOUT, "the browser does not let the clipboard be read here", retry_in=0.1)
        return _match(ctx, "the clipboard", text.replace("\r\n", "\n"), is_private=False)

    await poll(ctx, look)


def _missing(ctx: CommandContext, message: str) -> MatchResult:
    return MatchResult(False, message, shown(ctx.command.pairs[ctx.command.statement.form != "clipboard"][1]), None)


def _match(ctx: CommandContext, subject: str, value: str, *, is_private: bool) -> MatchResult:
    key, wanted = ctx.command.one_of("equals", "contains", "matches") or ("", "")
    found = HIDDEN if is_private else redact_text(ctx.secrets.redact(value))
    return MatchResult(
        fits(key, wanted, value, is_tidied=False), f"{subject} does not {relation(key)}", shown(wanted), found
    )
