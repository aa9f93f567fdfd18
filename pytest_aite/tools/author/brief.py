"""What one script is written from, and judged by."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pytest_aite.audit.destructive import deeds_asked_for
from pytest_aite.config import AiteConfig
from pytest_aite.tools.author.documents import REQUIREMENTS, AppDocument
from pytest_aite.tools.guard.meanings import Meaning


@dataclass
class Brief:
    root: Path
    config: AiteConfig
    journey: str
    file: str
    """The one that the model writes, from the root."""
    base_url: str | None
    profile: str | None = None
    documents: list[AppDocument] = field(default_factory=list)
    guidance: str = ""
    approves: Callable[[str, str], bool] = lambda kind, what: False
    """Asks the person, for a kind such as `request`."""
    known: frozenset[Meaning] | None = None
    """In a repair, the lines that the script had. The journey is then that script."""

    @property
    def first_page(self) -> str:
        """The base URL, as a script names it."""
        return urlsplit(self.base_url or "")._replace(scheme="", netloc="").geturl() or "/"

    @functools.cached_property
    def stated(self) -> str:
        return "\n".join([self.journey, *(one.text for one in self.documents if one.kind == REQUIREMENTS)])

    @functools.cached_property
    def allowed_actions(self) -> set[str]:
        return deeds_asked_for(self.journey)
