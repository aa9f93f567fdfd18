"""trace.html: one file that holds a trace and its viewer."""

from __future__ import annotations

import base64
import functools
import hashlib
import re
from importlib import resources
from pathlib import Path

from markupsafe import Markup
from pydantic_core import to_json

from pytest_aite.report.html import stylesheet, templates
from pytest_aite.results.traces import Trace
from pytest_aite.support.agent_files import SOURCE, read_manifest

MAX_BYTES = 20_000_000
_VIEWER = ("assets.js", "rendering.js", "picking.js", "panels.js", "viewer.js")
_STARTS_THE_AGENT = ("agent/timers.js", "agent/start.js")
_USED_BY_THE_VIEWER = "afresh,closest,isControl,isVisible,matchesOf,parentOf,recordingRules,targetsOf,targetsToClick"


def write_trace(trace: Trace, path: Path) -> None:
    """Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(render_trace(trace))


def render_trace(trace: Trace, limit: int = MAX_BYTES) -> bytes:
    """To stay within the limit, it leaves out the largest assets first and then the oldest documents."""
    trace = trace.model_copy(update={"documents": list(trace.documents), "assets": list(trace.assets)})
    page = _page(trace, is_cut=False)
    if (excess := len(page) + len(b"true") - limit) <= 0:
        return page
    sizes = {at: len(_json(asset)) for at, asset in enumerate(trace.assets)}
    # Assets may keep up to half of the room, so that no page loses its styles to the pages before it.
    for at in sorted(sizes, key=sizes.__getitem__, reverse=True):
        if excess > 0 and sum(sizes.values()) > limit // 2:
            excess, trace.assets[at] = excess - sizes.pop(at) + len(b"null"), None
    for at, document in enumerate(trace.documents):
        if excess > 0:
            excess, trace.documents[at] = excess - len(_json(document)) + len(b"null"), None
    return _page(trace, is_cut=True)


def _page(trace: Trace, *, is_cut: bool) -> bytes:
    script = _script()
    html = (
        templates()
        .get_template("trace/trace.html")
        .render(
            trace=trace,
            is_cut=is_cut,
            data=Markup(_json(trace).decode()),
            style=Markup(stylesheet() + _template("trace.css")),
            script=Markup(script),
            script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return html.encode()


def _json(value: object) -> bytes:
    return to_json(value, exclude_none=True).replace(b"<", b"\\u003c")


@functools.cache
def _script() -> str:
    """The page agent finds targets in a rebuilt page as it does in a real one, if that page's window is its scope."""
    files = (name for name in read_manifest()["content_scripts"][0]["js"] if name not in _STARTS_THE_AGENT)
    agent = "\n".join((SOURCE / name).read_text(encoding="utf-8") for name in files)
    agent = re.sub(r"(?ms)^ */\*\*(?:(?!\*/).)*\*/\n|^ *//[^\n]*\n", "", agent)
    scoped = f'"use strict";\n{agent}\ntestidAttribute = testid;\nreturn {{ {_USED_BY_THE_VIEWER} }};'
    viewer = "\n".join(map(_template, _VIEWER))
    return (
        f"globalThis.agentIn = (frame, testid) => {{ with (frame) return ((testid) => {{\n{scoped}\n}})(testid); }};\n"
        f'(() => {{\n"use strict";\n{viewer}}})();\n'
    )


def _template(name: str) -> str:
    return (resources.files(__package__) / "templates" / "trace" / name).read_text(encoding="utf-8")
