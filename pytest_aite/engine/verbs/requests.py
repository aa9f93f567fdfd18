"""`request`: HTTP from the runner, with the browser's cookies or the desk's."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mycdp import network

from pytest_aite.browser.errors import BrowserError, Crashed
from pytest_aite.browser.hosts import host_of
from pytest_aite.browser.network.journal import MAX_TEXT, SENT_BODY, Redirect, RequestRecord, without_credentials
from pytest_aite.diagnosis.net_errors import name_for
from pytest_aite.engine.addresses import absolute
from pytest_aite.engine.call import Call
from pytest_aite.engine.cookies import give_to_chrome
from pytest_aite.engine.desk import Desk
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.input.delivery import before_action
from pytest_aite.engine.page import Need, not_allowed, readable_tab
from pytest_aite.engine.values.variables import parse_json
from pytest_aite.engine.verbs.bodies import Body, body_of
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_body

if TYPE_CHECKING:
    from pytest_aite.engine.verbs.http import Response

_PROBE_SECONDS = 2.0
_HURRIED_SECONDS = 0.4
"""After an interrupt, a cleanup may have only 2 s in all."""


async def request(call: Call) -> None:
    command = call.command
    method, url, wanted = command.values[0], absolute(call, command.values[1]), command.option("status")
    # It takes a fifth of a second to import, and most tests send no request.
    from pytest_aite.engine.verbs.http import MAX_REDIRECTS, TooManyRedirects, fetch

    body = body_of(command)
    if call.stage.desk:
        call.stage.last_action_began_at = call.stage.last_action_at = time.monotonic()
    elif call.stage.is_in_cleanup:
        await _await_cookies_or_go_on_alone(call)
    else:
        await call.until(lambda: _await_cookies(call))
    call.restart_clock()
    _require_allowed(call, url)
    around = call.stage.desk or call.context.around
    record = RequestRecord(method, url, "Runner", time.monotonic(), fingerprint=hash((method, url, "Runner")))
    around.journal.add(record)
    exchanges = _Exchanges(call, record, body)
    try:
        async with asyncio.timeout(call.timeout):
            data = body.data if body else None
            reply = await fetch(method, url, data, exchanges, checks_certificates=checks_certificates(call))
    except TimeoutError:
        raise Failure(Reason.TIMEOUT, f"{method} {url} did not answer in time") from None
    except TooManyRedirects:
        record.status, record.ended, record.error = None, time.monotonic(), "ERR_TOO_MANY_REDIRECTS"
        raise Failure(Reason.NAVIGATION, f"{record.url} redirects over {MAX_REDIRECTS} times") from None
    except (OSError, ValueError) as error:
        record.ended = time.monotonic()
        record.error = name_for(error) if isinstance(error, OSError) else "ERR_INVALID_RESPONSE"
        raise Failure(Reason.NAVIGATION, f"{method} {url} failed: {error}") from None
    exchanges.note_response(reply)
    if rewrite := around.rewrite:
        reply = dataclasses.replace(reply, body=rewrite.apply(reply.body, reply.headers.get("Content-Type", "")))
    record.is_expected = reply.status == wanted
    if reply.status != wanted and (wanted or not 200 <= reply.status < 300):
        said = redact_body(call.stage.secrets.redact(record.body or ""))
        message = f"{method} {url} answered {reply.status}" + f": {said}" * bool(said)
        raise Failure(Reason.MISMATCH, message, str(wanted or "2xx"), str(reply.status))
    call.output = parse_json(reply.text)


async def _await_cookies(call: Call) -> None:
    """A form that is still being sent may be the one that signs in."""
    with contextlib.suppress(Crashed):
        call.tab.raise_if_blocked()
    if call.tab.frames.main.heading_to is not None:
        readable_tab(call, Need.SETTLED)
    await before_action(call)


async def _await_cookies_or_go_on_alone(call: Call) -> None:
    """A cleanup's request is sent whatever has become of the browser, with the cookies that it last had."""
    context, backup = call.context, call.stage.cookie_backup
    try:
        async with asyncio.timeout(_HURRIED_SECONDS if call.stage.is_stopping else None):
            await call.until(lambda: _await_cookies(call))
            await asyncio.wait_for(call.tab.session.send(network.get_cookies([])), _PROBE_SECONDS)
    except (Failure, BrowserError, TimeoutError):
        call.stage.desk = Desk(context.hosts, None)
        call.stage.desk.take_over(backup.cookies if backup else [])
        call.stage.last_action_began_at = call.stage.last_action_at = time.monotonic()


class _Exchanges:
    def __init__(self, call: Call, record: RequestRecord, body: Body | None) -> None:
        self._call, self._record, self._body = call, record, body
        self._own = {name.lower(): value for name, value in call.command.options("header")}
        self._sent: dict[str, str] = {}
        self._url: str | None = None

    async def headers_for(self, url: str, *, has_body: bool) -> dict[str, str]:
        record, body = self._record, self._body if has_body else None
        if self._url and record.status:
            # A host that is not allowed gets into no record, and so is never probed.
            _require_allowed(self._call, url)
            # A header may hold a key that is meant for the first site alone.
            self._own = self._own if urlsplit(url)[:2] == urlsplit(self._url)[:2] else {}
            record.redirects += (Redirect(record.status, record.url),)
            record.url, record.sends, record.status, record.ended = url, 0, None, None
        usual = {
            "accept": "application/json, */*;q=0.8",
            "user-agent": "pytest-aite",
            "content-type": body.kind if body else "",
            "cookie": await cookie_header(self._call, url),
        }
        headers = {name: value for name, value in usual.items() if value} | self._own
        self._url, self._sent = url, {**headers, SENT_BODY: body.fields if body else ""}
        return headers

    def note_sent(self) -> None:
        self._record.sends = 1

    async def may_follow(self, url: str, response: Response) -> bool:
        call = self._call
        for line in response.headers.getall("Set-Cookie", []):
            if call.stage.desk:
                call.stage.desk.keep_cookie(url, line)
            else:
                await give_to_chrome(call.tab, url, line)
        if response.is_redirect:
            self.note_response(response)
        return bool(response.status != call.command.option("status"))

    def note_response(self, response: Response) -> None:
        record, received = self._record, dict(response.headers.items())
        record.note_reply(response.status, received)
        record.ended = time.monotonic()
        if response.status >= 400:
            record.body = without_credentials(response.text, [self._sent, received])[:MAX_TEXT]


def checks_certificates(call: Call) -> bool:
    return "--ignore-certificate-errors" not in call.stage.chrome_arguments


async def cookie_header(call: Call, url: str) -> str:
    if call.stage.desk:
        return call.stage.desk.cookie_header(url)
    cookies = (await call.tab.session.send(network.get_cookies([url])))["cookies"]
    return "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)


def _require_allowed(call: Call, url: str) -> None:
    if not host_of(url) or (call.stage.desk or call.context).hosts.refuses(url):
        raise Failure(Reason.NOT_ALLOWED, not_allowed(url))
