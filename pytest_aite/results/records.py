"""What is recorded of a page's requests and console messages. Audit rules and the diagnosis read these."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, Literal

from pytest_aite.results.network_errors import NetworkError, NetworkErrorKind, kind_of

MAX_TEXT = 8000
HARMLESS_HEADERS = frozenset(
    """access-control-allow-origin age cache-control content-length content-type date retry-after server via
    x-request-id""".split()
)
_MAX_HEADER = 2000


class ResourceType(StrEnum):
    DOCUMENT = "Document"
    SCRIPT = "Script"
    STYLESHEET = "Stylesheet"
    IMAGE = "Image"
    FONT = "Font"
    MEDIA = "Media"
    TEXT_TRACK = "TextTrack"
    MANIFEST = "Manifest"
    XHR = "XHR"
    FETCH = "Fetch"
    EVENT_SOURCE = "EventSource"
    WEBSOCKET = "WebSocket"
    BEACON = "Ping"
    CSP_REPORT = "CSPViolationReport"
    PREFETCH = "Prefetch"
    PREFLIGHT = "Preflight"
    OTHER = "Other"
    RUNNER = "Runner"
    """Sent by the `request` command."""


API_TYPES = (ResourceType.XHR, ResourceType.FETCH)


@dataclass(frozen=True)
class Redirect:
    status: int
    url: str
    """The URL that sent the request on."""
    method: str = "GET"
    """With which that was asked."""


@dataclass(eq=False)
class RequestRecord:
    """Times are `time.monotonic()`."""

    method: str = "GET"
    """The first one. A redirect may turn a POST into a GET."""
    url: str = ""
    """The last URL, after any redirects."""
    kind: ResourceType = ResourceType.OTHER
    began: float = 0.0
    ended: float | None = None
    tab: str = ""
    profile: str | None = None
    """Set where it is shown beside another profile's."""
    frame: str = ""
    loader: str = ""
    redirects: tuple[Redirect, ...] = ()
    method_after_redirects: str | None = None
    fingerprint: int = 0
    """The same for a request and its retry."""
    sends: int = 0
    """Above 0 once a server has been reached and asked for the last URL."""
    status: int | None = None
    received: int = 0
    """Bytes of the response that the page has read."""
    answered_on: float | None = None
    """By the wall clock."""
    headers: dict[str, str] = field(default_factory=dict)
    address: str | None = None
    dns_seconds: float = 0.0
    security: str | None = None
    error: NetworkError | None = None
    blocked: str | None = None
    cors: str | None = None
    preflight: RequestRecord | None = None
    body: str | None = None
    """Only of an API call that failed."""
    is_cached: bool = False
    is_mocked: bool = False
    is_opaque: bool = False
    """The page asked in a way that does not let it read the response."""
    is_expected: bool = False
    """The script asked for its error status."""

    @property
    def first_url(self) -> str:
        return self.redirects[0].url if self.redirects else self.url

    @property
    def last_method(self) -> str:
        return self.method_after_redirects or self.method

    @property
    def is_top_document(self) -> bool:
        return self.kind is ResourceType.DOCUMENT and self.frame == self.tab

    @property
    def is_aborted(self) -> bool:
        """A response that the page does not read is called aborted too, so this is no failure by itself."""
        return kind_of(self.error) is NetworkErrorKind.ABORTED

    @property
    def has_network_error(self) -> bool:
        return self.error is not None and not self.is_aborted

    @property
    def is_ok(self) -> bool:
        return self.status is not None and self.status < 400 and not self.has_network_error

    def note_response(self, status: int, headers: Mapping[str, str]) -> None:
        self.status, self.answered_on = status, time.time()
        named = ((name.lower(), value) for name, value in headers.items())
        self.headers = {name: value[:_MAX_HEADER] for name, value in named if name in HARMLESS_HEADERS}


@dataclass(frozen=True)
class PageNotice:
    """An alert, a toast or an error text that a page has shown, or what the browser said as it blocked a submit."""

    identifiers: ClassVar = ("kind",)

    kind: Literal["notice", "error", "blocked"]
    text: str
    at: float = 0.0
    came_with_page: bool = False
    field: str = ""
    is_empty: bool = False
    is_hidden: bool = False


class MessageType(StrEnum):
    EXCEPTION = "exception"
    REJECTION = "rejection"
    CAUGHT = "caught"
    """An Error that was handed to `console.error`, as frameworks do with what they catch."""
    ERROR = "error"
    WARNING = "warning"
    LOG = "log"
    POLICY = "policy"
    REFUSED = "refused"
    """Chrome would not run a script, for its type or its integrity."""


ERROR_TYPES = (MessageType.EXCEPTION, MessageType.REJECTION, MessageType.CAUGHT, MessageType.ERROR)


@dataclass(frozen=True)
class ConsoleMessage:
    kind: MessageType
    text: str
    at: float
    tab: str = ""
    source: str = ""
    """The script's URL."""
    line: int = 0
    directive: str = ""
    blocked_url: str = ""
    key: object = None
