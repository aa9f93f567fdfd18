"""Finds the closed shadow roots that the parser made, which an injected agent cannot see by itself."""

from __future__ import annotations

import asyncio
import contextlib

from mycdp import dom, runtime

from pytest_aite.browser.agent import Agent
from pytest_aite.browser.channels.pipe import Json
from pytest_aite.browser.errors import AgentGone, PageClosed, ProtocolError

_CLOSED = '<template shadowrootmode="closed"'
# Chrome cannot send a tree that is much deeper.
_DEPTH = 30


async def hand_over_closed_roots(agent: Agent) -> bool:
    """Says whether the agent learnt of any. Raises AgentGone."""
    try:
        known, document = await asyncio.gather(agent.ask("beginSweep"), agent.handle("document"))
        # The markup tells twenty times sooner than the tree whether anything is missing.
        markup = await agent.session.send(dom.get_outer_html(object_id=document, include_shadow_dom=True))
        if markup["outerHTML"].count(_CLOSED) <= known:
            agent.ask("endSweep")
            return False
        await asyncio.gather(*(_hand_over(agent, root) for root in await _closed_roots(agent, document)))
    except (ProtocolError, PageClosed):
        raise AgentGone("the page was left") from None
    return bool(await agent.ask("endSweep"))


async def _closed_roots(agent: Agent, document: runtime.RemoteObjectId) -> list[dom.BackendNodeId]:
    async def describe(**node: object) -> Json:
        reply = await agent.session.send(dom.describe_node(**node, depth=_DEPTH, pierce=True))  # type: ignore[arg-type]
        return dict(reply["node"])

    roots, nodes = [], [await describe(object_id=document)]
    while nodes:
        node = nodes.pop()
        if node.get("shadowRootType") == "user-agent":
            continue
        number = dom.BackendNodeId(node["backendNodeId"])
        if node.get("shadowRootType") == "closed":
            roots.append(number)
        if node.get("childNodeCount") and "children" not in node:
            node = await describe(backend_node_id=number)
        nodes += [*node.get("children", ()), *node.get("shadowRoots", ())]
    return roots


async def _hand_over(agent: Agent, root: dom.BackendNodeId) -> None:
    # It may have been removed and collected meanwhile.
    with contextlib.suppress(ProtocolError):
        resolved = await agent.session.send(dom.resolve_node(backend_node_id=root, execution_context_id=agent.context))
        handle = runtime.RemoteObjectId(resolved["object"]["objectId"])
        await agent.session.send(runtime.call_function_on("function () { aite.noteClosedRoot(this); }", handle))
