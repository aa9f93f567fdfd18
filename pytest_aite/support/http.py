"""HTTP from the runner. aiohttp follows the redirects, and the caller has a say in each.

aiohttp is used since it brings no pytest plugin that would slow every start, and logs no URL.
"""

from __future__ import annotations

import io
import socket
import urllib.request
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Protocol
from urllib.parse import urlsplit

import aiohttp
from aiohttp.abc import ResolveResult
from multidict import CIMultiDictProxy
from yarl import URL

from pytest_aite.support.access import Access, ProxyRoute
from pytest_aite.support.urls import host_of, is_loopback, request_target

MAX_REDIRECTS = 20
_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_BODY_BYTES = 20 * 1024 * 1024
_MAX_HEADER_BYTES = 256 * 1024
"""As much as Chrome takes."""


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes = b""
    charset: str | None = None

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS and "Location" in self.headers

    @property
    def text(self) -> str:
        try:
            text = self.body.decode(self.charset or "utf-8", errors="replace")
        except LookupError:
            text = self.body.decode(errors="replace")
        return text.removeprefix("\ufeff")


class RequestHooks(Protocol):
    """Takes part in the first request, and in each that a redirect leads to. An exception of its own ends them."""

    async def headers_for(self, url: str, *, has_body: bool) -> dict[str, str]: ...

    def note_sent(self) -> None:
        """The server has been reached, so a time-out from now on is the server's."""

    async def may_follow(self, url: str, response: HttpResponse) -> bool:
        """It hears of every response, without its body. The answer counts only for a redirect."""


class TooManyRedirects(Exception):
    pass


class _Ended(Exception):
    """Carries an outcome past aiohttp, which would follow the redirect, or hide the fault by trying again."""

    def __init__(self, outcome: HttpResponse | Exception) -> None:
        self.outcome = outcome


async def fetch(
    method: str, url: str, body: bytes | None, exchanges: RequestHooks, access: Access, *, reads: bool = True
) -> HttpResponse:
    """It has no time limit. Raises OSError, ValueError or TooManyRedirects."""

    async def exchange(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        request.url = _as_sent(str(request.url))
        request.headers["Host"] = request.url.host_port_subcomponent or ""
        request.headers.update(await exchanges.headers_for(str(request.url), has_body=bool(request.body)))
        request.update_proxy(_proxy_for(request.url, access.proxy), None, None)
        try:
            answer = await send(request)
            head = HttpResponse(answer.status, answer.headers)
            if await exchanges.may_follow(str(request.url), head) and head.is_redirect:
                return answer
            async with answer:
                raise _Ended(
                    HttpResponse(head.status, head.headers, await _read(answer) if reads else b"", answer.charset)
                )
        except aiohttp.ClientError as error:
            raise _Ended(_plain_error(error)) from None

    async def note_sent(_: object, __: SimpleNamespace, ___: object) -> None:
        exchanges.note_sent()

    trace = aiohttp.TraceConfig()
    trace.on_request_headers_sent.append(note_sent)
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=access.tls_context(), resolver=_Resolver(), force_close=True),
        cookie_jar=aiohttp.DummyCookieJar(),
        middlewares=[exchange],
        trace_configs=[trace],
        timeout=aiohttp.ClientTimeout(),
        skip_auto_headers=["Content-Type"],
        # A signed URL must stay as it is spelt.
        requote_redirect_url=False,
        max_field_size=_MAX_HEADER_BYTES,
    ) as session:
        try:
            data = None if body is None else io.BytesIO(body)
            await session.request(method, _as_sent(url), data=data, max_redirects=MAX_REDIRECTS + 1)
        except _Ended as ended:
            if isinstance(ended.outcome, Exception):
                raise ended.outcome from None
            return ended.outcome
        except aiohttp.TooManyRedirects:
            raise TooManyRedirects from None
        except aiohttp.RedirectClientError as error:
            raise ValueError(f"it redirects to {error.args[0]}, which is no web URL") from None
    raise AssertionError("the last exchange always ends the request")


def _as_sent(url: str) -> URL:
    parts, host = urlsplit(url), host_of(url) or ""
    authority = (f"[{host}]" if ":" in host else host) + (f":{parts.port}" if parts.port else "")
    user, at, _ = parts.netloc.rpartition("@")
    return URL(f"{parts.scheme}://{user}{at}{authority}{request_target(parts)}", encoded=True)


def _proxy_for(url: URL, given: ProxyRoute | None) -> URL | None:
    if given:
        if given.server.startswith("socks") and given.takes(str(url)):
            raise ValueError("only the browser can use a SOCKS proxy")
        user, password = given.credentials or (None, None)
        return URL(given.server).with_user(user).with_password(password) if given.takes(str(url)) else None
    named = urllib.request.getproxies().get(url.scheme)
    if not named or is_loopback(url.host or "") or urllib.request.proxy_bypass(url.host_port_subcomponent or ""):
        return None
    return URL(named if "://" in named else f"http://{named}")


class _Resolver(aiohttp.ThreadedResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        """Chrome knows these names for loopback, and the system may not."""
        return await super().resolve("localhost" if host.endswith(".localhost") else host, port, family)


async def _read(answer: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in answer.content.iter_any():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise ValueError("its response is over the limit of 20 MB")
    return bytes(body)


def _plain_error(error: aiohttp.ClientError) -> Exception:
    """As a socket would have raised it, which is what the diagnosis reads."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return error.certificate_error
    if isinstance(error, aiohttp.ClientConnectorError):
        return error.os_error
    if isinstance(error, OSError) and error.errno:
        return OSError(error.errno, error.strerror)
    is_cut = isinstance(error, aiohttp.ClientPayloadError) and "not completed" in str(error)
    if is_cut or isinstance(error, aiohttp.ClientConnectionError):
        return ConnectionError("the server hung up before its response was complete")
    return OSError(f"its response is broken ({type(error).__name__})")
