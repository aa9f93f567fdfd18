"""The built-in `session-check`: whose session a page shows."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass

from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater, SessionFault
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.locators.settling import settled_page
from pytest_aite.results import Reason
from pytest_aite.support.url_purposes import is_sign_in

QUIET_SECONDS = 0.3
"""A page may show a sign-in form, or a remembered name, until its server has answered."""
_BUSY_SECONDS = 2.0
"""A page that is never quiet is judged after this."""
_ACCOUNT_IDS = """account account-name account-handle current-account current-user signed-in-as user-menu user-name
    username whoami""".split()
_WAYS_IN = ("Sign in", "Log in", "Login", "Sign on")
_WAYS_OUT = ("Sign out", "Log out", "Logout")
_MAX_READ = 50
_MAX_PROMPTS = 1000
_WAY_IN = re.compile(r"(please )?(sign|log) ?(in|on)\b", re.IGNORECASE)
_INTRODUCTION = r"(?<!were )(?<!was )(?<!last )\b(?:(?:signed|logged) in as:?|welcome,?|hello,?|hi,?) "
_HANDLE = re.compile(r"[\w.+-]*@[\w+-]+(?:[.@][\w+-]+)*")


@dataclass(frozen=True)
class ExpectedAccount:
    """The account that a profile should have, and where the app shows it."""

    account: str
    place: Locator | None = None


def _one(*selectors: tuple[str, object]) -> Locator:
    return Locator((selectors,))


_PROMPTS = _one(("css", "a, button, input[type=submit], h1, h2, legend, [role=button], [role=link], [role=heading]"))
_PASSWORD = _one(("css", "input[type=password]:not([autocomplete~=new-password])"))


def names_account(text: str, account: str) -> bool:
    """A plain name such as `admin` is also a word, so it must stand alone or be introduced. A handle comes first."""
    text, account = " ".join(text.split()), " ".join(account.split())
    name = f"@?{re.escape(account.removeprefix('@'))}"
    if re.fullmatch(name, text.strip(" ▾▼⌄"), re.IGNORECASE):
        return True
    if re.search(rf"{_INTRODUCTION}{name}(?=$|[.!,](?:\s|$)|\s[(|·/–-])", text, re.IGNORECASE):
        return True
    first = _HANDLE.search(text)
    return "@" in account and first is not None and re.fullmatch(name, first[0], re.IGNORECASE) is not None


async def check_session(ctx: CommandContext, claimed: ExpectedAccount) -> None:
    began = time.monotonic()

    async def attempt() -> None:
        is_settled = _has_settled(ctx, began)
        try:
            sign = await _sign_of_being_out(ctx)
        except RetryLater as obstacle:
            if obstacle.reason is Reason.NOT_ALLOWED and is_settled and is_sign_in(ctx.page.url):
                raise SessionFault.signed_out(f"it was sent to {ctx.page.url}") from None
            obstacle.retry_in = QUIET_SECONDS
            raise
        shown = [] if sign else await _accounts_shown(ctx, claimed)
        if is_settled and sign and (_is_quiet(ctx) or not ctx.time_left):
            raise SessionFault.signed_out(sign)
        if is_settled and shown and all(names_account(text, claimed.account) for text in shown):
            ctx.result.value = claimed.account
            return
        if not ctx.time_left:
            raise _not_shown(claimed, shown)
        raise RetryLater(Reason.PRE_STATE, "the page has not settled", retry_in=0.05)

    await ctx.retry(attempt)


async def is_signed_out(ctx: CommandContext) -> bool:
    """For a profile that names no account, a sign-in form is all that there is to go by."""
    return bool(await _when_settled(ctx, lambda: _sign_of_being_out(ctx)))


async def sign_of_refusal(ctx: CommandContext) -> object:
    """After a login, in words. It is false if there is none."""

    async def look() -> str | None:
        status = ctx.page.frames.document_of(ctx.page.frames.main).status or 0
        return f"the page came with status {status}" if status >= 400 else await _sign_of_being_out(ctx)

    return await _when_settled(ctx, look)


async def _when_settled(ctx: CommandContext, look: Callable[[], Awaitable[object]]) -> object:
    """None if the page cannot be read."""

    async def attempt() -> object:
        await settled_page(ctx)
        return await look()

    with contextlib.suppress(Failure, BrowserError):
        return await ctx.retry(attempt) if ctx.session.context and ctx.page.url != "about:blank" else None
    return None


def _is_quiet(ctx: CommandContext) -> bool:
    inflight = ctx.context.test.inflight
    return not inflight.open and time.monotonic() - inflight.quiet_since >= QUIET_SECONDS


def _has_settled(ctx: CommandContext, began: float) -> bool:
    return _is_quiet(ctx) or time.monotonic() - began >= _BUSY_SECONDS or not ctx.time_left


async def _texts(ctx: CommandContext, locator: Locator, limit: int = _MAX_READ) -> list[str]:
    survey = await search(ctx, Query(locator, ("text",), limit, ignores_case=True), Readiness.NAVIGATED)
    return [match["text"] for match in survey.matches]


async def _all_of(readings: list[Coroutine[object, object, list[str]]]) -> list[list[str]]:
    """All have ended before the first error is raised."""
    tasks = [asyncio.ensure_future(reading) for reading in readings]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


async def _sign_of_being_out(ctx: CommandContext) -> str | None:
    """These outweigh the account's name, which a sign-in form may well remember."""
    buttons = [_one(("role", "button"), ("name", words)) for words in _WAYS_IN]
    buttons += [_one(("role", "button"), ("name~", words)) for words in ("Continue as", "Sign in as", "Sign in with")]
    readings = [_texts(ctx, _PASSWORD), _texts(ctx, _PROMPTS, _MAX_PROMPTS), *(_texts(ctx, one) for one in buttons)]
    passwords, prompts, *offers = await _all_of(readings)
    if passwords:
        return "the page asks for a password"
    if ctx.page.frames.document_of(ctx.page.frames.main).status == 401:
        return "the page came with status 401"
    if found := next(filter(None, offers), None):
        return f'the page offers "{found[0]}"'
    invitations = [text for text in prompts if _WAY_IN.match(text)]
    sign = f'the page says "{invitations[0]}"' if invitations else "it is on a sign-in page" * is_sign_in(ctx.page.url)
    return sign if sign and not await _offers_way_out(ctx) else None


async def _offers_way_out(ctx: CommandContext) -> bool:
    return any([await _texts(ctx, _one(("text-i", words))) for words in _WAYS_OUT])


async def _accounts_shown(ctx: CommandContext, claimed: ExpectedAccount) -> list[str]:
    """Never the whole page, on which another person's feed or history may name the account."""
    by_id = ", ".join(
        f'[{ctx.options.config.testid_attribute.replace(":", chr(92) + ":")}="{name}"]' for name in _ACCOUNT_IDS
    )
    said = "Signed in as", "Logged in as"
    places = [_one(("css", by_id)), *(_one(("text~i", words)) for words in said), _one(("role", "banner"))]
    for place in [claimed.place] if claimed.place else places:
        if texts := list(filter(None, await _texts(ctx, place))):
            return texts
    return []


def _not_shown(claimed: ExpectedAccount, shown: list[str]) -> Failure:
    if other := next((text for text in shown if not names_account(text, claimed.account)), None):
        message = f'should be signed in as {claimed.account}, but the page shows "{other}"'
        if not claimed.place and claimed.account.casefold() in other.casefold():
            message += '. If that is the account, set "account_target" to the name alone'
        return SessionFault(Reason.PRE_STATE, message, claimed.account, other, state="wrong account")
    where = f"at {claimed.place}" if claimed.place else 'where one is looked for: set "account_target" for the profile'
    return SessionFault(
        Reason.PRE_STATE, f"should be signed in, but the page shows no account {where}", claimed.account
    )
