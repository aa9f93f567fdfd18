"""What goes to the page agent and what comes back. extension/agent has the same shapes as JSDoc typedefs."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]
Facts = dict[str, Any]
"""Of one element: its `id`, and whichever facts a query has asked for."""
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in the viewport's pixels."""
Alignment = Literal["center", "end", "start"]
RecordingLevel = Literal["names", "changes", "whole"]
"""What a search also tells of its page: the names shown, the DOM's changes too, or the whole DOM anew."""
Levels = list[list[Any]]
"""A target as JSON: its levels, each a list of keys with their values."""


class AgentRequest(TypedDict):
    id: int
    agent: str
    method: str
    params: object


class Rules(TypedDict):
    testid: str
    ignoresCase: bool
    takesRestyled: bool
    takesUnreachable: bool
    prefersReachable: bool
    takesHidden: bool
    readsHidden: bool
    ignoresCaptions: bool
    ignoresScrollLock: bool
    isOutOfReach: bool


class Search(TypedDict):
    levels: list[Json]
    rules: Rules
    inside: list[bool]
    picks: dict[int, int | None]
    read: tuple[str, ...]
    readsPage: bool
    limits: Json | None
    needsReady: bool
    limit: int
    attribute: str | None


class Watching(TypedDict):
    token: int
    mode: Literal["change", "stir", "frames"]


class Watch(TypedDict):
    search: Search
    watching: Watching


class AgentOptions(TypedDict):
    interceptsInput: bool
    isAttached: bool
    watch: Watch | None
    scene: Json | None


class FrameHolder(TypedDict):
    """An iframe, as its parent sees it."""

    id: int
    address: str
    visible: bool
    reachable: bool
    cover: str
    is_match: bool
    is_scope: bool
    is_lazy: bool
    inside: list[bool]
    limits: Json | None
    before: list[int]
    kept_before: int


class SearchAnswer(TypedDict):
    state: str
    url: str
    title: str
    text: str
    counts: list[int]
    """For each level, before its `index:`."""
    kept: list[int]
    matches: list[Facts]
    frames: list[FrameHolder]
    needs_sweep: bool
    needs_wheel: bool
    shows_something: bool
    is_by_caption: bool


class PageRecord(TypedDict, total=False):
    """It comes with a search's answer, and holds only what is new."""

    names: str
    """A line for each control and heading: its role, a tab and its name."""
    snapshot: str
    """JSON, which is read only if a trace is written."""
    is_first: bool
    is_lost: bool
    """The snapshot was too large."""
    has_unread_canvas: bool


class FieldMessage(TypedDict):
    field: str
    text: str
    is_empty: bool
    is_hidden: bool


class InvalidFields(TypedDict):
    marked: list[FieldMessage]
    """The page shows them as invalid."""
    unmarked: list[FieldMessage]
    """Only the browser takes them for invalid."""


class Headings(TypedDict):
    page: str
    dialog: str


class Obstacle(TypedDict):
    kind: Literal["option", "closed", "dialog"]
    name: str
    verb: str
    """What removes it, if that is known."""
    targets: list[Levels]


class Choice(TypedDict):
    id: int
    search: Search | None
    """What must still lead to the element."""
    text: str | None
    isForKeys: bool
    at: tuple[float, float] | None
    """The one point of it that will do, from its top left."""


class HitPoints(TypedDict):
    points: list[list[float]]
    """Where a click would reach the element, the best first."""
    origins: list[list[float]]
    """The same points, in the element's own frame."""
    inView: list[float] | None
    cover: str
    place: str
    box: NotRequired[Box]
    pose: NotRequired[str]


class PageView(TypedDict):
    entries: list[Json]
    """See page-view.js."""
    is_cut: bool
    has_covered: bool
    """Controls behind a dialog or a menu are left out."""


class ShownOutcome(TypedDict):
    """What has come or gone since an action."""

    messages: list[Json]
    texts: list[Json]
    """See `TextCheck` in outcomes.js."""
    gone: list[str]


class SeenElement(TypedDict):
    key: int
    facts: Json
    ancestors: list[int]
    is_enabled: bool
    neighbours: NotRequired[list[SeenElement] | None]


class CheckedState(TypedDict):
    state: bool | str | None
    is_there: bool


class VirtualList(TypedDict):
    id: int
    axis: int
    tag: str
    offset: float
    blank: float


class ListPlace(TypedDict):
    id: int
    text: str
    in_list: float
    in_view: float


class ListView(TypedDict):
    offset: float
    size: float
    length: float
    blanks: list[list[float]]
    is_blank: bool
    has_changed: bool


class FocusState(TypedDict):
    state: str
    value: NotRequired[str | None]
    is_free_text: NotRequired[bool]
    has_no_timers: NotRequired[bool]


class FieldState(TypedDict):
    values: list[Any]
    """Its value first, which is None if it has none, and then other readings of it."""
    is_code: bool
    is_shown: bool
    is_typed_last: bool
    max_length: int
    decimal: str


class FieldChange(TypedDict):
    state: str
    type: NotRequired[str]
    label: NotRequired[str]
    offered: NotRequired[list[str]]


class SelectionState(TypedDict):
    shown: list[str]
    """The texts that a drop-down shows, without its placeholder."""
    tags: list[str]
    """The choices that it shows each in a box of its own."""
    chosen: list[str] | None
    """Only a native select tells."""


class ListOption(TypedDict):
    id: int
    label: str
    wanted_as: str | None
    is_chosen: bool
    is_enabled: bool
    tells_choice: bool


class Choices(TypedDict):
    widget: int
    """The control itself, where the script has named a text that is drawn in it."""
    options: list[ListOption]
    lists: list[int]
    filter: int | None
    is_open: bool
    is_expanded: bool
    is_multiple: bool
    stays_open: bool


class SliderState(TypedDict):
    now: float
    least: float
    most: float


class DropState(TypedDict):
    is_accepted: bool
    were_files_read: bool


class AxeAnswer(TypedDict):
    violations: list[Json] | None
    """None if the rule that was named does not exist."""
    known: list[str]


class Screen(TypedDict):
    box: Box
    """The part of the viewport that the screen shows, without scrollbars."""
    scale: float
    """A screenshot's pixels for each of the page's."""
    page: Box
    """The whole page, in the viewport's coordinates."""
