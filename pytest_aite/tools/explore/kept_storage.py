"""What the browser keeps from one move to the next: the session, and nothing that exploring has stored."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field

from mycdp import network, storage

from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.errors import BrowserError
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.locators.readiness import top_agent
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.urls import host_of, origin_of
from pytest_aite.tools.explore.scope import ExploreScope


@dataclass
class KeptStorage:
    """A value that may be a token is never put back, since a session may renew it."""

    cookies: set[str] = field(default_factory=set)
    stores: list[dict[str, str | None]] = field(default_factory=lambda: [{}, {}])
    keeps_all: bool = False
    """A profile's session has not been seen yet."""
    has_session: bool = False

    async def keep_what_is_there(self, ctx: CommandContext, scope: ExploreScope) -> None:
        self.cookies = {cookie["name"] for cookie in await _cookies(ctx, scope)}
        stores = await ctx.ask(top_agent(ctx.tab), "readStorage")
        self.stores = [
            {key: None if is_credential_name(key) else value for key, value in one.items()} for one in stores
        ]
        self.keeps_all, self.has_session = False, True

    async def forget_the_rest(self, ctx: CommandContext, scope: ExploreScope) -> None:
        if self.keeps_all:
            return
        session = ctx.tab.session
        for cookie in await _cookies(ctx, scope):
            if cookie["name"] not in self.cookies:
                await session.send(network.delete_cookies(cookie["name"], domain=cookie["domain"], path=cookie["path"]))
        with contextlib.suppress(Failure, BrowserError):
            if origin_of(ctx.tab.url) == origin_of(scope.start):
                await ctx.ask(top_agent(ctx.tab), "resetStorage", self.stores)
            if not self.has_session:
                await ctx.answer(
                    session.send(storage.clear_data_for_origin(origin_of(scope.start), "local_storage,indexeddb"))
                )


async def _cookies(ctx: CommandContext, scope: ExploreScope) -> list[Json]:
    host, context = host_of(scope.start), ctx.context
    cookies = (await context.pipe.send(storage.get_cookies(context.id)))["cookies"]
    return [cookie for cookie in cookies if f".{host}".endswith(f".{cookie['domain'].lstrip('.')}")]
