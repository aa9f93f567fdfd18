"""`request`: HTTP from the runner, with the browser's cookies."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import ssl
import time
import urllib.request
from email.utils import parsedate_to_datetime

import httpx
from mycdp import network

from pytest_aite.browser.errors import ProtocolError
from pytest_aite.browser.hosts import is_loopback
from pytest_aite.engine.addresses import absolute
from pytest_aite.engine.call import Call
from pytest_aite.engine.delivery import before_action
from pytest_aite.engine.failure import Failure
from pytest_aite.engine.page import Need, not_allowed, readable_tab
from pytest_aite.engine.variables import parse_json
from pytest_aite.results import Reason

MAX_REPLY_BYTES = 20 * 1024 * 1024
_MAX_REDIRECTS = 20
_MAX_SHOWN_BYTES = 20_000


async def request(call: Call) -> None:
    command = call.command
    method, url, wanted = command.values[0], absolute(call, command.values[1]), command.option("status")
    await call.until(lambda: _await_cookies(call))
    call.restart_clock()
    try:
        async with asyncio.timeout(call.timeout):
            reply, body = await _follow(call, method, url)
    except TimeoutError:
        raise Failure(Reason.TIMEOUT, f"{method} {url} did not answer in time") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise Failure(Reason.NAVIGATION, f"{method} {url} failed: {error or type(error).__name__}") from None
    text = body.decode(reply.encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    if reply.status_code != wanted and (wanted or not reply.is_success):
        said = f": {text}" if text.strip() and len(body) <= _MAX_SHOWN_BYTES else ""
        message = f"{method} {url} answered {reply.status_code}{said}"
        raise Failure(Reason.MISMATCH, message, str(wanted or "2xx"), str(reply.status_code))
    call.output = parse_json(text)


async def _await_cookies(call: Call) -> None:
    """A form that is still being sent may be the one that signs in."""
    if call.tab.frames.main.heading_to is not None:
        readable_tab(call, Need.SETTLED)
    await before_action(call)


async def _follow(call: Call, method: str, url: str) -> tuple[httpx.Response, bytes]:
    body = call.command.option("json")
    headers = httpx.Headers({"Accept": "application/json, */*;q=0.8", "User-Agent": "pytest-aite"}, encoding="utf-8")
    if body is not None:
        headers["Content-Type"] = "application/json"
    headers.update(httpx.Headers(call.command.options("header"), encoding="utf-8"))
    address = httpx.URL(url)
    for _ in range(_MAX_REDIRECTS):
        if call.context.hosts.refuses(str(address)):
            raise Failure(Reason.NOT_ALLOWED, not_allowed(str(address)))
        reply, content = await _exchange(call, httpx.Request(method, address, headers=headers, content=body))
        if not reply.has_redirect_location or reply.status_code == call.command.option("status"):
            return reply, content
        onward = address.join(reply.headers["Location"])
        if reply.status_code == 303 or (reply.status_code in (301, 302) and method == "POST"):
            method, body = "HEAD" if method == "HEAD" else "GET", None
            headers.pop("Content-Type", None)
        if (onward.scheme, onward.netloc) != (address.scheme, address.netloc):
            # A header may hold a key that is meant for the first site alone.
            for name, _ in call.command.options("header"):
                headers.pop(name, None)
        address = onward
    raise Failure(Reason.NAVIGATION, f"{url} redirects over {_MAX_REDIRECTS} times")


async def _exchange(call: Call, outgoing: httpx.Request) -> tuple[httpx.Response, bytes]:
    url, host = str(outgoing.url), outgoing.url.host
    cookies = (await call.tab.session.send(network.get_cookies([url])))["cookies"]
    if cookies and "Cookie" not in outgoing.headers:
        outgoing.headers["Cookie"] = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)
    if userinfo := outgoing.url.username:
        outgoing = next(httpx.BasicAuth(userinfo, outgoing.url.password).auth_flow(outgoing))
    if host.endswith(".localhost"):
        # Chrome knows these names for loopback, and the system may not.
        outgoing.url = outgoing.url.copy_with(host="localhost")
        outgoing.extensions["sni_hostname"] = host
    is_direct = is_loopback(host) or urllib.request.proxy_bypass(host)
    proxy = None if is_direct else urllib.request.getproxies().get(outgoing.url.scheme)
    verify = _trust() if call.stage.checks_certificates and outgoing.url.scheme == "https" else False
    # The transport alone, since httpx's client logs each URL, which may hold a secret.
    async with httpx.AsyncHTTPTransport(verify=verify, proxy=proxy) as transport:
        reply = await transport.handle_async_request(outgoing)
        reply.request = outgoing
        content = bytearray()
        async for chunk in reply.aiter_bytes():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                raise Failure(Reason.MISMATCH, f"the reply from {url} is over the limit of 20 MB")
    for line in reply.headers.get_list("Set-Cookie"):
        await _keep_cookie(call, url, line)
    return reply, bytes(content)


@functools.cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


async def _keep_cookie(call: Call, url: str, line: str) -> None:
    """Chrome judges the cookie as it would its own. http.cookies would drop one with an attribute that it lacks."""
    (name, _, value), *rest = (part.strip().partition("=") for part in line.split(";"))
    attributes = {key.strip().lower(): text.strip() for key, _, text in rest}
    expires = None
    with contextlib.suppress(ValueError, KeyError):
        expires = parsedate_to_datetime(attributes["expires"]).timestamp()
    with contextlib.suppress(ValueError, KeyError):
        expires = time.time() + int(attributes["max-age"])
    same_site = attributes.get("samesite", "").capitalize()
    command = network.set_cookie(
        name.strip(),
        value.strip(),
        url=url,
        domain=f".{attributes['domain'].lstrip('.')}" if "." in attributes.get("domain", "") else None,
        path=attributes.get("path") or httpx.URL(url).path.rpartition("/")[0] or "/",
        secure="secure" in attributes,
        http_only="httponly" in attributes,
        same_site=network.CookieSameSite(same_site) if same_site in ("Strict", "Lax", "None") else None,
        expires=None if expires is None else network.TimeSinceEpoch(max(expires, 1)),
    )
    with contextlib.suppress(ProtocolError):
        await call.tab.session.send(command)
