"""Opens and closes a test's user sessions: one for each profile that it uses, and one for its fresh context."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.emulation import Emulation
from pytest_aite.browser.errors import BrowserError, LaunchError
from pytest_aite.config import Profile, chrome_arguments
from pytest_aite.config.browser_options import BrowserOptions
from pytest_aite.config.defaults import DEFAULT_VIEWPORT
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.engine.context.browser_settings import access_of, emulation_of
from pytest_aite.engine.context.failure import Failure, failure_for
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.session import UserSession
from pytest_aite.results import MockResult, Mutation, Reason, TestResult
from pytest_aite.support.redaction import fit_to_show

if TYPE_CHECKING:
    from pytest_aite.browser.browser import Browser
    from pytest_aite.browser.context import Context

_ANSWER_SECONDS = 1.0


class Sessions:
    def __init__(self, options: RunOptions, result: TestResult, artifacts: Artifacts) -> None:
        self._options, self._result, self._artifacts = options, result, artifacts
        self._pool = options.worker.pool
        self._by_name: dict[str | None, UserSession] = {}
        self.browser_options = options.browser_options()
        self._emulation: Emulation | None = None
        """Made once, so that all its users have one time."""
        self.first_url: str | None = None
        self.needs_clock = self.checks_clipboard = self.goes_offline = self._will_mock = False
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

    def expect_mocks(self) -> None:
        """A worker that starts before the first mock must be within its reach too."""
        self._will_mock = True
        for context in (one for one in self.contexts() if not one.test.will_mock):
            context.test.will_mock = True
            with contextlib.suppress(BrowserError, TimeoutError):
                self._pool.run(context.update_interception(_ANSWER_SECONDS))

    def lock_profiles(self, sessions: Iterable[UserSession]) -> None:
        """Take all of a test's profiles at once. Raises LaunchError."""
        self._pool.claim({one.name: one.chrome_folder for one in sessions if one.name and one.chrome_folder})

    def open(self, session: UserSession, *, is_for_restoring: bool = False) -> None:
        """Raises LaunchError or Failure."""
        if session.context:
            return
        self.lock_profiles([session])
        options = self._options
        given = self._set_up(session)
        access, launch = session.access, options.launch_with_hosts(self.browser_options.browser)
        launch = dataclasses.replace(launch, profile=session.chrome_folder)
        if launch.external and (given.ca_file or given.proxy or given.ignore_https_errors):
            raise LaunchError('"ca_file", "proxy" and "ignore_https_errors" cannot be used with "launch" or "connect".')
        launch = dataclasses.replace(
            launch,
            has_touch=bool(given.device) and not launch.external,
            ca_file=access.ca_file,
            ignores_https_errors=given.ignore_https_errors,
            proxy=access.proxy if launch.profile else None,
            user=self._free_user(session) if launch.is_for_one_user else 0,
        )
        if launch.external and session.name:
            raise LaunchError('profiles cannot be used with the config\'s "launch" or "connect".')
        session.browser, session.chrome_arguments = self._pool.browser(launch), launch.arguments
        self._result.note_browser(session.browser.driver.name, session.browser.driver.version)
        # Imported only now, so that the browser has begun to start.
        from pytest_aite.browser.blank_pages import leave_blank_page
        from pytest_aite.browser.network.rewriting import Rewrite
        from pytest_aite.browser.scope import TestScope

        downloads = Downloads(self._artifacts.downloads, options.config.download_limit_mb)
        scope = TestScope(
            downloads, Rewrite(*options.mutation) if options.mutation else None, will_mock=self._will_mock
        )
        emulation = emulation_of(given) if session.is_for_login else self._emulation_of_test()
        usual = emulation.device.viewport if emulation.device else None if launch.external else DEFAULT_VIEWPORT
        wanted, is_first = (given.viewport or usual, scope, emulation, access), not any(self.contexts())
        try:
            if self._reuses(session.browser):
                session.context = self._pool.run(session.browser.wiped_context(*wanted, uses_http=self.uses_http))
            if session.context and self.goes_offline:
                self._pool.run(session.context.forget_assets())
            if session.context and not is_for_restoring:
                self._pool.run(leave_blank_page(session.context))
            session.context = session.context or self._pool.run(session.browser.new_context(*wanted))
            if is_first and not launch.external and (self.checks_clipboard or session.browser.has_used_clipboard):
                self._pool.run(session.browser.clear_clipboard(session.context))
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
        other.is_prepared = other.has_had_session = other.is_for_login = True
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

            self._set_up(session)
            session.chrome_arguments = chrome_arguments(self._options.config)
            session.api = ApiRequestContext(self._options.hosts(), self._options.mutation)

    def use(self, own: BrowserOptions) -> None:
        """Only the viewport can change once a page is open. Raises Failure."""
        before, wanted = self.browser_options, self.browser_options.overlaid(own)
        changed = [name for name, value in wanted if value != getattr(before, name) and name != "viewport"]
        if changed and any(self.contexts()):
            message = (
                f"{changed[0].replace('_', '-')} cannot change once the browser is open: set it before the first "
                f"command"
            )
            raise Failure(Reason.PRE_STATE, message, is_of_script=True)
        self.browser_options = wanted
        for session in (session for session in self if session.api):
            self._set_up(session)
        for context in self.contexts() if own.viewport else ():
            self._pool.run(context.resize(own.viewport or DEFAULT_VIEWPORT))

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
        self._emulation = None
        with contextlib.ExitStack() as stack:
            stack.callback(self._pool.end_test)
            for session in reversed(self._by_name.values()):
                stack.callback(self._close, session, has_passed=has_passed)

    def _set_up(self, session: UserSession) -> BrowserOptions:
        """Raises LaunchError."""
        given = self.browser_options
        if session.is_for_login:
            # Tests on every device and in every language share what it leaves.
            given = self._options.config.browser_options.overlaid(given.of_connections())
        session.access, session.locale = access_of(given, self._options, self.first_url), given.locale or ""
        return given

    def _free_user(self, session: UserSession) -> int:
        taken = {one.browser.launch.user for one in self if one is not session and one.browser and one.context}
        return min(set(range(len(taken) + 1)) - taken)

    def _emulation_of_test(self) -> Emulation:
        self._emulation = self._emulation or emulation_of(self.browser_options, needs_clock=self.needs_clock)
        return self._emulation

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
