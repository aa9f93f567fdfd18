"""One user of a test: a profile, or the test's fresh context."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_aite.browser.profiles import update_state
from pytest_aite.config import Profile
from pytest_aite.engine.context.locator import Level, Locator
from pytest_aite.results import Repair
from pytest_aite.support.access import Access

if TYPE_CHECKING:
    from pytest_aite.browser.browser import Browser
    from pytest_aite.browser.context import Context
    from pytest_aite.browser.context_copy import ContextCopy
    from pytest_aite.browser.session_probe import SessionProbe
    from pytest_aite.engine.context.api_requests import ApiRequestContext
    from pytest_aite.engine.context.cookies import CookieBackup


@dataclass(frozen=True)
class RepairedLocator:
    """What a repaired target means for the rest of the test."""

    scopes: tuple[Level, ...]
    levels: tuple[Level, ...]
    element: tuple[str, int]
    repair: Repair


@dataclass(eq=False)
class UserSession:
    name: str | None
    """The profile's."""
    profile: Profile
    folder: Path | None

    browser: Browser | None = None
    context: Context | None = None
    api: ApiRequestContext | None = None
    """In place of a context, while the test has only sent requests, or once a cleanup has found that unusable."""
    cookie_backup: CookieBackup | None = None
    chrome_arguments: tuple[str, ...] = ()
    access: Access = field(default_factory=Access)
    locale: str = ""

    is_for_login: bool = False
    is_checked: bool = False
    """`session-check` has passed."""
    is_prepared: bool = False
    """Its `login` has been seen to."""
    given_state: tuple[str, ContextCopy] | None = None
    """The id of the stored sign-in of which it has a copy, and that copy."""
    probe: SessionProbe | None = None
    """Tells whether the server still accepts that copy."""
    has_had_session: bool = False
    has_signed_in: bool = False
    """This test has run the `login`."""
    has_navigated: bool = False

    asked_url: str | None = None
    """That of the last `start` or `goto`."""
    last_action_began_at: float = 0.0
    last_action_at: float = 0.0
    settled_at: tuple[str, float, int] | None = None
    """The document, the last action and the count of ended requests when the page was last found settled."""
    texts_before_action: dict[Locator, list[str]] = field(default_factory=dict)
    repaired_locators: dict[Level, RepairedLocator] = field(default_factory=dict)
    after_dialog: Callable[[], Awaitable[None]] | None = None
    """The rest of a navigation that a dialog has interrupted."""

    @property
    def awaits_check(self) -> bool:
        return self.profile.account is not None and not self.is_checked

    def update_profile(self, **changes: object) -> None:
        if self.folder:
            update_state(self.folder, **changes)

    @property
    def chrome_folder(self) -> Path | None:
        """Only a profile that a person signs in has a Chrome of its own."""
        return None if self.profile.login else self.folder
