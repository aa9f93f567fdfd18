"""Calls extension/firefox/privileged/parent.mjs, which runs in Firefox's main process."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Any

from pytest_aite.browser.errors import ProtocolError
from pytest_aite.drivers.firefox.connection import BidiConnection, Json, channel, text_value
from pytest_aite.drivers.futures import mapped

CHANNEL = "parent"
_START = """async (given, tell) => {
  const { folder, ...options } = JSON.parse(given);
  const resources = Services.io.getProtocolHandler("resource").QueryInterface(Ci.nsIResProtocolHandler);
  resources.setSubstitution("aite", Services.io.newURI(folder));
  globalThis.aite = ChromeUtils.importESModule("resource://aite/parent.mjs");
  return JSON.stringify(await aite.start(window, tell, options));
}"""
_CALL = """async (given) => {
  const [name, values] = JSON.parse(given);
  return JSON.stringify((await aite.calls[name](...values)) ?? null);
}"""


class Privileged:
    def __init__(self, connection: BidiConnection) -> None:
        self._connection = connection
        self._target: Json = {}

    async def start(self, modules: Path, secret: str, authorities: list[str], *, is_headed: bool) -> str:
        """Gives the id of the first tab, under which the requests of shared and service workers are reported."""
        tree = await self._connection.send("browsingContext.getTree", maxDepth=0, **{"moz:scope": "chrome"})
        self._target = {"context": tree["contexts"][0]["context"], "sandbox": "aite"}
        given = {"folder": f"{modules.as_uri()}/", "secret": secret, "authorities": authorities, "is_headed": is_headed}
        return str(await self._run(_START, given, channel(CHANNEL)))

    def call(self, name: str, *values: object) -> asyncio.Future[Any]:
        return self._run(_CALL, [name, values])

    def _run(self, function: str, given: object, *more: Json) -> asyncio.Future[Any]:
        def convert(result: Json) -> Any:
            if result["type"] == "exception":
                raise ProtocolError(result["exceptionDetails"]["text"])
            return json.loads(result["result"]["value"])

        arguments = [text_value(json.dumps(given)), *more]
        options = {"target": self._target, "arguments": arguments, "awaitPromise": True}
        return mapped(self._connection.send("script.callFunction", functionDeclaration=function, **options), convert)
