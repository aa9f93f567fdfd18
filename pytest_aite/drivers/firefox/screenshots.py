"""Screenshots, as PNG."""

from __future__ import annotations

import asyncio
import base64
import io
from collections.abc import Awaitable, Callable

from pytest_aite.browser.agent_types import Box
from pytest_aite.drivers.firefox.connection import BidiConnection, Json
from pytest_aite.drivers.firefox.sandbox import plain, value_of
from pytest_aite.drivers.futures import mapped

_SCREEN = "(({ pageLeft, pageTop, width, height, scale }) => [pageLeft, pageTop, width, height, scale])(visualViewport)"


def of_page(connection: BidiConnection, page: str, area: Box | None) -> asyncio.Future[bytes]:
    part: Json = {}
    if area:
        box = {"x": area[0], "y": area[1], "width": area[2] - area[0], "height": area[3] - area[1]}
        part = {"origin": "document", "clip": {"type": "box", **box}}
    taken = connection.send("browsingContext.captureScreenshot", context=page, **part)
    return mapped(taken, lambda result: base64.b64decode(result["data"]))


async def of_phone(connection: BidiConnection, page: str, run: Callable[[str], Awaitable[Json]]) -> bytes:
    """Firefox's own ignores that a phone may show a page scaled, or only in part."""
    left, top, width, height, scale = map(float, plain(await value_of(run(_SCREEN))))
    png = await of_page(connection, page, (left, top, left + width, top + height))
    return png if scale == 1 else await asyncio.to_thread(_scaled, png, scale)


def _scaled(png: bytes, scale: float) -> bytes:
    from PIL import Image

    image, scaled = Image.open(io.BytesIO(png)), io.BytesIO()
    image.resize((round(image.width * scale), round(image.height * scale))).save(scaled, "PNG", compress_level=1)
    return scaled.getvalue()
