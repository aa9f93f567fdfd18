"""Reports progress while a tool works, since many clients give up on a call after 60 s of silence."""

from __future__ import annotations

import asyncio
import itertools
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, InputRequiredResult

INTERVAL_SECONDS = 5.0


class ProgressServer(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        if context is None:
            return await super().call_tool(name, arguments)
        reporting = asyncio.create_task(_report(name, context))
        try:
            return await super().call_tool(name, arguments, context)
        finally:
            reporting.cancel()


async def _report(tool: str, context: Context[Any, Any]) -> None:
    """The SDK sends nothing to a client that did not ask for progress."""
    for seconds in itertools.count(INTERVAL_SECONDS, INTERVAL_SECONDS):
        await asyncio.sleep(INTERVAL_SECONDS)
        await context.report_progress(seconds, message=f"{tool} has been running for {seconds:g} s")
