"""What can go wrong between us and a page."""

from __future__ import annotations


class BrowserError(Exception):
    pass


class LaunchError(BrowserError):
    """The browser cannot be found or started. The message says what to do."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}" if fix else cause)
        self.cause, self.fix = cause, fix


class ConnectionLost(BrowserError):
    """A request got no answer and never will. It may or may not have been carried out."""


class AgentGone(ConnectionLost):
    """The document that was asked has been left."""


class PageClosed(ConnectionLost):
    pass


class Crashed(BrowserError):
    pass


class DialogOpen(BrowserError):
    pass


class NoAnswer(BrowserError):
    """The page was too busy to answer in time."""


class ProtocolError(BrowserError):
    """The browser refused a command."""


class Unsupported(BrowserError):
    """This browser cannot do it. The message names the browser."""


class BadSelector(BrowserError):
    pass


class AgentError(BrowserError):
    """The page agent threw."""
