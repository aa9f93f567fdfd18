"""What a driver gives: one interface each for a browser, a context, a page and a frame.

A method that returns a future sends its command at once, whether or not the future is awaited. Such a future fails
with a BrowserError. tests/drivers/test_contract.py holds each driver to the five promises on which the engine rests:

1. A page's earlier events come before a later answer.
2. A new page does nothing until `PageDriver.start` has been called.
3. A navigation is reported when the page asks for it, before it starts.
4. Commands keep their order without being awaited.
5. The agent's listeners come before the page's, in every frame.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pytest_aite.browser.agent_types import AgentOptions, AgentRequest, Box
from pytest_aite.browser.emulation import Emulation
from pytest_aite.browser.events import Event
from pytest_aite.browser.input import InputAction
from pytest_aite.browser.network.routes import Interception, Route
from pytest_aite.browser.storage_state import Cookie
from pytest_aite.results.network_errors import NetworkError
from pytest_aite.support.access import Access
from pytest_aite.support.hosts import Hosts

Listener = Callable[[Event], None]
Size = tuple[int, int]


@dataclass(frozen=True)
class ContextOptions:
    hosts: Hosts
    downloads: Path
    viewport: Size | None
    """None leaves a window's size as it is."""
    is_attached: bool = False
    """The browser is someone else's."""
    is_recorded: bool = False
    """A person uses the window, with the system's own file chooser and drags."""
    emulation: Emulation = field(default_factory=Emulation)
    access: Access = field(default_factory=Access)


@dataclass(frozen=True)
class NavigationResult:
    loader: str | None = None
    """None for a navigation within the document."""
    error: NetworkError | None = None
    is_download: bool = False


@dataclass(frozen=True)
class History:
    index: int
    urls: list[str]
    go_to: Callable[[int], asyncio.Future[None]]


class FrameDriver(Protocol):
    """The isolated world of one document, in which its agent runs. Elements are given by the agent's numbers."""

    reaches_any_host: bool
    """The agent also gets into documents on hosts that are not allowed, and must be dismissed there."""

    def attach(self, name: str, options: AgentOptions, unanswered: Callable[[], list[AgentRequest]]) -> None:
        """The agent then joins, with an `AgentMessage`. A request may be sent to it more than once."""

    def dismiss(self) -> None: ...

    def send_to_agent(self, request: AgentRequest) -> asyncio.Future[None]: ...

    def flush_events(self) -> asyncio.Future[None]: ...

    def give_user_activation(self) -> asyncio.Future[None]:
        """As a click would, so that the page may open a window or use the clipboard."""

    def response_status(self) -> asyncio.Future[int | None]:
        """As the document itself knows it."""

    async def evaluate(self, expression: str) -> Any:
        """Raises AgentGone, or AgentError if it throws."""

    async def content_frame(self, element: int) -> str | None:
        """The id of the frame that an iframe shows. Raises AgentGone."""

    async def file_input(self, element: int) -> FileInput:
        """The element's, or that of the field which it labels. Raises AgentGone."""

    async def path_of_file(self, expression: str) -> str:
        """Of a File that a person has chosen."""

    async def reveal_closed_roots(self, known: Awaitable[int]) -> None:
        """Hands the agent the closed shadow roots, if there are more than it knows. Raises AgentGone."""


class FileInput(Protocol):
    def set_files(self, paths: Sequence[str]) -> asyncio.Future[None]: ...

    async def pass_to_agent(self, function: str) -> None:
        """Calls that function of the agent's world with the input."""


class PageDriver(Protocol):
    id: str
    """Also that of its main frame."""
    is_pop_up: bool

    @property
    def can_read_while_navigating(self) -> bool: ...

    def start(self, listener: Listener) -> asyncio.Future[None]: ...

    def navigate(self, url: str) -> asyncio.Future[NavigationResult]: ...

    def reload(self) -> None: ...

    def stop_loading(self) -> None: ...

    def history(self) -> asyncio.Future[History]: ...

    async def title(self) -> str: ...

    def bring_to_front(self) -> None: ...

    def forget_history(self) -> asyncio.Future[None]: ...

    def set_visible(self, is_visible: bool) -> asyncio.Future[None]:
        """The page gets its visibility and focus events."""

    async def evaluate(self, expression: str) -> Any:
        """In the main frame's own world. It awaits a promise. Raises AgentGone, or AgentError if it throws."""

    def close(self, *, runs_before_unload: bool = False) -> asyncio.Future[None]: ...

    def send_input(self, actions: Sequence[InputAction]) -> asyncio.Future[None]:
        """Done when the page has handled all of them."""

    def handle_dialog(self, *, accepts: bool, reply: str = "") -> asyncio.Future[None]: ...

    def flush_events(self) -> asyncio.Future[None]:
        """Done when all that the main frame has done so far has been reported."""

    def stop_scripts(self) -> None:
        """Ends the scripts that are running, such as an endless loop."""

    async def add_counting_agent(self, frame: str) -> None:
        """For a frame on a host that is not allowed. If it can be done, the agent has joined when this returns."""

    def screenshot(self, area: Box | None = None) -> asyncio.Future[bytes]:
        """A PNG of the viewport, or of an area in the page's coordinates, which may lie outside the viewport."""

    def start_screencast(self, quality: int, size: Size) -> asyncio.Future[None]: ...

    def stop_screencast(self) -> None: ...

    def set_content(self, html: str) -> asyncio.Future[None]:
        """On a transparent background."""

    def cookies_for(self, urls: Sequence[str]) -> asyncio.Future[list[Cookie]]: ...

    def set_cookie(self, url: str, cookie: Cookie) -> asyncio.Future[None]:
        """The browser judges it as it would one from that URL."""


class ContextDriver(Protocol):
    async def new_page(self) -> None:
        """It is reported with `PageOpened`."""

    def set_viewport(self, size: Size) -> None: ...

    def set_download_folder(self, folder: Path) -> asyncio.Future[None]: ...

    def set_interception(self, interception: Interception) -> list[asyncio.Future[None]]:
        """One future for each part of the context that must learn of it."""

    def set_offline(self, is_offline: bool) -> list[asyncio.Future[None]]: ...

    def advance_clock(self, seconds: float) -> list[asyncio.Future[None]]:
        """It needs a `clock_offset`. One future for each document and worker, done when its timers have run."""

    def flush_workers(self) -> list[asyncio.Future[None]]: ...

    def cookies(self) -> asyncio.Future[list[Cookie]]: ...

    def add_cookies(self, cookies: Sequence[Cookie]) -> asyncio.Future[None]: ...

    def delete_cookie(self, cookie: Cookie) -> asyncio.Future[None]: ...

    def clear_cookies(self) -> asyncio.Future[None]: ...

    def clear_storage(self, origin: str, *, keeps_workers: bool = False) -> asyncio.Future[None]:
        """With `keeps_workers`, only local storage and IndexedDB."""

    def clear_cache(self) -> asyncio.Future[None]: ...

    async def route_all(self, handler: Callable[[Route], None]) -> None:
        """Holds whatever any page, frame or worker of the browser sends from now on."""

    def mute_sockets(self, on_message: Callable[[str], None]) -> None:
        """They still connect and receive. `on_message` gets the URL of each message that is dropped."""

    async def stop_sending(self) -> None:
        """For the end: stops pages and workers while their requests are still held."""

    async def dispose(self) -> None:
        """A persistent profile's own context stays, and so do its pages."""

    def detach(self) -> None:
        """Nothing more is reported, after a `PageEnded` for each page."""


class BrowserDriver(Protocol):
    version: str

    @property
    def name(self) -> str:
        """It differs between browsers that draw pages differently."""

    @property
    def is_lost(self) -> bool: ...

    async def connect(self) -> None:
        """Raises LaunchError. Call `close` and `stop` either way."""

    async def new_context(self, options: ContextOptions, listener: Listener) -> ContextDriver:
        """In a persistent profile or an app it is their own, with the pages that the app has open."""

    def disconnect(self) -> None:
        """Each open future fails."""

    async def close(self) -> None: ...

    def stop(self) -> None:
        """Off the loop. Returns once the process has gone."""


@dataclass(slots=True)
class PageOpened(Event):
    driver: PageDriver


@dataclass(slots=True)
class AgentReady(Event):
    frame: str
    driver: FrameDriver
    is_count_only: bool = False


@dataclass(slots=True)
class AgentEnded(Event):
    driver: FrameDriver


@dataclass(slots=True)
class FileChooserOpened(Event):
    file_input: FileInput | None
    """None for a picker that belongs to no input."""
    takes_several: bool
