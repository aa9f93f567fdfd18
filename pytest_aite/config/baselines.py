"""Where baseline images are kept: `NAME.aite.baselines/BROWSER-SYSTEM[@VARIANT]/IMAGE.png`."""

from __future__ import annotations

from pathlib import Path

from pytest_aite.support.system.host import SYSTEM_NAME

BASELINES_SUFFIX = ".baselines"


def baseline_path(test_file: Path, name: str, browser: str, variant: str | None) -> Path:
    kind = f"{browser}-{SYSTEM_NAME}" + f"@{variant}" * bool(variant)
    return test_file.with_name(test_file.name + BASELINES_SUFFIX) / kind / f"{name}.png"


def variant_of(baseline: Path) -> str | None:
    return baseline.parent.name.partition("@")[2] or None
