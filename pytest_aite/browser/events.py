"""What a driver reports, in terms that no browser's protocol owns. Times are `time.monotonic()` unless it is said."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pytest_aite.results.network_errors import NetworkError
from pytest_aite.results.records import ConsoleMessage, ResourceType

BodyReader = Callable[[], asyncio.Future[bytes]]
DownloadState = Literal["running", "completed", "canceled"]


class Event:
    __slots__ = ()


@dataclass(slots=True)
class Response:
    status: int
    headers: dict[str, str]
    status_text: str = ""
    mime_type: str = ""
    protocol: str = ""
    ip_address: str | None = None
    is_from_cache: bool = False
    is_from_worker: bool = False
    dns_seconds: float = 0.0
    security: str | None = None

    def header(self, wanted: str) -> str | None:
        return next((value for name, value in self.headers.items() if name.lower() == wanted), None)


@dataclass(slots=True)
class NetworkEvent(Event):
    """The events of one request may come in any order, since several processes report them."""

    id: str
    """The same through a request's redirects. For a navigation it is its loader's."""


@dataclass(slots=True)
class RequestStarted(NetworkEvent):
    method: str
    url: str
    type: ResourceType = ResourceType.OTHER
    headers: dict[str, str] = field(default_factory=dict)
    body: str | None = None
    """Only a short one."""
    frame: str = ""
    loader: str = ""
    redirect: Response | None = None
    """The response that led here."""
    was_redirect_sent: bool = False
    """A `RequestSent` belongs to the request that got that response."""
    preflight_of: str | None = None
    """Empty for a preflight whose request is not known."""
    has_user_gesture: bool = False
    timestamp: float = 0.0
    """By the browser's own clock."""
    wall_time: float = 0.0

    @property
    def is_navigation(self) -> bool:
        return self.id == self.loader and bool(self.frame)


@dataclass(slots=True)
class RequestSent(NetworkEvent):
    """It has really gone to a server."""

    headers: dict[str, str]


@dataclass(slots=True)
class ResponseArrived(NetworkEvent):
    """As it came from the server, even if the page may not read it."""

    status: int
    headers: dict[str, str]


@dataclass(slots=True)
class ResponseReceived(NetworkEvent):
    """As the page gets it."""

    response: Response
    type: ResourceType = ResourceType.OTHER
    is_navigation: bool = False


@dataclass(slots=True)
class DataReceived(NetworkEvent):
    size: int


@dataclass(slots=True)
class ServedFromCache(NetworkEvent):
    pass


@dataclass(slots=True)
class RequestFinished(NetworkEvent):
    read_body: BodyReader
    timestamp: float = 0.0


@dataclass(slots=True)
class RequestFailed(NetworkEvent):
    error: NetworkError
    type: ResourceType = ResourceType.OTHER
    blocked: str | None = None
    cors: str | None = None
    timestamp: float = 0.0


@dataclass(slots=True)
class SocketOpened(NetworkEvent):
    url: str


@dataclass(slots=True)
class SocketAnswered(NetworkEvent):
    status: int
    headers: dict[str, str]


@dataclass(slots=True)
class SocketFailed(NetworkEvent):
    status: int | None
    error: NetworkError


@dataclass(slots=True)
class NavigationRequested(Event):
    """The page has asked for it. It may never start."""

    frame: str
    url: str


@dataclass(slots=True)
class NavigationStarted(Event):
    frame: str
    url: str
    loader: str
    cause: Literal["reload", "history", "other"] = "other"
    is_within_document: bool = False


@dataclass(slots=True)
class NavigationCommitted(Event):
    frame: str
    url: str
    loader: str
    is_main: bool
    is_error_page: bool = False
    is_restored: bool = False
    """It has loaded already."""


@dataclass(slots=True)
class FrameFound(Event):
    """In a page that was loaded before the driver came."""

    navigation: NavigationCommitted


@dataclass(slots=True)
class NavigatedWithinDocument(Event):
    frame: str
    url: str


@dataclass(slots=True)
class FrameStoppedLoading(Event):
    frame: str


@dataclass(slots=True)
class FrameDetached(Event):
    frame: str


class DomContentLoaded(Event):
    """Of the main frame."""


class Loaded(Event):
    """Of the main frame."""


@dataclass(slots=True)
class MessageLogged(Event):
    message: ConsoleMessage


@dataclass(slots=True)
class RejectionHandled(Event):
    key: object


@dataclass(slots=True)
class AgentMessage(Event):
    payload: str


@dataclass(slots=True)
class DialogOpened(Event):
    kind: str
    message: str
    default_reply: str = ""


@dataclass(slots=True)
class DialogClosed(Event):
    is_accepted: bool
    reply: str = ""


@dataclass(slots=True)
class WindowOpened(Event):
    url: str


class DownloadRequested(Event):
    pass


class DragStarted(Event):
    """The driver has taken up an HTML5 drag."""


@dataclass(slots=True)
class ScreencastFrame(Event):
    jpeg: bytes
    wall_time: float
    size: tuple[float, float]
    """The viewport's."""


class PageCrashed(Event):
    pass


class PageRecovered(Event):
    pass


class PageEnded(Event):
    """It is closed, or the driver has let go of it."""


@dataclass(slots=True)
class WorkerEvent(Event):
    """Of a shared or a service worker, which belongs to no one page."""

    event: Event


class WorkerStarted(Event):
    """A shared or a service worker."""


class WorkersStopped(Event):
    """No more is said of their open requests."""


@dataclass(slots=True)
class DownloadStarted(Event):
    id: str
    """Also its file's name, so that a page has no say in where it goes."""
    name: str
    cancel: Callable[[], object]


@dataclass(slots=True)
class DownloadProgressed(Event):
    id: str
    state: DownloadState
    received: int
    total: int


class Disconnected(Event):
    pass
