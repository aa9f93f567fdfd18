"""Writes down what a person does in the pages and to the browser, as lines of the draft."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from pytest_aite.browser import events
from pytest_aite.browser.agent.client import Agent
from pytest_aite.browser.errors import BrowserError, ProtocolError
from pytest_aite.browser.page import Page
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.locator import Locator
from pytest_aite.language.keys import parse_chord
from pytest_aite.language.printer import string_literal
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.urls import host_of
from pytest_aite.tools.record.draft import Draft, DraftLine
from pytest_aite.tools.record.models import UserAction
from pytest_aite.tools.record.unique_targets import proved

_HISTORY_TRIES = 60
_AT_THE_FOCUS = ("press", "type", "paste")
_PAGES_OWN_SECONDS = 1.0
"""Chrome does not say who went back. So soon after a click, it is taken to be the page."""


class DraftWriter:
    def __init__(self, draft: Draft, reading: Callable[[], CommandContext], folder: Path, base_url: str | None) -> None:
        """`folder` is the draft's."""
        self._draft, self._reading, self._folder, self._base_url = draft, reading, folder, base_url
        self._context = reading().context
        self._current: Page | None = self._context.page
        self._used = [self._context.page]
        self._history_index: dict[Page, int] = {}
        self._by_hand: set[Page] = set()
        self._closed_by_person: set[Page] = set()
        self.seconds = 0.0
        """When what is being written down happened."""

    def _add(self, line: DraftLine) -> None:
        line.seconds = self.seconds
        self._draft.add(line)

    @property
    def current_page(self) -> Page | None:
        return self._current

    def remark(self, text: str) -> None:
        if not (self._draft.last and self._draft.last.before == text):
            self._add(DraftLine("#", text))

    async def note_action(self, page: Page, agent: Agent, action: UserAction) -> None:
        draft, subject = self._draft, (agent.name, action.element)
        if action.verb == "leave":
            (self._closed_by_person.discard if action.is_by_page else self._closed_by_person.add)(page)
        elif action.verb == "doubleClick" and not action.targets:
            self._join_clicks(subject)
        elif action.verb == "keep":
            if draft.last and draft.last.subject == subject:
                draft.last.is_needed = True
        elif action.verb == "commit":
            await self._note_commit(page, agent, action)
        elif action.verb == "#":
            self.remark(action.values[0])
        elif action.verb == "unclick":
            draft.take_back("click", subject)
        elif action.verb == "type" and not action.targets and action.values == [""]:
            draft.take_back("type", subject)
        else:
            if action.replaces_parts:
                draft.take_back_parts((agent.name, action.part_of))
            elif action.verb == "drag":
                for verb in ("click", "check", "uncheck"):
                    draft.take_back(verb, subject)
            if action.is_line_break and draft.last and draft.last.before.endswith("Enter"):
                draft.take_back("press", subject)
            line = await self._line_for(page, agent, action)
            if line:
                # The next action takes the focus away as Tab did.
                if (
                    draft.last
                    and draft.last.before.endswith("Tab")
                    and not draft.last.is_needed
                    and action.verb != "verify"
                ):
                    draft.take_back("press")
                self._go_to(page, action.place)
                self._add(line)

    async def _note_commit(self, page: Page, agent: Agent, action: UserAction) -> None:
        """The field took its text away at this key, so the key is no part of the text."""
        last = self._draft.last
        if last and last.verb == "type" and not last.secret:
            key = string_literal({"Enter": "\n", "Space": " "}.get(action.key, action.key))[1:]
            last.after = last.after.removesuffix(key) + '"' * last.after.endswith(key)
            await self.note_action(page, agent, action.model_copy(update={"verb": "press"}))

    async def _line_for(self, page: Page, agent: Agent, action: UserAction) -> DraftLine | None:
        line = DraftLine(
            action.verb, subject=(agent.name, action.element), place=None if action.verb == "verify" else action.place
        )
        line.part_of = action.part_of and (agent.name, action.part_of)
        line.is_needed, last = action.is_needed, self._draft.last
        if last and last.subject == line.subject and last.verb in ("type", "select") and action.verb == last.verb:
            line.target = last.target
        elif action.targets:
            self._context.visit(page)
            line.target, line.doubt = await proved(self._reading(), agent, action)
        elif action.verb == "upload" and (click := self._draft.take_back("click")):
            line.target, line.place = click.target, click.place
        elif action.verb not in _AT_THE_FOCUS:
            self.remark(f"A {action.verb} is not recorded, since no target leads to its element.")
            return None
        line.doubt = line.doubt or action.doubt
        values = await self._paths(agent, action) if action.verb == "upload" else action.values
        line.after = " ".join(map(string_literal, values))
        if action.verb == "press":
            chord = "+".join([*action.held, action.key])
            try:
                parse_chord(chord)
            except ValueError:
                return None
            line.before = chord if chord.replace("+", "").isalnum() else string_literal(chord)
        elif action.verb == "verify":
            line.after = f"{action.condition}:{line.after}" if values else action.condition
        elif action.verb == "select" and not values:
            self.remark(f"Choosing nothing in {line.target} is not recorded.")
            return None
        else:
            line.after = " ".join(filter(None, [line.after, *_options_of(action)]))
        line.typed = "".join(values) if action.verb in ("type", "paste") else ""
        line.secret = (action.secret, action.values[0]) if action.secret else None
        return line

    def _join_clicks(self, subject: object) -> None:
        lines = self._draft.lines
        is_twice = len(lines) > 1 and (lines[-2].verb, lines[-2].subject) == ("click", subject)
        if is_twice and not lines[-1].begins_step and self._draft.take_back("click", subject):
            lines[-1].verb = "doubleClick"

    async def _paths(self, agent: Agent, action: UserAction) -> list[str]:
        paths = list(action.values)
        with contextlib.suppress(BrowserError):
            for at in range(len(paths)):
                if found := await agent.driver.path_of_file(f"aiteRecorder.chosenFiles[{action.batch}][{at}]"):
                    paths[at] = relative_path(found, self._folder)
        return paths

    def _go_to(self, page: Page, place: str | None = None) -> None:
        if page is self._current:
            return
        path = urlsplit(page.url).path
        way = (
            "new"
            if page not in self._used
            else "main"
            if page is self._context.pages[0]
            else f"url~:{string_literal(path)}"
        )
        # A script has one tab for those that were opened by hand and for the one that they were opened from.
        self._add(
            self._goto(page.url) if {page, self._current} & self._by_hand else DraftLine("switchTab", way, place=place)
        )
        self._used = [*(other for other in self._used if other is not page), page]
        self._current = page

    def note_closing(self, page: Page) -> None:
        if page is self._current and self._context.open_pages and page not in self._by_hand:
            if page in self._closed_by_person:
                self._add(DraftLine("closeTab"))
            self._current = next((other for other in reversed(self._used) if not other.is_closed), None)

    def note_answer(self, kind: str, event: events.DialogClosed) -> None:
        reply = f"reply:{string_literal(event.reply)}" if kind == "prompt" and event.is_accepted else ""
        self._add(DraftLine("dialog", "accept" if event.is_accepted else "dismiss", after=reply))

    async def note_arrival(self, page: Page, url: str, start: events.NavigationStarted | None) -> None:
        """`start` is the event with which the navigation began, unless the page asked for it."""
        self._closed_by_person.discard(page)
        before, now = self._history_index.get(page), await _history_index(page)
        if now is not None:
            self._history_index[page] = now
        kind = start.cause if start else ""
        is_pages_own = bool(self._draft.lines) and self.seconds - self._draft.lines[-1].seconds < _PAGES_OWN_SECONDS
        if kind == "reload":
            self._travel(page, DraftLine("reload"))
        elif kind == "history" and before is not None and now is not None:
            is_after_input = is_pages_own and self._draft.lines[-1].verb in ("click", "press", "dialog")
            for _ in range(0 if is_after_input else abs(now - before)):
                self._travel(page, DraftLine("back" if now < before else "forward"))
        elif start and host_of(start.url):
            is_by_link = page.is_pop_up or (is_pages_own and "with:" in self._draft.lines[-1].after)
            if before is not None or not is_by_link:
                self._travel(page, self._goto(start.url))
        if (host := host_of(url)) and self._context.hosts.refuses(url):
            self.remark(f'Nothing is recorded on {host}: add it to "allow" in the config, or sign in with a profile.')

    def _goto(self, url: str) -> DraftLine:
        self._draft.note_url(url)
        return DraftLine("goto", string_literal(relative_to(self._base_url, url)))

    def _travel(self, page: Page, line: DraftLine) -> None:
        if page not in self._used and not page.is_pop_up and line.verb == "goto":
            self.remark("This was in a tab that was opened by hand, which a script cannot do.")
            self._used.append(page)
            self._by_hand.add(page)
            self._current = page
        self._go_to(page)
        self._add(line)


def _options_of(action: UserAction) -> Iterator[str]:
    if action.goal:
        yield f"to {Locator.of_levels(action.goal)}"
    if action.held:
        yield f"with:{'+'.join(action.held)}"
    yield from (f"{key}:{point[0]},{point[1]}" for key, point in (("at", action.at), ("by", action.by)) if point)
    if action.hold_ms:
        yield f"hold:{action.hold_ms}ms"
    if action.is_unverified:
        yield "unverified"


async def _history_index(page: Page) -> int | None:
    for _ in range(_HISTORY_TRIES):
        try:
            return (await page.driver.history()).index
        except ProtocolError:
            # Chrome refuses while a page comes back from its cache.
            await asyncio.sleep(0.05)
        except BrowserError:
            break
    return None


def relative_to(base_url: str | None, url: str) -> str:
    parts = urlsplit(url)
    if not base_url or urlsplit(base_url)[:2] != parts[:2]:
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return parts._replace(scheme="", netloc="", path=parts.path or "/").geturl()
