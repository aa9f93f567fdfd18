"""Which baseline images a line may compare with."""

from __future__ import annotations

import re

from pytest_aite.language.tree import Statement


def baseline_pattern(statement: Statement) -> re.Pattern[str] | None:
    """For their names, without `.png`. A variable stands for anything."""
    if statement.form != "looks-like" or not (name := statement.option("looks-like")):
        return None
    if not name.references():
        return re.compile(re.escape(name.literal()), re.IGNORECASE)
    parts = (re.escape(part.strip().removesuffix(".png")) if isinstance(part, str) else ".*" for part in name.parts())
    return re.compile("".join(parts), re.IGNORECASE)
