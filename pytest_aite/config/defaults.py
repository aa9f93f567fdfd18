"""What holds where neither the config nor a script says otherwise."""

from __future__ import annotations

DEFAULT_TIMEOUT = 5.0
DEFAULT_VIEWPORT = (1280, 720)


MIN_LOAD_SECONDS = 10.0
