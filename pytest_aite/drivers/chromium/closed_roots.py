"""Finds the closed shadow roots that the parser made, which an injected agent cannot see by itself."""

from __future__ import annotations

import asyncio
import contextlib

from mycdp import dom, runtime

from pytest_aite.browser.errors import ProtocolError
from pytest_aite.drivers.chromium.connection import Json, Session

_CLOSED = '<template shadowrootmode="closed"'
# Chrome cannot send a tree that is much deeper.
_DEPTH = 30


async def hand_over_closed_roots(
    session: Session, world: runtime.ExecutionContextId, document: runtime.RemoteObjectId, known: int
) -> None:
    # The markup tells twenty times sooner than the tree whether anything is missing.
    markup = await session.send(dom.get_outer_html(object_id=document, include_shadow_dom=True))
    if markup["outerHTML"].count(_CLOSED) > known:
        roots = await _closed_roots(session, document)
        await asyncio.gather(*(pass_node(session, world, root, "aite.noteClosedRoot") for root in roots))


async def _closed_roots(session: Session, document: runtime.RemoteObjectId) -> list[dom.BackendNodeId]:
    async def describe(**node: object) -> Json:
        reply = await session.send(dom.describe_node(**node, depth=_DEPTH, pierce=True))  # type: ignore[arg-type]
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


async def pass_node(
    session: Session, world: runtime.ExecutionContextId, node: dom.BackendNodeId, function: str
) -> None:
    """Calls a function of that world with the node, which may have been removed and collected meanwhile."""
    with contextlib.suppress(ProtocolError):
        resolved = await session.send(dom.resolve_node(backend_node_id=node, execution_context_id=world))
        handle = runtime.RemoteObjectId(resolved["object"]["objectId"])
        await session.send(runtime.call_function_on(f"function () {{ {function}(this); }}", handle))
