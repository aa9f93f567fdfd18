"""`request`: HTTP from the runner, with the browser's cookies or the desk's."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import time
from urllib.parse import urljoin, urlsplit

from mycdp import network

from pytest_aite.browser.errors import Crashed
from pytest_aite.browser.hosts import host_of
from pytest_aite.browser.network.journal import MAX_TEXT, SENT_BODY, Redirect, RequestRecord, without_credentials
from pytest_aite.diagnosis.net_errors import name_for
from pytest_aite.engine.addresses import absolute
from pytest_aite.engine.call import Call
from pytest_aite.engine.cookies import give_to_chrome
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.input.delivery import before_action
from pytest_aite.engine.page import Need, not_allowed, readable_tab
from pytest_aite.engine.values.variables import parse_json
from pytest_aite.engine.verbs.bodies import Body, body_of
from pytest_aite.engine.verbs.http import Reply, exchange
from pytest_aite.results import Reason
from pytest_aite.support.credentials import redact_body

_MAX_REDIRECTS = 20
REDIRECTS = (301, 302, 303, 307, 308)


async def request(call: Call) -> None:
    command = call.command
    method, url, wanted = command.values[0], absolute(call, command.values[1]), command.option("status")
    body, around = body_of(command), call.stage.desk or call.context.around
    if call.stage.desk:
        call.stage.last_action_began_at = call.stage.last_action_at = time.monotonic()
    else:
        await call.until(lambda: _await_cookies(call))
    call.restart_clock()
    _require_allowed(call, url)
    record = RequestRecord(method, url, "Runner", time.monotonic(), fingerprint=hash((method, url, "Runner")))
    around.journal.add(record)
    try:
        async with asyncio.timeout(call.timeout):
            reply = await _follow(call, record, body)
    except TimeoutError:
        raise Failure(Reason.TIMEOUT, f"{method} {url} did not answer in time") from None
    except (OSError, ValueError) as error:
        record.ended = time.monotonic()
        record.error = name_for(error) if isinstance(error, OSError) else "ERR_INVALID_RESPONSE"
        raise Failure(Reason.NAVIGATION, f"{method} {url} failed: {error}") from None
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


async def _follow(call: Call, record: RequestRecord, body: Body | None) -> Reply:
    method, url = record.method, record.url

    def note_sent() -> None:
        record.sends = 1

    own = {name.lower(): value for name, value in call.command.options("header")}
    for _ in range(_MAX_REDIRECTS):
        usual = {
            "accept": "application/json, */*;q=0.8",
            "user-agent": "pytest-aite",
            "content-type": body.kind if body else "",
            "cookie": await cookie_header(call, url),
        }
        headers = {name: value for name, value in usual.items() if value} | own
        reply = await asyncio.to_thread(
            exchange,
            method,
            url,
            headers,
            body.data if body else None,
            call.deadline,
            checks_certificates(call),
            note_sent,
        )
        for line in reply.headers.get_all("Set-Cookie", []):
            if call.stage.desk:
                call.stage.desk.keep_cookie(url, line)
            else:
                await give_to_chrome(call.tab, url, line)
        location = reply.headers.get("Location")
        if not location or reply.status not in REDIRECTS or reply.status == call.command.option("status"):
            _note_reply(record, reply, {**headers, SENT_BODY: body.fields if body else ""})
            return reply
        if reply.status == 303 or (reply.status in (301, 302) and method == "POST"):
            method, body = "HEAD" if method == "HEAD" else "GET", None
        onward = urljoin(url, location)
        # A header may hold a key that is meant for the first site alone.
        own = own if urlsplit(onward)[:2] == urlsplit(url)[:2] else {}
        # A host that is not allowed gets into no record, and so is never probed.
        _note_reply(record, reply, {**headers, SENT_BODY: body.fields if body else ""})
        _require_allowed(call, onward)
        record.redirects += (Redirect(reply.status, url),)
        url, record.url, record.sends, record.status, record.ended = onward, onward, 0, None, None
    record.ended, record.error = time.monotonic(), "ERR_TOO_MANY_REDIRECTS"
    raise Failure(Reason.NAVIGATION, f"{url} redirects over {_MAX_REDIRECTS} times")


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


def _note_reply(record: RequestRecord, reply: Reply, sent: dict[str, str]) -> None:
    received = dict(reply.headers.items())
    record.note_reply(reply.status, received)
    record.ended = time.monotonic()
    if reply.status >= 400:
        record.body = without_credentials(reply.text, [sent, received])[:MAX_TEXT]
