"""What can be asked of the page agent, with the types of its answers."""

from __future__ import annotations

from asyncio import Future
from collections.abc import Mapping, Sequence

from pytest_aite.browser.agent.link import AgentLink
from pytest_aite.browser.agent_types import (
    Alignment,
    AxeAnswer,
    Box,
    CheckedState,
    Choice,
    Choices,
    DropState,
    Facts,
    FieldChange,
    FieldState,
    FocusState,
    Headings,
    HitPoints,
    InvalidFields,
    Json,
    Levels,
    ListPlace,
    ListView,
    Obstacle,
    PageView,
    RecordingLevel,
    Rules,
    Screen,
    Search,
    SearchAnswer,
    SeenElement,
    SelectionState,
    ShownOutcome,
    SliderState,
    VirtualList,
    Watching,
)


class Agent(AgentLink):
    """Each method sends at once, and is documented where extension/agent/start.js leads. Its future may fail with
    AgentGone, BadSelector or AgentError. An element is given by the agent's number for it.
    """

    _secrets: frozenset[str] = frozenset()

    def keep_whole(self, secrets: frozenset[str]) -> None:
        """From now on the agent reads all of such a text or none of it."""
        if secrets != self._secrets:
            self._secrets = secrets
            self._ask("keepWhole", {"secrets": sorted(secrets)})

    async def sweep_closed_roots(self) -> bool:
        """Whether it has learnt of closed shadow roots that it could not see by itself."""
        await self.driver.reveal_closed_roots(self._ask("beginSweep"))
        return bool(await self._ask("endSweep"))

    def fingerprint_candidates(self, search: Search, hints: Json) -> Future[list[SeenElement]]:
        return self._ask("fingerprintCandidates", {"search": search, **hints})

    # Finding elements

    def query(
        self, search: Search, watching: Watching | None, recording: RecordingLevel | None = None
    ) -> Future[SearchAnswer]:
        return self._ask("query", {"search": search, "watching": watching, "recording": recording})

    def query_each(self, searches: list[Search], ms: int) -> Future[list[SearchAnswer]]:
        return self._ask("queryEach", {"searches": searches, "ms": ms})

    def outline(self, search: Search) -> Future[list[Facts]]:
        return self._ask("outline", search)

    def page_view(self, testid: str, own_words: list[str], kept: list[str], most: int, ms: int) -> Future[PageView]:
        return self._ask("pageView", {"testid": testid, "words": own_words, "kept": kept, "most": most, "ms": ms})

    def describe(self, element: int, rules: Rules) -> Future[Facts | None]:
        return self._ask("describe", {"id": element, "rules": rules})

    def selectors_for(self, element: int) -> Future[list[str]]:
        return self._ask("selectorsFor", element)

    def targets_for(self, ids: list[int], testid: str, own_words: list[str]) -> Future[list[Levels | None]]:
        return self._ask("targetsFor", {"ids": ids, "testid": testid, "words": own_words})

    def fingerprint_one(self, element: int, rules: Rules, *, is_for_input: bool) -> Future[SeenElement | None]:
        return self._ask("fingerprintOne", {"id": element, "rules": rules, "isForInput": is_for_input})

    def exists(self, element: int) -> Future[bool]:
        return self._ask("exists", element)

    def is_still_chosen(self, choice: Choice) -> Future[bool]:
        return self._ask("isStillChosen", choice)

    def load_lazy_frame(self, element: int) -> Future[None]:
        return self._ask("loadLazyFrame", element)

    def stop_watching(self) -> Future[None]:
        return self._ask("stopWatching")

    # Explaining a failure

    def has_reacted(self, ms: float) -> Future[bool]:
        return self._ask("hasReacted", ms)

    def read_invalid_fields(self) -> Future[InvalidFields]:
        return self._ask("readInvalidFields")

    def read_headings(self) -> Future[Headings]:
        return self._ask("readHeadings")

    def obstacle_to(self, element: int, testid: str) -> Future[Obstacle | None]:
        return self._ask("obstacleTo", {"id": element, "testid": testid})

    # Waiting

    def next_frame(self) -> Future[None]:
        return self._ask("nextFrame")

    def next_turn(self) -> Future[None]:
        return self._ask("nextTurn")

    def due_timers(self) -> Future[None]:
        return self._ask("dueTimers")

    def await_idle(self, *, is_after_load: bool) -> Future[None]:
        return self._ask("awaitIdle", is_after_load)

    def is_banner_apart(self, button: int, search: Search) -> Future[bool]:
        return self._ask("isBannerApart", {"id": button, "search": search})

    def user_agent(self) -> Future[str]:
        return self._ask("userAgent")

    def await_arrivals(self, search: Search) -> Future[bool]:
        return self._ask("awaitArrivals", search)

    def still_for(self) -> Future[float]:
        return self._ask("stillFor")

    # Places and scrolling

    def hit_points(self, choice: Choice, wanted: int) -> Future[HitPoints | None]:
        return self._ask("hitPoints", {"choice": choice, "wanted": wanted})

    def hit_points_through_frame(self, element: int, aim: HitPoints) -> Future[HitPoints | None]:
        return self._ask("hitPointsThroughFrame", {"id": element, "aim": aim})

    def box_of(self, element: int) -> Future[Box | None]:
        return self._ask("boxOf", element)

    def box_in_view(self, element: int) -> Future[Box | None]:
        return self._ask("boxInView", element)

    def cover_box(self, element: int, point: list[float]) -> Future[Box | None]:
        return self._ask("coverBox", {"id": element, "point": point})

    def box_through_frame(self, element: int, box: Box) -> Future[Box | None]:
        return self._ask("boxThroughFrame", {"id": element, "box": box})

    def scroll(self, element: int, alignment: Alignment, at: tuple[float, float] | None = None) -> Future[Box | None]:
        return self._ask("scroll", {"id": element, "alignment": alignment, "at": at})

    def pan_to(self, element: int) -> Future[None]:
        return self._ask("panTo", element)

    def scroll_to_end(self, scopes: Search) -> Future[bool]:
        return self._ask("scrollToEnd", scopes)

    def scroll_to_frame(self, element: int, box: Box, alignment: Alignment) -> Future[Box | None]:
        return self._ask("scrollToFrame", {"id": element, "box": box, "alignment": alignment})

    def scroll_towards_hidden(self, search: Search) -> Future[None]:
        return self._ask("scrollTowardsHidden", search)

    def try_wheel(self) -> Future[None]:
        return self._ask("tryWheel")

    def virtual_lists(self, search: Search, role: str | None) -> Future[list[VirtualList]]:
        return self._ask("virtualLists", {"search": search, "role": role})

    def scroll_list_to(self, element: int, axis: int, offset: float) -> Future[None]:
        return self._ask("scrollListTo", {"id": element, "axis": axis, "offset": offset})

    def read_list(self, element: int, axis: int, *, awaits_change: bool) -> Future[ListView | None]:
        return self._ask("readList", {"id": element, "axis": axis, "awaitsChange": awaits_change})

    def places_in_list(self, element: int, axis: int, search: Search) -> Future[list[ListPlace]]:
        return self._ask("placesInList", {"id": element, "axis": axis, "search": search})

    def note_whole_list(self, element: int, axis: int) -> Future[None]:
        return self._ask("noteWholeList", {"id": element, "axis": axis})

    # Input

    def await_stable_and_arm(
        self,
        choice: Choice,
        place: str,
        point: list[float],
        *,
        is_loading: bool,
        needs_enabled: bool,
        clicks: int,
        token: int,
    ) -> Future[str]:
        return self._ask(
            "awaitStableAndArm",
            {
                "choice": choice,
                "place": place,
                "point": point,
                "isLoading": is_loading,
                "needsEnabled": needs_enabled,
                "clicks": clicks,
                "token": token,
            },
        )

    def await_tap_end(self) -> Future[None]:
        return self._ask("awaitTapEnd")

    def disarm(self) -> Future[None]:
        return self._ask("disarm")

    def let_all_input_through(self, is_open: bool) -> Future[None]:
        return self._ask("letAllInputThrough", is_open)

    def leave(self) -> Future[None]:
        return self._ask("leave")

    def is_dragging(self) -> Future[bool]:
        return self._ask("isDragging")

    def text_of_activation(self, element: int, *, is_key: bool) -> Future[str]:
        return self._ask("textOfActivation", {"id": element, "isKey": is_key})

    def read_focus(self) -> Future[Facts]:
        return self._ask("readFocus")

    def focus_for_keys(
        self, choice: Choice, token: int, count: int, purpose: str, *, is_secret: bool
    ) -> Future[FocusState]:
        return self._ask(
            "focusForKeys",
            {"choice": choice, "token": token, "count": count, "purpose": purpose, "isSecret": is_secret},
        )

    def await_keys_at_focus(
        self, token: int, count: int, *, is_text: bool, is_secret: bool, has_begun: bool
    ) -> Future[None]:
        return self._ask(
            "awaitKeysAtFocus",
            {"token": token, "count": count, "isText": is_text, "isSecret": is_secret, "hasBegun": has_begun},
        )

    def await_next_box(self) -> Future[None]:
        return self._ask("awaitNextBox")

    # Fields

    def read_checked(self, element: int) -> Future[CheckedState | None]:
        return self._ask("readChecked", element)

    def read_field(self, choice: Choice) -> Future[FieldState | None]:
        return self._ask("readField", choice)

    def copied_from(self, element: int) -> Future[str | None]:
        return self._ask("copiedFrom", element)

    def paste_lines(self, choice: Choice, text: str, *, is_secret: bool, token: int) -> Future[FieldChange]:
        return self._ask("pasteLines", {"choice": choice, "text": text, "isSecret": is_secret, "token": token})

    def set_picked(self, choice: Choice, text: str, *, is_secret: bool, token: int) -> Future[FieldChange]:
        return self._ask("setPicked", {"choice": choice, "text": text, "isSecret": is_secret, "token": token})

    def select_native(self, choice: Choice, labels: list[str], token: int) -> Future[FieldChange]:
        return self._ask("selectNative", {"choice": choice, "labels": labels, "token": token})

    def leave_covering_field(self, element: int, point: list[float]) -> Future[bool]:
        return self._ask("leaveCoveringField", {"id": element, "point": point})

    def open_native(self, choice: Choice) -> Future[None]:
        return self._ask("openNative", choice)

    def read_slider(self, choice: Choice) -> Future[SliderState | None]:
        return self._ask("readSlider", choice)

    def write_clipboard(self, text: str) -> Future[bool]:
        return self._ask("writeClipboard", text)

    def watch_paste(self) -> Future[None]:
        return self._ask("watchPaste")

    def was_paste_ignored(self) -> Future[bool]:
        return self._ask("wasPasteIgnored")

    def await_paste(self) -> Future[None]:
        return self._ask("awaitPaste")

    def read_paste(self) -> Future[str | None]:
        return self._ask("readPaste")

    def read_drop(self) -> Future[DropState]:
        return self._ask("readDrop")

    def read_selection(self, choice: Choice) -> Future[SelectionState | None]:
        return self._ask("readSelection", choice)

    def read_choices(self, choice: Choice, labels: list[str], *, is_first: bool) -> Future[Choices | None]:
        return self._ask("readChoices", {"choice": choice, "labels": labels, "isFirst": is_first})

    def scroll_list(self, element: int, *, to_start: bool) -> Future[bool]:
        return self._ask("scrollList", {"id": element, "toStart": to_start})

    # Screenshots

    def mask(self, secrets: list[str]) -> Future[list[int]]:
        return self._ask("mask", {"secrets": secrets})

    def mask_whole(self, iframes: list[int]) -> Future[None]:
        return self._ask("maskWhole", iframes)

    def unmask(self) -> Future[None]:
        return self._ask("unmask")

    def read_screen(self) -> Future[Screen]:
        return self._ask("readScreen")

    def freeze(self, *, is_beyond_viewport: bool) -> Future[str | None]:
        return self._ask("freeze", is_beyond_viewport)

    def unfreeze(self) -> Future[None]:
        return self._ask("unfreeze")

    def shown_box_of(self, element: int) -> Future[Box | None]:
        return self._ask("shownBoxOf", element)

    def boxes_of_mask(self, element: int) -> Future[list[Box]]:
        return self._ask("boxesOfMask", element)

    def abandon(self) -> Future[None]:
        return self._ask("abandon")

    def clear_tab_storage(self) -> Future[None]:
        return self._ask("clearTabStorage")

    def keep_renderer(self) -> Future[None]:
        return self._ask("keepRenderer")

    # Signed-in state

    def copy_storage(self) -> Future[dict[str, str]]:
        return self._ask("copyStorage")

    def restore_storage(self, copy: str) -> Future[None]:
        return self._ask("restoreStorage", copy)

    def stored_item(self, key: str) -> Future[str | None]:
        return self._ask("storedItem", key)

    def store_item(self, key: str, value: str) -> Future[None]:
        return self._ask("storeItem", {"key": key, "value": value})

    def has_lost_storage(self, copy: str) -> Future[bool]:
        return self._ask("hasLostStorage", copy)

    # Audits and the explorer

    def page_snapshot(self) -> Future[Json]:
        return self._ask("pageSnapshot")

    def inspect(self) -> Future[Json]:
        return self._ask("inspect")

    def read_control(self, element: int) -> Future[Json | None]:
        return self._ask("readControl", element)

    def run_axe(self, only: str | None, off: list[str]) -> Future[AxeAnswer]:
        return self._ask("runAxe", {"only": only, "off": off})

    def read_storage(self) -> Future[list[dict[str, str | None]]]:
        return self._ask("readStorage")

    def reset_storage(self, stores: Sequence[Mapping[str, str | None]]) -> Future[None]:
        return self._ask("resetStorage", stores)

    # Only in a browser that records

    def show_state(self, state: Json) -> Future[None]:
        return self._ask("showState", state)

    def hide_toolbar(self, is_hidden: bool) -> Future[None]:
        return self._ask("hideToolbar", is_hidden)

    def outcome_since(self, shown: list[str]) -> Future[ShownOutcome]:
        return self._ask("outcomeSince", shown)

    def targets_of(self, element: int) -> Future[list[Levels]]:
        return self._ask("targetsOf", element)

    # Only in a browser that films

    def show_scene(self, scene: Json) -> Future[None]:
        return self._ask("showScene", scene)

    def move_cursor(self, point: list[float], ms: float) -> Future[None]:
        return self._ask("moveCursor", {"point": point, "ms": ms})

    def pulse_cursor(self, ms: float) -> Future[None]:
        return self._ask("pulseCursor", ms)
