"""What the browser keeps from one move to the next: the session, and nothing that exploring has stored."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field

from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.storage_state import Cookie, StorageState
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.locators.readiness import top_agent
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.urls import host_of, origin_of
from pytest_aite.tools.explore.scope import ExploreScope


@dataclass
class KeptStorage:
    """A value that may be a token is never put back, since a session may renew it."""

    state: StorageState = field(default_factory=StorageState)
    keeps_all: bool = False
    """A profile's session has not been seen yet."""
    has_session: bool = False

    async def keep_what_is_there(self, ctx: CommandContext, scope: ExploreScope) -> None:
        cookies, stores = await _cookies(ctx, scope), await ctx.answer(top_agent(ctx.page).read_storage())
        local, session = (
            {key: None if is_credential_name(key) else value for key, value in one.items()} for one in stores
        )
        self.state = StorageState(tuple(cookies), local, session)
        self.keeps_all, self.has_session = False, True

    async def forget_the_rest(self, ctx: CommandContext, scope: ExploreScope) -> None:
        if self.keeps_all:
            return
        driver, state = ctx.context.driver, self.state
        for cookie in await _cookies(ctx, scope):
            if all(cookie.name != kept.name for kept in state.cookies):
                await driver.delete_cookie(cookie)
        with contextlib.suppress(Failure, BrowserError):
            if origin_of(ctx.page.url) == origin_of(scope.start):
                await ctx.answer(top_agent(ctx.page).reset_storage([state.local_storage, state.session_storage]))
            if not self.has_session:
                await ctx.answer(driver.clear_storage(origin_of(scope.start), keeps_workers=True))


async def _cookies(ctx: CommandContext, scope: ExploreScope) -> list[Cookie]:
    return [cookie for cookie in await ctx.context.driver.cookies() if cookie.goes_to(host_of(scope.start) or "")]
