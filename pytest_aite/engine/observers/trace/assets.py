"""Keeps the stylesheets, images and fonts that pages load, so that a trace never has to ask the app for them again."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass

from pytest_aite.browser import events
from pytest_aite.results.records import ResourceType

_KINDS = (ResourceType.STYLESHEET, ResourceType.IMAGE, ResourceType.FONT)
_EAGER_BYTES = 2_000_000
"""So much is read from the browser while a test runs. The rest is read at a failure, if its page is still open."""
_MAX_KNOWN_BYTES = 30_000_000
_READ_SECONDS = 3.0
_LOAD_SECONDS = 0.2


@dataclass(eq=False)
class LoadedAsset:
    url: str
    type: str
    began: float
    read_body: events.BodyReader
    body: asyncio.Future[bytes] | None = None

    @property
    def data(self) -> bytes:
        is_read = self.body and self.body.done() and not self.body.cancelled() and not self.body.exception()
        return self.body.result() if self.body and is_read else b""


class KnownAssets:
    """A process reads each version of an asset once, if its server tells versions apart."""

    def __init__(self) -> None:
        self._bodies: dict[tuple[str | None, ...], asyncio.Future[bytes]] = {}
        self._size = 0

    def body_of(self, version: tuple[str | None, ...]) -> asyncio.Future[bytes] | None:
        return self._bodies.get(version)

    def add(self, version: tuple[str | None, ...], body: asyncio.Future[bytes]) -> None:
        def keep(done: asyncio.Future[bytes]) -> None:
            if not done.cancelled() and not done.exception() and done.result():
                self._size += len(done.result())
                if self._size > _MAX_KNOWN_BYTES:
                    self._bodies, self._size = {}, 0
                self._bodies[version] = done

        body.add_done_callback(keep)


class AssetLog:
    """Its methods are for the browser's loop, except `find`."""

    def __init__(self, known: KnownAssets) -> None:
        self._known = known
        self._by_url: defaultdict[str, list[LoadedAsset]] = defaultdict(list)
        self._open: dict[str, _AssetRequest] = {}
        self._read_bytes = 0

    def follow(self, page: object, event: events.Event) -> None:
        if isinstance(event, events.RequestStarted):
            # An icon sprite is of no known kind.
            if (event.type in _KINDS or ".svg" in event.url) and not event.url.startswith("data:"):
                self._open.setdefault(event.id, _AssetRequest([], time.monotonic())).urls.append(event.url)
        elif isinstance(event, events.NetworkEvent) and (loading := self._open.get(event.id)):
            if isinstance(event, events.ResponseReceived):
                loading.response = event.response
            elif isinstance(event, events.DataReceived):
                loading.size += event.size
            elif isinstance(event, events.RequestFinished):
                self._add(self._open.pop(event.id), event)

    def _add(self, loading: _AssetRequest, finished: events.RequestFinished) -> None:
        if not (response := loading.response) or response.status >= 400:
            return
        asset = LoadedAsset(loading.urls[-1], response.mime_type, loading.began, finished.read_body)
        marks = response.header("etag"), response.header("last-modified")
        version = asset.url, *marks, response.header("content-length")
        asset.body = self._known.body_of(version)
        if not asset.body and (self._read_bytes + loading.size <= _EAGER_BYTES or asset.type == "text/css"):
            self._read_bytes += loading.size
            asset.body = finished.read_body()
            if any(marks):
                self._known.add(version, asset.body)
        for url in loading.urls:
            self._by_url[url.partition("#")[0]].append(asset)

    async def read_all(self) -> None:
        assets = [asset for versions in self._by_url.values() for asset in versions]
        for asset in (asset for asset in assets if not asset.body):
            asset.body = asset.read_body()
        if unread := {asset.body for asset in assets if asset.body and not asset.body.done()}:
            await asyncio.wait(unread, timeout=_READ_SECONDS)

    def find(self, url: str, at: float) -> LoadedAsset | None:
        """The version that a page had at that time."""
        versions = [asset for asset in self._by_url.get(url, ()) if asset.data]
        return next((one for one in reversed(versions) if one.began <= at + _LOAD_SECONDS), next(iter(versions), None))


@dataclass
class _AssetRequest:
    urls: list[str]
    began: float
    response: events.Response | None = None
    size: int = 0
