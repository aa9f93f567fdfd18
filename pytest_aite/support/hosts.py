"""Which hosts tests may read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_aite.support.urls import host_of

_LOOPBACK = frozenset({"127.0.0.1", "::1", "*.localhost"})
_APP_PAGE = re.compile(r"(?!https?:|wss?:|chrome|devtools:|edge:|javascript:)[a-z][a-z\d+.-]*://", re.IGNORECASE)


@dataclass(frozen=True)
class Hosts:
    patterns: frozenset[str] = _LOOPBACK
    has_app_pages: bool = False
    """An app's windows may show files, or pages of a scheme of its own."""

    def including(self, patterns: Iterable[str]) -> Hosts:
        return Hosts(self.patterns | {one for one in patterns if not self.allows(one)}, self.has_app_pages)

    def allows(self, host: str) -> bool:
        wildcards = (pattern[1:] for pattern in self.patterns if pattern.startswith("*."))
        return host in self.patterns or any(f".{host}".endswith(suffix) for suffix in wildcards)

    def refuses(self, url: str) -> bool:
        """Pages with no host of their own, such as about:blank, belong to whoever made them."""
        host = host_of(url)
        if host is None:
            return not url.startswith(("about:", "data:", "blob:")) and url != "" and not self.is_app_page(url)
        return not self.allows(host)

    def is_app_page(self, url: str) -> bool:
        return self.has_app_pages and _APP_PAGE.match(url) is not None

    def match_patterns(self) -> list[str]:
        return [f"*://[{host}]/*" if ":" in host else f"*://{host}/*" for host in sorted(self.patterns)]
