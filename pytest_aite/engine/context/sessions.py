"""Opens and closes a test's user sessions: one for each profile that it uses, and one for its fresh context."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.errors import BrowserError, LaunchError
from pytest_aite.config import Profile, chrome_arguments
from pytest_aite.config.defaults import DEFAULT_VIEWPORT
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.failure import failure_for
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.session import UserSession
from pytest_aite.results import MockResult, Mutation, TestResult
from pytest_aite.support.redaction import fit_to_show

if TYPE_CHECKING:
    from pytest_aite.browser.browser import Browser
    from pytest_aite.browser.context import Context


class Sessions:
    def __init__(self, options: RunOptions, result: TestResult, artifacts: Artifacts) -> None:
        self._options, self._result, self._artifacts = options, result, artifacts
        self._pool = options.worker.pool
        self._by_name: dict[str | None, UserSession] = {}
        self._viewport: tuple[int, int] | None = None
        self.uses_http = not (options.base_url or "").startswith("https:")
        """Whether a URL that the test names may begin with http:."""

    def __iter__(self) -> Iterator[UserSession]:
        return iter(list(self._by_name.values()))

    def of(self, name: str | None) -> UserSession:
        if name not in self._by_name:
            profile = Profile() if name is None else self._options.config.profiles[name]
            folder = None if name is None else profile.folder(name, self._options.worker.root)
            self._by_name[name] = UserSession(name, profile, folder)
        return self._by_name[name]

    def contexts(self) -> Iterator[Context]:
        return (session.context for session in self if session.context)

    def lock_profiles(self, sessions: Iterable[UserSession]) -> None:
        """Take all of a test's profiles at once. Raises LaunchError."""
        self._pool.claim({one.name: one.chrome_folder for one in sessions if one.name and one.chrome_folder})

    def open(self, session: UserSession, *, is_for_restoring: bool = False) -> None:
        """Raises LaunchError or Failure."""
        if session.context:
            return
        self.lock_profiles([session])
        options = self._options
        launch = dataclasses.replace(options.launch_with_hosts(), profile=session.chrome_folder)
        if launch.external and session.name:
            raise LaunchError('profiles cannot be used with the config\'s "launch" or "connect".')
        session.browser, session.chrome_arguments = self._pool.browser(launch), launch.arguments
        self._result.chrome_version = session.browser.driver.version
        # Imported only now, so that the browser has begun to start.
        from pytest_aite.browser.blank_pages import leave_blank_page
        from pytest_aite.browser.network.rewriting import Rewrite
        from pytest_aite.browser.scope import TestScope

        downloads = Downloads(self._artifacts.downloads, options.config.download_limit_mb)
        scope = TestScope(downloads, Rewrite(*options.mutation) if options.mutation else None)
        viewport = self._viewport or (None if launch.external else DEFAULT_VIEWPORT)
        try:
            if self._reuses(session.browser):
                session.context = self._pool.run(
                    session.browser.wiped_context(viewport, scope, uses_http=self.uses_http)
                )
            if session.context and not is_for_restoring:
                self._pool.run(leave_blank_page(session.context))
            session.context = session.context or self._pool.run(session.browser.new_context(viewport, scope))
            self._result.is_reused = session.context.uses > 1 or self._result.is_reused
            if api := session.api:
                session.api = None
                self._pool.run(api.hand_over(session.context))
        except BrowserError as error:
            raise failure_for(error) from None

    @contextlib.contextmanager
    def apart(self, session: UserSession) -> Iterator[UserSession]:
        """Meanwhile the profile's lines run in another context, which is closed afterwards."""
        other = self._by_name[session.name] = UserSession(session.name, session.profile, session.folder)
        other.is_prepared = other.has_had_session = True
        has_passed = False
        try:
            yield other
            has_passed = True
        finally:
            self._by_name[session.name] = session
            self._close(other, has_passed=has_passed)

    def open_for_requests(self, session: UserSession) -> None:
        """With no browser."""
        if not session.context and not session.api:
            from pytest_aite.engine.context.api_requests import ApiRequestContext

            session.chrome_arguments = chrome_arguments(self._options.config)
            session.api = ApiRequestContext(self._options.hosts(), self._options.mutation)

    def set_viewport(self, viewport: tuple[int, int]) -> None:
        self._viewport = viewport
        for context in self.contexts():
            self._pool.run(context.resize(viewport))

    @contextlib.contextmanager
    def person_in_control(self) -> Iterator[None]:
        """The agents would refuse a person's clicks and keys."""
        for context in self.contexts():
            self._pool.run(context.set_intercepts_input(False))
        try:
            yield
        finally:
            for context in self.contexts():
                self._pool.run(context.set_intercepts_input(True))

    def close(self, *, has_passed: bool = False) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(self._pool.end_test)
            for session in reversed(self._by_name.values()):
                stack.callback(self._close, session, has_passed=has_passed)

    def _reuses(self, browser: Browser) -> bool:
        launch = browser.launch
        return self._options.reuses_contexts and not (launch.profile or launch.external or launch.films)

    def _close(self, session: UserSession, *, has_passed: bool) -> None:
        context, session.context, session.is_checked = session.context, None, False
        api, session.api, session.cookie_backup = session.api, None, None
        session.is_prepared, session.given_state = False, None
        result, secrets = self._result, self._options.worker.secrets
        if rewrite := context.test.rewrite if context else api.rewrite if api else None:
            applied = rewrite.applied + (result.mutation.applied if result.mutation else 0)
            result.mutation = Mutation(
                old=secrets.redact(rewrite.old), new=secrets.redact(rewrite.new), applied=applied
            )
        if not context or not session.browser:
            return
        result.mocks += [MockResult(source=mock.source, answered=mock.answered) for mock in context.test.mocks]
        downloads = context.test.downloads.all.values()
        if has_passed and self._reuses(session.browser):
            result.not_wiped = self._pool.run(session.browser.keep_context(context)) or result.not_wiped
        else:
            self._pool.run(session.browser.close_context(context))
        refused = (f"the download {one.name} was stopped: {one.refusal}" for one in downloads if one.refusal)
        result.warnings += [fit_to_show(warning, secrets) for warning in refused]
        result.downloads += self._artifacts.keep_downloads(downloads, secrets)
