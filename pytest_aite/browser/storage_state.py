"""What keeps a user signed in: cookies and web storage."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str
    domain: str = ""
    """With a leading dot it also goes to subdomains. If it is empty, it is the host for which it is set."""
    path: str = "/"
    is_secure: bool = False
    is_http_only: bool = False
    same_site: str | None = None
    expires: float | None = None
    partition: str | None = None
    """The top-level site under which alone it is sent."""
    is_cross_site: bool = False
    """Whether it was set, in that partition, under a frame of another site."""

    @classmethod
    def from_header(cls, url: str, line: str) -> Cookie:
        """From a Set-Cookie header. http.cookies would drop one with an attribute that it lacks."""
        (name, _, value), *rest = (part.strip().partition("=") for part in line.split(";"))
        attributes = {key.strip().lower(): text.strip() for key, _, text in rest}
        expires = None
        with contextlib.suppress(ValueError, KeyError):
            expires = parsedate_to_datetime(attributes["expires"]).timestamp()
        with contextlib.suppress(ValueError, KeyError):
            expires = time.time() + int(attributes["max-age"])
        same_site = attributes.get("samesite", "").capitalize()
        return cls(
            name.strip(),
            value.strip(),
            f".{attributes['domain'].lstrip('.')}" if "." in attributes.get("domain", "") else "",
            attributes.get("path") or urlsplit(url).path.rpartition("/")[0] or "/",
            is_secure="secure" in attributes,
            is_http_only="httponly" in attributes,
            same_site=same_site if same_site in ("Strict", "Lax", "None") else None,
            expires=None if expires is None else max(expires, 1),
        )

    def goes_to(self, host: str) -> bool:
        return f".{host}".endswith(f".{self.domain.lstrip('.')}")


@dataclass(frozen=True)
class StorageState:
    cookies: tuple[Cookie, ...] = ()
    local_storage: Mapping[str, str | None] = field(default_factory=dict)
    """Of one origin. None stands for whatever value the key has by then."""
    session_storage: Mapping[str, str | None] = field(default_factory=dict)
