"""Paces a test for its viewers, and tells the cameras when to roll."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.input import Point
from pytest_aite.browser.pool import Pool
from pytest_aite.config.demo import Demo
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.observer import Numbers, Observer
from pytest_aite.engine.context.session import UserSession
from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.plan import Line, PlannedStep
from pytest_aite.language.sessions import is_session_check
from pytest_aite.language.together import lanes_of
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.results import CommandResult, Status, StepResult
from pytest_aite.support.secrets import Secrets
from pytest_aite.tools.demo.frame_writer import FrameWriter
from pytest_aite.tools.demo.screencast import Screencast

_QUIET_SECONDS = 0.15
_MAX_SETTLING_SECONDS = 3.0
_DRAG_STEP_SECONDS = 0.06
_MAX_CAPTION = 400
_MAX_PACED_KEYS = 400
"""A longer text is no demonstration of typing."""


@dataclass
class Footage:
    """Times are `time.monotonic()`."""

    frame_writers: dict[str | None, FrameWriter] = field(default_factory=dict)
    """By profile, in the order of their first use."""
    began: float | None = None
    ended: float | None = None
    steps: list[tuple[float, StepResult]] = field(default_factory=list)


@dataclass
class _Pacing:
    """Of one command. Only its first attempt is shown at length, or it could go on for ever."""

    has_travelled: bool = False
    has_dwelt: bool = False
    keys: int = 0
    key_due: float = 0.0


class Pacer(Observer):
    def __init__(
        self, style: Demo, pool: Pool, secrets: Secrets, folder: Path, edit: Callable[[Footage], None]
    ) -> None:
        self._style, self._pool, self._secrets, self._folder, self._edit = style, pool, secrets, folder, edit
        self._footage = Footage()
        self._screencasts: dict[str | None, Screencast] = {}
        self._sessions: dict[str | None, UserSession] = {}
        self._settling: dict[str | None, asyncio.Task[None]] = {}
        self._commands: WeakKeyDictionary[CommandContext, _Pacing] = WeakKeyDictionary()
        self._awaits_film = self._is_cut = self._is_finished = self._is_together = False
        self._signing_in: set[str | None] = set()
        self._on_stage: list[str | None] = []
        """Those whose tiles show the caption."""
        self._caption = ""
        self._shown_from = self._held_until = 0.0
        """When the latest caption or tab is first seen, and until when no action may begin."""

    def before_run(self, lines: Sequence[Line]) -> None:
        self._awaits_film |= self._footage.began is None and any(one.statement.keyword == "film" for one in lines)

    def before_step(self, step: PlannedStep, result: StepResult, sessions: Sequence[UserSession]) -> None:
        if step.is_cleanup:
            self.after_script()
        if self._is_cut or step.is_sign_in:
            return
        self._let_caption_be_read()
        self._footage.steps.append((max(time.monotonic(), self._held_until), result))
        self._on_stage = [session.name for session in sessions] or self._on_stage
        for session in sessions:
            self._set_up_screencast(session)
        first = next((one.statement.keyword for one in step.lines if one.statement.keyword != "film"), None)
        if first != "caption":
            self.on_caption("" if step.continues or step.head.keyword == "start" else step.name)

    def on_caption(self, text: str) -> None:
        """It follows the hold that is under way, and holds up no command."""
        text, on_stage = self._secrets.redact(text).strip(), list(self._on_stage)
        text = text if len(text) <= _MAX_CAPTION else f"{text[:_MAX_CAPTION]}…"
        self._let_caption_be_read()
        self._caption, self._shown_from = text, (at := max(time.monotonic(), self._held_until))

        def show() -> None:
            for name, screencast in list(self._screencasts.items()):
                screencast.show(caption=text if name in on_stage else "")

        async def plan() -> None:
            asyncio.get_running_loop().call_later(at - time.monotonic(), show)

        self._pool.run(plan())

    def _let_caption_be_read(self) -> None:
        if self._caption and not self._awaits_film:
            self._pool.run(self._prepare(at_once=True))
            self._hold_from(self._footage.began or 0)

    def _hold_from(self, moment: float) -> None:
        if self._footage.began is not None or self._settling:
            self._held_until = max(self._held_until, max(moment, self._shown_from) + self._style.hold_ms / 1000)

    def before_line(self, step: PlannedStep, line: Line, session: UserSession) -> None:
        keyword = line.statement.keyword
        if self._is_cut:
            return
        if not line.is_staging:
            self._set_up_screencast(session)
        self._awaits_film &= keyword != "film"
        (self._signing_in.add if step.is_sign_in else self._signing_in.discard)(session.name)
        changes_tab = has_trait(keyword, Trait.SWITCHES_TAB)
        is_acted_on = _is_action(line) or (keyword == "together" and _opens_with_actions(step, line))
        is_to_hold = self._held_until > time.monotonic()
        self._pool.run(self._prepare(at_once=keyword == "film" or changes_tab or (is_acted_on and is_to_hold)))
        # A hold is served before the next action, and never before a check, to which it would give more time.
        if is_acted_on and not self._is_together and not step.is_sign_in:
            self._serve_hold()
        elif changes_tab:
            self._screencasts[session.name].stays_until = self._shown_from = max(self._shown_from, self._held_until)
        self._is_together = keyword == "together" or (self._is_together and keyword != "end")

    def after_line(
        self, step: PlannedStep, line: Line, session: UserSession, result: CommandResult, numbers: Numbers
    ) -> None:
        if self._is_cut or step.is_sign_in or line.is_staging:
            return
        self._signing_in.discard(session.name)
        self._pool.run(self._prepare(at_once=False))
        is_shown = VERBS[line.statement.keyword].asserts and not is_session_check(line.statement)
        if (is_shown or result.status is Status.FAILED) and not self._awaits_film:
            self._hold_from(time.monotonic())

    def after_script(self) -> None:
        """Nothing later is filmed."""
        if self._is_cut:
            return
        self._is_cut = True
        try:
            self._pool.run(self._prepare(at_once=True))
            if self._footage.began is not None:
                self._hold_from(max(self._footage.began, self._last_action()))
                self._serve_hold()
        finally:
            self._footage.ended = time.monotonic()
            self._pool.run(self._stop())

    def after_test(self) -> None:
        if self._is_finished:
            return
        self._is_finished = True
        for frame_writer in self._footage.frame_writers.values():
            frame_writer.close()
        self._edit(self._footage)

    def _last_action(self) -> float:
        return max((session.last_action_at for session in self._sessions.values()), default=0)

    def _serve_hold(self) -> None:
        time.sleep(max(0.0, self._held_until - time.monotonic()))

    def _set_up_screencast(self, session: UserSession) -> None:
        if session.name not in self._screencasts:
            frame_writer = self._footage.frame_writers[session.name] = FrameWriter(
                self._folder, f"frames/{len(self._screencasts) + 1}"
            )
            self._screencasts[session.name] = Screencast(frame_writer)
        self._sessions[session.name] = session

    async def _prepare(self, *, at_once: bool) -> None:
        """Each camera rolls once its user is signed in, on a page that has settled."""
        for name, session in list(self._sessions.items()):
            screencast, secrets = self._screencasts[name], self._secrets.needles()
            if not session.context or (self._style.show and name is not None and name not in self._style.show):
                continue
            screencast.watch(session.context)
            if secrets != screencast.scene["secrets"]:
                screencast.show(secrets=secrets)
            if name in self._signing_in or session.awaits_check:
                self._stop_one(name)
            elif not self._awaits_film and not screencast.is_rolling and _has_page(session):
                if at_once:
                    await self._roll(screencast)
                elif name not in self._settling:
                    self._settling[name] = asyncio.create_task(self._roll_when_settled(screencast, session))
            if at_once and screencast.is_rolling and not screencast.frame_writer.stills:
                await screencast.await_frame()

    async def _roll_when_settled(self, screencast: Screencast, session: UserSession) -> None:
        assert session.context
        inflight, began = session.context.test.inflight, time.monotonic()
        while (now := time.monotonic()) < began + _MAX_SETTLING_SECONDS:
            if not inflight.open and now > max(began, inflight.quiet_since) + _QUIET_SECONDS:
                break
            await asyncio.sleep(_QUIET_SECONDS / 3)
        await self._roll(screencast)

    async def _roll(self, screencast: Screencast) -> None:
        self._footage.began = self._footage.began or time.monotonic()
        await screencast.roll()

    def _stop_one(self, name: str | None) -> None:
        if settling := self._settling.pop(name, None):
            settling.cancel()
        self._screencasts[name].stop()

    async def _stop(self) -> None:
        for name in self._screencasts:
            self._stop_one(name)

    async def _filming(self, ctx: CommandContext) -> tuple[Screencast, _Pacing] | None:
        screencast = self._screencasts.get(ctx.session.name)
        # A page on which the target has been found has settled enough.
        if screencast and not screencast.frame_writer.stills and ctx.session.name in self._settling:
            began = time.monotonic()
            await self._roll(screencast)
            await screencast.await_frame()
            ctx.deadline += time.monotonic() - began
        return (screencast, self._commands.setdefault(ctx, _Pacing())) if screencast and screencast.is_rolling else None

    async def before_move(self, ctx: CommandContext, point: Point) -> bool:
        if not (filming := await self._filming(ctx)):
            return False
        screencast, progress = filming
        is_there = screencast.scene["cursor"] == list(point)
        milliseconds = 0 if progress.has_travelled or is_there else self._style.travel_ms
        progress.has_travelled = True
        await _move(ctx, screencast, point, milliseconds / 1000)
        return milliseconds > 0

    async def after_move(self, ctx: CommandContext, *, will_click: bool) -> None:
        if (filming := await self._filming(ctx)) and not filming[1].has_dwelt:
            filming[1].has_dwelt = True
            await _pause(ctx, self._style.settle_ms / 1000)
            if will_click:
                filming[0].ask(lambda agent: agent.pulse_cursor(self._style.pulse_ms))
                await _pause(ctx, self._style.pulse_ms / 1000)

    async def on_drag(self, ctx: CommandContext, point: Point) -> None:
        if filming := await self._filming(ctx):
            await _move(ctx, filming[0], point, _DRAG_STEP_SECONDS)

    async def before_key(self, ctx: CommandContext, *, is_secret: bool) -> bool:
        if is_secret:
            # A page may echo what is typed, and a part of a secret cannot be recognised.
            for screencast in list(self._screencasts.values()):
                screencast.look_away()
        elif (filming := await self._filming(ctx)) and (progress := filming[1]).keys < _MAX_PACED_KEYS:
            await _pause(ctx, progress.key_due - time.monotonic())
            progress.keys, progress.key_due = progress.keys + 1, time.monotonic() + self._style.key_ms / 1000
        return True


def _is_action(line: Line) -> bool:
    """A tab that has been closed cannot be filmed, so its hold comes first."""
    keyword = line.statement.keyword
    return keyword == "closeTab" or VERBS[keyword].family in (Family.INPUT, Family.NAVIGATION)


def _opens_with_actions(step: PlannedStep, opening: Line) -> bool:
    lanes = lanes_of(step.lines, next(at for at, line in enumerate(step.lines) if line is opening), None)
    played = ([step.lines[at] for at in places] for places in lanes.values())
    firsts = (
        next((one for one in lane if not one.is_staging and one.statement.keyword != "run"), None) for lane in played
    )
    return all(map(_is_action, filter(None, firsts)))


def _has_page(session: UserSession) -> bool:
    with contextlib.suppress(BrowserError):
        return session.context is not None and session.context.page.url != "about:blank"
    return False


async def _move(ctx: CommandContext, screencast: Screencast, point: Point, seconds: float) -> None:
    screencast.scene["cursor"] = list(point)
    screencast.ask(lambda agent: agent.move_cursor(list(point), seconds * 1000))
    await _pause(ctx, seconds)


async def _pause(ctx: CommandContext, seconds: float) -> None:
    if seconds > 0:
        began = time.monotonic()
        await asyncio.sleep(seconds)
        ctx.deadline += time.monotonic() - began
