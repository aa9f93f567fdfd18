"""For commands that hand their further arguments to pytest."""

from __future__ import annotations

import re

PASSES_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def for_pytest(arguments: list[str]) -> list[str]:
    """pytest would take the value of `--aite-chrome PATH` for a test's path."""
    joined = re.sub(r"(^|\0)(--aite-(?:chrome|results))\0", r"\1\2=", "\0".join(arguments))
    return list(filter(None, joined.split("\0")))
