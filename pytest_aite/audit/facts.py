"""What the page agent tells an audit. An `id` is the agent's number for an element, within one document."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict


class _Facts(BaseModel):
    model_config = ConfigDict(frozen=True)


class Mention(_Facts):
    id: int
    text: str


class TextLine(Mention):
    """An element that has text of its own."""

    is_code: bool
    """It is, or holds, code or what a user wrote."""
    is_in_chrome: bool
    """In a header, a footer, a navigation or a side bar."""
    is_in_control: bool


class Heading(Mention):
    level: int
    is_in_chrome: bool
    is_in_dialog: bool


class Control(_Facts):
    id: int
    tag: str
    role: str
    """Empty for an element that only a handler or its cursor makes a control."""
    type: str
    kind: str
    """What sort of field it is, or `other`."""
    name: str
    text: str
    hints: str
    """The words in its attributes and its icon's."""
    path: int
    """The same for the controls at one place in each row of a list."""
    url: str | None
    href: str | None = None
    rel: str
    opens_tab: bool
    is_download: bool
    is_enabled: bool
    is_reachable: bool
    is_focusable: bool
    is_beside_field: bool
    has_hidden_kin: bool
    """Its parent holds a link that is not shown."""
    has_handler: bool
    is_checked: bool | None
    is_expanded: bool | None
    is_current: bool
    controls_a_part: bool
    is_in_widget: bool
    is_in_item: bool
    is_in_header_cell: bool
    is_in_chrome: bool
    group: int
    """Its form, or the dialog or search that acts as one. 0 for none."""
    dialog: int
    is_in_form: bool
    is_submit: bool
    form_action: str
    value: str = ""
    is_required: bool = False
    is_invalid: bool = False
    is_stopped_by_browser: bool = False
    """Chrome will refuse to submit its form, and say why."""
    is_read_only: bool = False
    suggests: bool = False
    options: list[str] = []
    """Those of a select that could be chosen in place of the present one."""
    limits: dict[str, str] = {}
    """Attributes such as `min` and `pattern`."""

    @property
    def label(self) -> str:
        return f'"{self.name}"' if self.name else f"<{self.tag}>"

    @property
    def is_typed_in(self) -> bool:
        return self.kind in ("text", "picked", "editor")

    @property
    def is_blank(self) -> bool:
        return self.is_checked is False if self.is_checked is not None else not self.value

    @property
    def leads_nowhere(self) -> bool:
        """A link that is meant to be a button."""
        return self.href is not None and (self.href in ("#", "#!") or self.href.lower().startswith("javascript:"))


class Item(Mention):
    top: int
    width: int
    height: int
    is_card: bool
    quantity: int | None


class Listing(_Facts):
    """Like siblings: rows, cards or results."""

    id: int
    size: int
    is_named_so: bool
    """Its items have the role or the class of one."""
    is_grid: bool
    items: list[Item]


class Notice(Mention):
    """An alert, a toast or an error beside a field."""

    is_error: bool
    is_alert: bool
    is_in_item: bool
    field: int


class DialogFacts(Mention):
    name: str
    is_modal: bool


class PageSnapshot(_Facts):
    """The page at one moment."""

    document: str = ""
    """It changes with each load."""
    url: str = ""
    title: str = ""
    text: str = ""
    is_cut_short: bool = False
    entry: str = ""
    """Its place in the tab's history."""
    look: int = 0
    """A digest of its text, its attributes and its fields' values."""
    shown: int = 0
    """How many elements are visible."""
    scroll: int = 0
    texts_added: int = 0
    stored: int = 0
    """A digest of its storage and cookies."""
    frozen_for: float = 0
    """Seconds of the longest task since the last glance."""
    focus: int = 0
    has_unread_parts: bool = False
    lines: list[TextLine] = []
    headings: list[Heading] = []
    controls: list[Control] = []
    lists: list[Listing] = []
    messages: list[Notice] = []
    dialogs: list[DialogFacts] = []
    busy: list[Mention] = []

    def control(self, number: int) -> Control | None:
        return next((control for control in self.controls if control.id == number), None)

    def lines_beyond(self, earlier: PageSnapshot) -> list[TextLine]:
        known = {line.text for line in earlier.lines}
        return [line for line in self.lines if line.text not in known]

    @property
    def heading(self) -> str:
        own = (one for one in self.headings if not one.is_in_dialog)
        return next((one.text for one in sorted(own, key=lambda one: (one.is_in_chrome, one.level))), "")

    @property
    def rows(self) -> list[str]:
        """The texts of all its lists' items."""
        return [item.text for listing in self.lists if listing.is_named_so for item in listing.items]


class Resource(_Facts):
    id: int
    url: str
    is_waiting: bool
    """It is loaded only when it is needed."""
    is_broken: bool


class Label(Mention):
    wanted_id: str


class Crumb(Mention):
    """The last of the breadcrumbs."""

    url: str | None
    says_current: bool


class Covered(_Facts):
    id: int
    cover: str
    is_meant: bool
    """By a dialog, a menu or the like, or it is kept off the screen."""


class PageFacts(PageSnapshot):
    images: list[Resource] = []
    media: list[Resource] = []
    blocking: list[str] = []
    """The URLs of the styles and scripts that hold up its drawing."""
    form_actions: list[Mention] = []
    embedded: list[Mention] = []
    is_html: bool = False
    language: str = ""
    has_other_languages: bool = False
    meta: dict[str, str] = {}
    canonicals: list[str] = []
    banners: list[Mention] = []
    footers: list[Mention] = []
    has_pictures: bool = False
    has_unseen_h1: bool = False
    has_frames: bool = False
    skeleton: int = 0
    """The same for pages of one template."""
    anchors: list[str] = []
    """The fragments, of its URL and its links, that name something in it."""
    duplicate_ids: list[Mention] = []
    orphaned_labels: list[Label] = []
    blank_links: list[Mention] = []
    """Links with nothing in them, each with its URL."""
    breadcrumb: Crumb | None = None
    covered: list[Covered] = []
    hover_hosts: list[Control] = []

    @property
    def links(self) -> list[Control]:
        return [control for control in self.controls if control.url is not None]


class AxeViolation(_Facts):
    """One of axe-core's rules that the page breaks."""

    id: str
    impact: str
    help: str
    is_advice: bool
    elements: list[Mention]
