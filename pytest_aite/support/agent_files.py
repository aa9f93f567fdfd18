"""Where the browser's scripts are."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
SOURCE = _PACKAGE / "extension" if (_PACKAGE / "extension").is_dir() else _PACKAGE.parent / "extension"
"""In a wheel it is inside the package, and in a checkout beside it."""


def read_manifest(folder: Path = SOURCE) -> Any:
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
