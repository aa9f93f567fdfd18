"""What the browser keeps from one move to the next: the session, and nothing that exploring has stored."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field

from mycdp import network, storage

from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.hosts import host_of
from pytest_aite.diagnosis.addresses import origin_of
from pytest_aite.engine.call import Call
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.page import top_agent
from pytest_aite.explore.scope import Scope
from pytest_aite.support.credentials import is_credential_name


@dataclass
class Keepsakes:
    """A value that may be a token is never put back, since a session may renew it."""

    cookies: set[str] = field(default_factory=set)
    stores: list[dict[str, str | None]] = field(default_factory=lambda: [{}, {}])
    keeps_all: bool = False
    """A profile's session has not been seen yet."""
    has_session: bool = False

    async def keep_what_is_there(self, call: Call, scope: Scope) -> None:
        self.cookies = {cookie["name"] for cookie in await _cookies(call, scope)}
        stores = await call.ask(top_agent(call.tab), "readStorage")
        self.stores = [
            {key: None if is_credential_name(key) else value for key, value in one.items()} for one in stores
        ]
        self.keeps_all, self.has_session = False, True

    async def forget_the_rest(self, call: Call, scope: Scope) -> None:
        if self.keeps_all:
            return
        session = call.tab.session
        for cookie in await _cookies(call, scope):
            if cookie["name"] not in self.cookies:
                await session.send(network.delete_cookies(cookie["name"], domain=cookie["domain"], path=cookie["path"]))
        with contextlib.suppress(Failure, BrowserError):
            if origin_of(call.tab.url) == origin_of(scope.start):
                await call.ask(top_agent(call.tab), "resetStorage", self.stores)
            if not self.has_session:
                await call.answer(
                    session.send(storage.clear_data_for_origin(origin_of(scope.start), "local_storage,indexeddb"))
                )


async def _cookies(call: Call, scope: Scope) -> list[Json]:
    host, context = host_of(scope.start), call.context
    cookies = (await context.pipe.send(storage.get_cookies(context.id)))["cookies"]
    return [cookie for cookie in cookies if f".{host}".endswith(f".{cookie['domain'].lstrip('.')}")]
