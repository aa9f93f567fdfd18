"""The scripts that drivers put into pages."""

from __future__ import annotations

import functools
import json

from pytest_aite.support.agent_files import SOURCE, read_manifest

PAGE_WORLD = ("page-internals.js", "page-permissions.js", "page-drops.js")
"""What every browser needs in the page's own world."""
CLOCK = 'globalThis[Symbol.for("aite.clock")]'
"""What page-clock.js leaves in the page's own world."""
OWN_STATUS = "performance.getEntriesByType('navigation')[0]?.responseStatus"


def clock_start(offset_ms: int, advanced_ms: float) -> str:
    return f"{CLOCK}.start({offset_ms}, {advanced_ms});"


def locale_script(locale: str) -> str:
    return f"(() => {{\n{source_of('page-locale.js')}\nkeepLocale({json.dumps(locale)});\n}})();"


@functools.cache
def source_of(*names: str) -> str:
    return "\n".join((SOURCE / name).read_text(encoding="utf-8") for name in names)


@functools.cache
def agent_source(extras: tuple[str, ...] = ()) -> str:
    """The agent's files as one script. Chrome runs it a second time where a new document keeps the old window."""
    files = [*read_manifest(SOURCE)["content_scripts"][0]["js"], *extras]
    body = source_of(*files)
    # The runner may have come first, and left its orders. An element's id makes a global too, but no own property.
    body += '\nif (Object.hasOwn(globalThis, "aiteOptions")) aite.attach(...aiteOptions);\n'
    return f'"use strict";\nif (Object.hasOwn(globalThis, "aite")) aite.listen();\nelse (() => {{\n{body}}})();\n'
