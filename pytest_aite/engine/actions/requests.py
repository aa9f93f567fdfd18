"""`request`: HTTP from the runner, with the browser's cookies or the API context's."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pytest_aite.browser.errors import BrowserError, Crashed
from pytest_aite.browser.storage_state import StorageState
from pytest_aite.engine.actions.bodies import Body, body_of
from pytest_aite.engine.actions.input.receipt import before_action
from pytest_aite.engine.context.api_requests import ApiRequestContext
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.handlers import handles
from pytest_aite.engine.context.script_urls import absolute
from pytest_aite.engine.context.variables import parse_json
from pytest_aite.engine.locators.readiness import Readiness, not_allowed, readable_page
from pytest_aite.results import Reason
from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind
from pytest_aite.results.records import MAX_TEXT, Redirect, RequestRecord, ResourceType
from pytest_aite.support.credentials import SENT_BODY, redact_body, without_credentials
from pytest_aite.support.urls import host_of

if TYPE_CHECKING:
    from pytest_aite.support.http import HttpResponse

_PROBE_SECONDS = 2.0
_HURRIED_SECONDS = 0.4
"""After an interrupt, a cleanup may have only 2 s in all."""


@handles("request")
async def request(ctx: CommandContext) -> None:
    command = ctx.command
    method, url, wanted = command.values[0], absolute(ctx, command.values[1]), command.option("status")
    # It takes a fifth of a second to import, and most tests send no request.
    from pytest_aite.support.http import MAX_REDIRECTS, TooManyRedirects, fetch

    body = body_of(command)
    if ctx.session.api:
        ctx.session.last_action_began_at = ctx.session.last_action_at = time.monotonic()
    elif ctx.test.is_in_cleanup:
        await _await_cookies_or_go_on_alone(ctx)
    else:
        await ctx.retry(lambda: _await_cookies(ctx))
    ctx.restart_clock()
    _require_allowed(ctx, url)
    logs = ctx.session.api or ctx.context.test
    record = RequestRecord(
        method, url, ResourceType.RUNNER, time.monotonic(), fingerprint=hash((method, url, ResourceType.RUNNER))
    )
    logs.network.add(record)
    exchanges = _ScriptRequestHooks(ctx, record, body)
    try:
        async with asyncio.timeout(ctx.timeout):
            data = body.data if body else None
            response = await fetch(method, url, data, exchanges, ctx.session.access)
    except TimeoutError:
        raise Failure(Reason.TIMEOUT, f"{method} {url} did not answer in time") from None
    except TooManyRedirects:
        record.status, record.ended, record.error = (
            None,
            time.monotonic(),
            NetworkError.of(NetworkErrorKind.TOO_MANY_REDIRECTS),
        )
        raise Failure(Reason.NAVIGATION, f"{record.url} redirects over {MAX_REDIRECTS} times") from None
    except (OSError, ValueError) as error:
        record.ended = time.monotonic()
        record.error = (
            NetworkError.from_os_error(error)
            if isinstance(error, OSError)
            else NetworkError.of(NetworkErrorKind.BROKEN_RESPONSE)
        )
        raise Failure(Reason.NAVIGATION, f"{method} {url} failed: {error}") from None
    exchanges.note_response(response)
    if rewrite := logs.rewrite:
        response = dataclasses.replace(
            response, body=rewrite.apply(response.body, response.headers.get("Content-Type", ""))
        )
    record.is_expected = response.status == wanted
    if response.status != wanted and (wanted or not 200 <= response.status < 300):
        said = redact_body(ctx.secrets.redact(record.body or ""))
        message = f"{method} {url} answered {response.status}" + f": {said}" * bool(said)
        raise Failure(Reason.MISMATCH, message, str(wanted or "2xx"), str(response.status))
    ctx.output = parse_json(response.text)


async def _await_cookies(ctx: CommandContext) -> None:
    """A form that is still being sent may be the one that signs in."""
    with contextlib.suppress(Crashed):
        ctx.page.raise_if_blocked()
    if ctx.page.frames.main.pending_url is not None:
        readable_page(ctx, Readiness.NAVIGATED)
    await before_action(ctx)


async def _await_cookies_or_go_on_alone(ctx: CommandContext) -> None:
    """A cleanup's request is sent whatever has become of the browser, with the cookies that it last had."""
    context, backup = ctx.context, ctx.session.cookie_backup
    try:
        async with asyncio.timeout(_HURRIED_SECONDS if ctx.test.is_stopping else None):
            await ctx.retry(lambda: _await_cookies(ctx))
            await asyncio.wait_for(ctx.page.driver.cookies_for([]), _PROBE_SECONDS)
    except (Failure, BrowserError, TimeoutError):
        ctx.session.api = ApiRequestContext(context.hosts, None)
        ctx.session.api.apply(backup.state if backup else StorageState())
        ctx.session.last_action_began_at = ctx.session.last_action_at = time.monotonic()


class _ScriptRequestHooks:
    def __init__(self, ctx: CommandContext, record: RequestRecord, body: Body | None) -> None:
        self._ctx, self._record, self._body = ctx, record, body
        self._own = {name.lower(): value for name, value in ctx.command.options("header")}
        self._sent: dict[str, str] = {}
        self._url: str | None = None

    async def headers_for(self, url: str, *, has_body: bool) -> dict[str, str]:
        record, body = self._record, self._body if has_body else None
        if self._url and record.status:
            # A host that is not allowed gets into no record, and so is never probed.
            _require_allowed(self._ctx, url)
            # A header may hold a key that is meant for the first site alone.
            self._own = self._own if urlsplit(url)[:2] == urlsplit(self._url)[:2] else {}
            record.redirects += (Redirect(record.status, record.url),)
            record.url, record.sends, record.status, record.ended = url, 0, None, None
        usual = {
            "accept": "application/json, */*;q=0.8",
            "user-agent": "pytest-aite",
            "content-type": body.kind if body else "",
            "accept-language": self._ctx.session.locale,
            "cookie": await cookie_header(self._ctx, url),
        }
        of_config = self._ctx.session.access.headers_of_runner(url)
        headers = {name: value for name, value in usual.items() if value} | of_config | self._own
        self._url, self._sent = url, {**headers, SENT_BODY: body.fields if body else ""}
        return headers

    def note_sent(self) -> None:
        self._record.sends = 1

    async def may_follow(self, url: str, response: HttpResponse) -> bool:
        ctx = self._ctx
        for line in response.headers.getall("Set-Cookie", []):
            if ctx.session.api:
                ctx.session.api.keep_cookie(url, line)
            else:
                await ctx.page.keep_cookie(url, line)
        if response.is_redirect:
            self.note_response(response)
        return bool(response.status != ctx.command.option("status"))

    def note_response(self, response: HttpResponse) -> None:
        record, received = self._record, dict(response.headers.items())
        record.note_response(response.status, received)
        record.ended = time.monotonic()
        if response.status >= 400:
            record.body = without_credentials(response.text, [self._sent, received])[:MAX_TEXT]


async def cookie_header(ctx: CommandContext, url: str) -> str:
    if ctx.session.api:
        return ctx.session.api.cookie_header(url)
    cookies = await ctx.page.driver.cookies_for([url])
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in cookies)


def _require_allowed(ctx: CommandContext, url: str) -> None:
    if not host_of(url) or (ctx.session.api or ctx.context).hosts.refuses(url):
        raise Failure(Reason.NOT_ALLOWED, not_allowed(url))
