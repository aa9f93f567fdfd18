"""Finds the baseline images that no line compares with."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from pytest_aite.config.baselines import BASELINES_SUFFIX, variant_of
from pytest_aite.language.baselines import baseline_pattern
from pytest_aite.language.linker import Linker
from pytest_aite.language.plan import plan
from pytest_aite.language.sessions import is_session_check
from pytest_aite.support.system.host import relative_path

_ANY = re.compile(".*")


def unused_baselines(linker: Linker, root: Path, script: Path) -> list[Path]:
    """Those of other browsers and systems count as used. Raises ScriptError or OSError."""
    images = sorted(script.with_name(script.name + BASELINES_SUFFIX).glob("*/*.png"))
    if not images or not script.exists():
        return images
    variants: Collection[str | None] = linker.variants or [None]
    names = [_ANY] if script.suffix == ".py" else _names_in(linker, root, script)
    return [
        one for one in images if variant_of(one) not in variants or not any(name.fullmatch(one.stem) for name in names)
    ]


def _names_in(linker: Linker, root: Path, script: Path) -> list[re.Pattern[str]]:
    loaded = linker.load_unchecked(relative_path(script, root))
    lines = [line for test in loaded.tests for step in plan(linker, loaded.file, test.steps) for line in step.lines]
    # A Python check may compare with any.
    calls = any(line.statement.keyword == "call" and not is_session_check(line.statement) for line in lines)
    return [_ANY] if calls else list(filter(None, (baseline_pattern(line.statement) for line in lines)))
