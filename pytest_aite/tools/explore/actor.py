"""The explorer's hands and eyes. It acts only by commands that a script could hold."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TypeVar

from pytest_aite.audit.safety import destructive_actions_of_text
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.context import Context
from pytest_aite.browser.errors import BrowserError
from pytest_aite.config.defaults import MIN_LOAD_SECONDS
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, failure_for
from pytest_aite.engine.context.locator import Locator
from pytest_aite.engine.context.observer import observer_of
from pytest_aite.engine.context.outcome import Highlight
from pytest_aite.engine.locators.capture import take_screenshot
from pytest_aite.engine.observers.audit.action_log import ActionLog
from pytest_aite.engine.observers.audit.auditor import Auditor
from pytest_aite.engine.observers.audit.idle import Reading, ask_at_length
from pytest_aite.engine.observers.drawing import with_highlights
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import UNIQUE, run_command
from pytest_aite.language.errors import ScriptError
from pytest_aite.language.printer import string_literal
from pytest_aite.results import Reason
from pytest_aite.tools.explore.kept_storage import KeptStorage
from pytest_aite.tools.explore.request_filter import RequestFilter, Stopped
from pytest_aite.tools.explore.scope import ExploreScope

T = TypeVar("T")
STEP_SECONDS = 1.0
_LOADING_VERBS = ("goto", "reload", "back", "forward", "wait")
_MAX_DIALOGS = 5
_OFF_THE_PAGE = (-10, -10)


class ActionFailed(Exception):
    """A command or a look that failed."""

    def __init__(self, command: str, failure: Failure) -> None:
        super().__init__(f"{failure.reason}: {failure.message}")
        self.command, self.failure = command, failure


def goto(url: str) -> str:
    return f"goto {string_literal(url)}"


@contextlib.contextmanager
def closing_pages(runner: TestRunner) -> Iterator[None]:
    """They are closed while the gate still judges what they send."""
    commands = runner.commands
    try:
        yield
    finally:
        for context in commands.sessions.contexts():
            commands.options.worker.pool.run(context.driver.stop_sending())
        commands.sessions.close()


class Actor:
    def __init__(self, runner: TestRunner, scope: ExploreScope, request_filter: RequestFilter) -> None:
        """Raises LaunchError."""
        self.runner, self.scope, self.request_filter = runner, scope, request_filter
        self.commands = commands = runner.commands
        self.history: list[str] = []
        """The commands since the browser was last clean."""
        self.kept_storage = KeptStorage()
        self._pool, self.secrets = commands.options.worker.pool, commands.options.worker.secrets
        commands.session = commands.sessions.of(commands.default_profile)
        commands.sessions.open(commands.session)
        request_filter.hosts = self.context.hosts
        self.run(self._install_filter)

    @property
    def context(self) -> Context:
        assert self.commands.session.context
        return self.commands.session.context

    @property
    def action_log(self) -> ActionLog:
        return observer_of(self.commands.observers, Auditor).logs[self.commands.session]

    def run(self, work: Callable[[CommandContext], Awaitable[T]]) -> T:
        """Raises ActionFailed."""

        async def on_loop() -> T:
            return await work(self.commands.blank_context())

        try:
            return self._pool.run(on_loop())
        except (Failure, BrowserError) as error:
            failure = error if isinstance(error, Failure) else failure_for(error)
            raise ActionFailed(self.history[-1] if self.history else "", failure) from None

    async def _install_filter(self, ctx: CommandContext) -> None:
        if not self.scope.submits:
            ctx.context.driver.mute_sockets(self.request_filter.note_message)
        await ctx.context.driver.route_all(self.request_filter.route)
        await self._watch_context(ctx)

    async def _watch_context(self, ctx: CommandContext) -> None:
        ctx.context.test.may_navigate = self.request_filter.lets_navigate
        ctx.context.test.page_listeners.append(self.request_filter.observe)
        await ctx.context.update_interception()

    @contextlib.contextmanager
    def signed_out(self) -> Iterator[None]:
        """Meanwhile it acts in an empty context, where it may sign in. Raises ActionFailed or LaunchError."""
        commands, own = self.commands, self.commands.session
        with commands.sessions.apart(own) as commands.session:
            self.request_filter.is_signing_in = True
            try:
                commands.sessions.open(commands.session)
                self.run(self._watch_context)
                yield
            finally:
                self.run(lambda ctx: ctx.context.driver.stop_sending())
                self.request_filter.is_signing_in, commands.session = False, own

    def do(self, command: str, seconds: float = STEP_SECONDS) -> None:
        """Raises ActionFailed."""
        time.sleep(self.request_filter.delay())
        self.request_filter.has_acted = self.request_filter.has_acted or not command.startswith("goto")
        self._perform(command, seconds)
        self._answer_dialogs()

    def _perform(self, command: str, seconds: float = STEP_SECONDS) -> None:
        commands = self.commands
        self.history.append(command)
        commands.test.timeout = 2 * MIN_LOAD_SECONDS if command.startswith(_LOADING_VERBS) else seconds
        try:
            failure = run_command(commands, command).failure
        except (ScriptError, ValueError):
            failure = Failure(Reason.NOT_FOUND, "no script can hold its words")
        if failure:
            raise ActionFailed(command, failure)

    def _answer_dialogs(self) -> None:
        """A question gets a no, unless it is about leaving the page, or about an action that the config allows."""
        for _ in range(_MAX_DIALOGS):
            if not (dialogs := self.context.dialogs):
                return
            dialog = dialogs[0]
            objection = self.scope.objection_to_words(dialog.message)
            if dialog.kind == "confirm" and objection:
                self.request_filter.stopped.append(Stopped("", str(dialog), objection, follows_action=True))
            agrees = dialog.kind == "beforeunload" or (
                not objection and bool(destructive_actions_of_text(dialog.message))
            )
            self._perform(f"dialog {'accept' if agrees else 'dismiss'}")

    def look(self, kind: type[Reading], linger: float = 0) -> Reading:
        """Raises ActionFailed."""
        action_log = self.action_log
        for _ in range(_MAX_DIALOGS):
            try:
                return self.run(lambda ctx: action_log.look(ctx, kind, linger=linger))
            except ActionFailed as failed_action:
                if failed_action.failure.reason is not Reason.DIALOG:
                    raise
                self._answer_dialogs()
        return self.run(lambda ctx: action_log.look(ctx, kind))

    def start_clean(self) -> None:
        """As a new test would find the browser, but still signed in. Raises ActionFailed."""
        with contextlib.suppress(ActionFailed):
            self._answer_dialogs()
        self.run(self._tidy)
        self.commands.begin_step("")
        self.commands.variables.renew_unique()
        self.history = []
        self.request_filter.forget()

    async def _tidy(self, ctx: CommandContext) -> None:
        await ctx.context.keep_one_page()
        await self.kept_storage.forget_the_rest(ctx, self.scope)
        ctx.page.mouse.move(_OFF_THE_PAGE)

    def replay(self, commands: Iterable[str], seconds: float = STEP_SECONDS) -> None:
        """Raises ActionFailed."""
        self.start_clean()
        for command in commands:
            if not command.startswith("dialog"):
                self.do(command, seconds)
                # The page that was left may have asked for leave.
                self.history = self.history[:1] if self.history[1:] == ["dialog accept"] else self.history

    def move_pointer_away(self) -> None:
        """It would hold open the menu that lies where the last page's link was."""

        async def move(ctx: CommandContext) -> None:
            ctx.page.mouse.move(_OFF_THE_PAGE)

        self.run(move)

    def recover_from(self, failed_action: ActionFailed) -> None:
        """A tab that is beyond use gives way to a new one. Raises ActionFailed."""
        if self.is_beyond_use(failed_action.failure):
            self.run(lambda ctx: ctx.context.keep_one_page(is_new=True))

    def is_beyond_use(self, failure: Failure) -> bool:
        return failure.is_page_hung or failure.reason in (Reason.CRASHED, Reason.DIALOG) or not self.context.open_pages

    def ask(self, question: Callable[[Agent], Awaitable[T]]) -> T:
        return self.run(lambda ctx: ask_at_length(ctx, question))

    def targets(self, elements: Iterable[int]) -> dict[int, str]:
        """Those for which there is none are left out. Raises ActionFailed."""
        ids = list(dict.fromkeys(elements))
        testid, unique = self.commands.options.config.testid_attribute, self.commands.variables.unique
        found = self.ask(lambda agent: agent.targets_for(ids, testid, [unique])) if ids else []
        pairs = zip(ids, found, strict=True)
        return {number: self.with_variable(str(Locator.of_levels(levels))) for number, levels in pairs if levels}

    def with_variable(self, command: str) -> str:
        """With `${unique}` for the token that has been typed since the browser was last clean."""
        return command.replace(self.commands.variables.unique, UNIQUE)

    def picture(self, element: int = 0, label: str = "") -> bytes | None:
        try:
            box = self.ask(lambda agent: agent.box_in_view(element)) if element else None
            png = self.run(lambda ctx: take_screenshot(ctx.context, self.secrets))
        except ActionFailed:
            return None
        return with_highlights(png, [Highlight(box, label)]) if box else png
