"""Makes stylesheets and other assets fit for a trace: each URL in them leads to an asset of the trace, or nowhere."""

from __future__ import annotations

import base64
import re
from urllib.parse import quote, urljoin

from pytest_aite.engine.observers.trace.assets import AssetLog, LoadedAsset
from pytest_aite.results.traces import Asset
from pytest_aite.support.secrets import Secrets

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_URLS = re.compile(
    rf"""/\*.*?\*/ | (?P<rule>@namespace[^;]*;) | (?P<import>@import\s*)?url\(\s*(?P<url>{_STRING}|(?:[^)\\]|\\.)*)\s*\)
    | (?P<lead>@import\s*|image-set\(\s*|(?<=\dx),\s*)(?P<text>{_STRING}) | {_STRING}
    | (?<!\\):(?P<state>hover|focus-within|focus-visible|focus|defined)(?![\w-])""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-f]{1,5})\s?|(.))", re.IGNORECASE)
_STATES = {"hover": "hover", "focus-within": "focus-within", "focus-visible": "focus", "focus": "focus"}
_UNENCODED = "%/:=&?~#+!$,;'@()*[]|^"
SVG = "image/svg+xml"


class AssetTable:
    """Only the assets that the recorded DOM names are listed."""

    def __init__(self, log: AssetLog, secrets: Secrets) -> None:
        self._log, self._secrets = log, secrets
        self.listed: list[Asset] = []
        self._numbers: dict[tuple[str, bytes], int] = {}

    def add_image(self, png: bytes) -> int:
        self.listed.append(Asset(type="image/png", base64=base64.b64encode(png).decode()))
        return len(self.listed) - 1

    def reference(self, url: str, base: str, at: float) -> str | None:
        """What stands for a URL of the page: `asset:N`, or itself if it needs no request."""
        url = url.strip()
        if url.startswith("#") or url.lower().startswith("data:"):
            return self._secrets.redact(url)
        try:
            whole, mark, fragment = quote(urljoin(base, url), safe=_UNENCODED, errors="replace").partition("#")
        except ValueError:
            return None
        loaded = self._log.find(whole, at)
        return f"asset:{self._number_of(loaded, at)}{mark}{self._secrets.redact(fragment)}" if loaded else None

    def _number_of(self, loaded: LoadedAsset, at: float) -> int:
        key = loaded.url, loaded.data
        if key not in self._numbers:
            asset = Asset(type=loaded.type)
            # Stylesheets may import each other.
            self._numbers[key] = len(self.listed)
            self.listed.append(asset)
            if loaded.type.startswith("text/") or loaded.type == SVG:
                text = loaded.data.decode(errors="replace").removeprefix("\ufeff")
                asset.text = self._secrets.redact(text) if loaded.type == SVG else self.css(text, loaded.url, at)
            else:
                asset.base64 = base64.b64encode(loaded.data).decode()
        return self._numbers[key]

    def css(self, text: str, base: str, at: float) -> str:
        """The viewer marks the elements that were hovered and focused, and defines no custom element."""

        def rewrite(found: re.Match[str]) -> str:
            if state := found["state"]:
                return f"[data-aite-{_STATES[state.lower()]}]" if state.lower() in _STATES else ":is(*)"
            if (written := found["url"] if found["url"] is not None else found["text"]) is None:
                return "" if found[0].startswith("/*") else found[0]
            lead = found["import"] or found["lead"] or ""
            url = _ESCAPE.sub(_unescaped, written[1:-1] if written.startswith(('"', "'")) else written.strip())
            if url.startswith("#") or url.lower().startswith("data:"):
                return found[0]
            return f'{lead}url("{self.reference(url, base, at) or "data:,"}")'

        return self._secrets.redact(_URLS.sub(rewrite, text))


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1], 16)) if found[1] else found[2]
