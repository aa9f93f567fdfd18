"""Tries URLs from the runner, with the browser's cookies."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from urllib.parse import urldefrag

from pytest_aite.audit.visit import SILENT
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.actions.requests import cookie_header
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.support.http import HttpResponse, TooManyRedirects, fetch

MAX_TRIED = 200
"""On one page."""
_AT_ONCE = 4
_NO_VERDICT = (401, 403, 405, 407, 429)
"""The page may be there, for another visitor or at another time."""


async def _at_once() -> None:
    pass


@dataclass
class LinkChecker:
    may_ask: Callable[[str], bool]
    """It is also asked about each redirect."""
    pace: Callable[[], Awaitable[None]] = _at_once
    known: dict[str, str] = field(default_factory=dict)
    """Why each URL does not work, or an empty text."""
    untried: int = 0
    """How many of the last page's URLs got no verdict."""

    async def dead_ends(self, ctx: CommandContext, urls: Iterable[str]) -> dict[str, str]:
        wanted = list(dict.fromkeys(urldefrag(url)[0] for url in urls if url.startswith("http")))
        fresh = [url for url in wanted if url not in self.known and self.may_ask(url)]
        self.untried, turns = len(fresh[MAX_TRIED:]), asyncio.Semaphore(_AT_ONCE)

        async def learn(url: str) -> None:
            async with turns:
                try:
                    # HEAD changes nothing, but many servers answer it wrongly.
                    trouble = await self._trouble(ctx, "HEAD", url)
                    self.known[url] = await self._trouble(ctx, "GET", url) if trouble not in ("", SILENT) else trouble
                except ConnectionRefusedError:
                    # The whole app is down, which is no fault of this link.
                    self.untried += 1
                except (TimeoutError, ValueError):
                    self.known[url], self.untried = "", self.untried + 1

        await asyncio.gather(*map(learn, fresh[:MAX_TRIED]))
        return {url: self.known[url] for url in wanted if self.known.get(url)}

    async def _trouble(self, ctx: CommandContext, method: str, url: str) -> str:
        try:
            async with asyncio.timeout(None) as limit:
                exchanges = _LinkHooks(ctx, self, limit)
                status = (await fetch(method, url, None, exchanges, ctx.session.access, reads=False)).status
        except _NotAsked:
            return ""
        except TooManyRedirects:
            return "it redirects for ever"
        except (TimeoutError, ConnectionRefusedError) as error:
            # A GET may be slow because its body is large.
            if method == "HEAD" and isinstance(error, TimeoutError):
                return SILENT
            raise
        except OSError as error:
            return f"it cannot be loaded: {error.strerror or error}"
        is_told = status not in _NO_VERDICT or (method, status) == ("HEAD", 405)
        return f"it answers {status}" if status >= 400 and is_told else ""


class _NotAsked(Exception):
    pass


class _LinkHooks:
    def __init__(self, ctx: CommandContext, checker: LinkChecker, limit: asyncio.Timeout) -> None:
        self._ctx, self._checker, self._limit = ctx, checker, limit
        self._given: dict[str, str] = {}
        """Without its cookies, a redirect may go round for ever. The browser does not get them."""
        self._is_first = True

    async def headers_for(self, url: str, *, has_body: bool) -> dict[str, str]:
        if not self._is_first and not self._checker.may_ask(url):
            raise _NotAsked
        self._is_first = False
        self._limit.reschedule(None)
        await self._checker.pace()
        self._limit.reschedule(asyncio.get_running_loop().time() + MIN_LOAD_SECONDS)
        pairs = (await cookie_header(self._ctx, url)).split("; ")
        own = [pair for pair in pairs if pair.partition("=")[0] not in ("", *self._given)]
        cookies = "; ".join([*own, *self._given.values()])
        headers = {"accept": "text/html,*/*;q=0.8", "user-agent": "pytest-aite", "cookie": cookies}
        return {name: value for name, value in headers.items() if value} | self._ctx.session.access.headers_of_runner(
            url
        )

    def note_sent(self) -> None:
        pass

    async def may_follow(self, url: str, response: HttpResponse) -> bool:
        pairs = (cookie.partition(";")[0] for cookie in response.headers.getall("Set-Cookie", []))
        self._given |= {pair.partition("=")[0]: pair for pair in pairs}
        return True
