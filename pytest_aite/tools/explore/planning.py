"""Which moves a state offers that no earlier state did."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urldefrag

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Control, PageFacts
from pytest_aite.language.printer import string_literal
from pytest_aite.support.url_purposes import is_sign_in
from pytest_aite.support.urls import parts_of
from pytest_aite.tools.explore.authenticator import leads_to_sign_in
from pytest_aite.tools.explore.families import query_of, template_of
from pytest_aite.tools.explore.models import Activity
from pytest_aite.tools.explore.progress import Move
from pytest_aite.tools.explore.scope import NEEDS_SUBMIT, ExploreScope
from pytest_aite.tools.explore.values import NONSENSE, invalid_value, literal_of, valid_value

PAUSE = "press Tab"
"""The page is audited after it, since a field may lose its text as it loses the focus."""
_NO_PAGE = re.compile(
    r"\.(pdf|zip|gz|tgz|csv|xlsx?|docx?|pptx?|png|jpe?g|gif|svg|webp|mp[34]|webm|wav|dmg|exe|ics|txt|xml|json|rss)$"
)
_SAME_NAME = 3
_SAME_PLACE = 30
_SAME_PLACE_IN_LIST = 12
_MAX_FIELDS = 40
_OF_AN_ELEMENT = re.compile(r"\0(\d+)\0")


def _at(control: Control) -> str:
    """Stands for its target, which is costly to find and so is asked for only at the end."""
    return f"\0{control.id}\0"


def elements_in(moves: list[Move]) -> list[int]:
    texts = (text for move in moves for text in (move.target or "", *move.commands, *move.sequel))
    return [int(number) for text in texts for number in _OF_AN_ELEMENT.findall(text)]


def with_targets(moves: list[Move], targets: dict[int, str]) -> Iterator[Move]:
    def filled(text: str) -> str:
        return _OF_AN_ELEMENT.sub(lambda found: targets[int(found[1])], text)

    for move in moves:
        if targets.keys() >= set(elements_in([move])):
            parts = {"commands": list(map(filled, move.commands)), "sequel": list(map(filled, move.sequel))}
            yield move.model_copy(update={**parts, "target": move.target and filled(move.target)})


@dataclass
class Planner:
    page: PageFacts
    scope: ExploreScope
    tried: dict[str, int]
    known_urls: set[str]
    has_identity: bool
    moves: list[Move] = field(default_factory=list)
    withheld: list[tuple[str, str]] = field(default_factory=list)
    claimed: Counter[str] = field(default_factory=Counter)
    """What is to be added to `tried`."""
    outside: set[str] = field(default_factory=set)
    """URLs on the app's origin that lie beyond the prefix."""

    def plan(self) -> None:
        page = self.page
        modal = next((one.id for one in reversed(page.dialogs) if one.is_modal), 0)
        covered = {one.id for one in page.covered}
        usable = [one for one in page.controls if one.is_enabled and one.is_reachable and not one.is_read_only]
        # A list of options is often drawn outside its dialog.
        usable = [one for one in usable if not modal or one.dialog == modal or one.is_in_widget]
        self._peers = Counter((one.path, one.role) for one in usable)
        self._plain_templates = {template_of(url) for url in self.known_urls if not query_of(url)}
        for control in usable:
            count = len(self.moves)
            if control.url is not None and not control.leads_nowhere:
                self._plan_link(control, is_covered=control.id in covered)
            elif control.id not in covered and not self._is_withheld(control):
                self._plan_control(control)
            for move in self.moves[count:]:
                move.is_in_layout = control.is_in_chrome and not control.dialog
                move.opens_menu = control.is_expanded is False or (control.controls_a_part and not control.is_expanded)
        for group in dict.fromkeys(one.group for one in usable if one.group and one.id not in covered):
            self._plan_form(group)
        for host in page.hover_hosts if not modal else ():
            if self._claim(host):
                move = Move(
                    kind="hover", name=f"Point at {host.label}", target=_at(host), is_in_layout=host.is_in_chrome
                )
                self.moves.append(move)

    def _is_withheld(self, control: Control) -> bool:
        reason = self.scope.objection_to_control(control, self.page)
        self.withheld += [(control.label, reason)] if reason else []
        return bool(reason) or (self.has_identity and leads_to_sign_in(control))

    def _claim(self, control: Control, purpose: str = "", *, is_common: bool = False) -> bool:
        """Whether it is still to be tried. What a template or a header has on each page is tried once."""
        dialog = next((purposes.plain(one.name) for one in self.page.dialogs if one.id == control.dialog), "")
        template = "" if control.is_in_chrome or is_common else template_of(self.page.url)
        place = f"{template}|{dialog}|{control.path}|{control.role}{purpose}"
        name = f"{place}|{purposes.plain(control.name)}"
        self.claimed[f"here {name}"] += 1
        is_long = control.is_in_item and self._peers[control.path, control.role] > _SAME_PLACE_IN_LIST
        is_of_rows = control.is_in_item and control.is_checked is not None and control.is_in_form
        most = _SAME_PLACE_IN_LIST if control.is_in_item else _SAME_PLACE
        most = (
            1
            if is_of_rows
            else _SAME_NAME
            if is_long or purposes.is_sort(control) or control.role == "option"
            else most
        )
        if not self.tried.get(name, 0) < self.claimed[f"here {name}"] <= _SAME_NAME:
            return False
        if self.tried.get(place, 0) + self.claimed[place] >= most:
            return False
        self.claimed.update([name, place])
        return True

    def claims(self) -> dict[str, int]:
        return {
            key: self.tried.get(key, 0) + count for key, count in self.claimed.items() if not key.startswith("here ")
        }

    def _plan_link(self, link: Control, *, is_covered: bool) -> None:
        url = link.url or ""
        address, fragment = urldefrag(url) if url.startswith("http") else (url, "")
        if not self.scope.holds(url):
            self.outside |= {address} if parts_of(url)[:2] == parts_of(self.scope.start)[:2] else set()
            return
        if self._is_withheld(link) or (self.has_identity and is_sign_in(url)):
            return
        address = address.removesuffix("?")
        is_here, url = address == urldefrag(self.page.url)[0].removesuffix("?"), url if fragment else address
        # A list hands its filters on to the pages that it links to, which are no other pages for that.
        others = self._plain_templates - {template_of(self.page.url)}
        if query_of(url) and query_of(self.page.url) and template_of(url) in others:
            return
        is_page = not link.is_download and not _NO_PAGE.search(parts_of(url).path.lower())
        if purposes.is_sort(link) and link.is_in_header_cell:
            if not is_covered and self._claim(link):
                self._press(link, "sort")
        elif is_here and (link.controls_a_part or link.role != "link" or link.has_handler):
            self._plan_control(link)
        elif is_page and url not in self.known_urls and not (is_here and fragment in self.page.anchors):
            self.known_urls.add(url)
            move = Move(kind="link", name=f"Follow {link.label}", activity=Activity.BROWSING, url=url)
            if not link.opens_tab and not is_covered:
                move.target, move.commands = _at(link), [f"click {_at(link)}"]
            self.moves.append(move)
        elif (link.has_hidden_kin or link.controls_a_part) and not is_covered and self._claim(link, " hover"):
            self.moves.append(Move(kind="hover", name=f"Point at {link.label}", target=_at(link)))

    def _plan_control(self, control: Control) -> None:
        is_in_form = control.is_submit or control in purposes.submitters_in(self.page, control.group)
        if control.is_submit and not purposes.fields_in(self.page, control.group):
            is_in_form = not self._may_submit(control, [])
        if (
            is_in_form
            or control.kind in ("file", "listbox")
            or (control.role in ("slider", "spinbutton") and not control.is_typed_in)
        ):
            return
        # A form's parts are mostly widgets that the whole app shares.
        if not self._claim(control, is_common=control.is_in_form and not purposes.is_search(control)):
            return
        if purposes.is_search(control):
            self._search(control)
        elif control.kind == "select":
            self._select(control)
        elif control.is_typed_in and not control.suggests:
            if not control.group and (typing := self._filling([control])):
                self.moves.append(Move(kind="fill", name=f"Fill in {control.label}", commands=[*typing, PAUSE]))
        else:
            self._press(
                control, "sort" if purposes.is_sort(control) else "cart" if purposes.adds_to_cart(control) else "press"
            )

    def _press(self, control: Control, kind: str) -> None:
        click, activities = [f"click {_at(control)}"], {"sort": Activity.SORTING, "cart": Activity.SHOPPING}
        activity = activities.get(kind, Activity.DIALOGS if control.dialog else Activity.CONTROLS)
        move = {"kind": kind, "name": f"Press {control.label}", "activity": activity, "target": _at(control)}
        self.moves.append(Move.model_validate({**move, "commands": click, "sequel": click * (kind == "sort")}))

    def _options(self, select: Control) -> list[str]:
        judged = [(option, self.scope.objection_to_words(option)) for option in select.options if option]
        self.withheld += [(f'The option "{option}"', reason) for option, reason in judged if reason]
        return [f"select {_at(select)} {string_literal(option)}" for option, reason in judged if not reason]

    def _select(self, select: Control) -> None:
        # A choice in a form may only count once the form is sent.
        is_sort = purposes.is_sort(select) and not purposes.submitters_in(self.page, select.group)
        if choices := self._options(select):
            move = Move(kind="sort" if is_sort else "press", name=f"Choose in {select.label}", commands=choices[:1])
            move.sequel, move.activity = (
                choices[1:][-1:] * is_sort,
                Activity.FORMS if select.group else Activity.SORTING,
            )
            self.moves.append(move)

    def _search(self, box: Control) -> None:
        page = self.page
        is_alone = all(purposes.is_search(one) for one in purposes.fields_in(page, box.group) if one.is_typed_in)
        beside = [
            one
            for one in page.controls[page.controls.index(box) + 1 :][:1]
            if re.match("search|find|go$", one.name.lower())
        ]
        button = next(
            (one for one in [*purposes.submitters_in(page, box.group), *beside] if one.role == "button"), None
        )
        may_send = is_alone and (not box.is_in_form or self._may_submit(button or box, [box]))
        send = [f"click {_at(button)}" if button else f"press Enter {_at(box)}"] * may_send
        longest = max(page.lists, key=lambda one: (one.is_named_so, one.size), default=None)
        rows = [item.text for item in longest.items] if longest and longest.size > 1 else []
        word = next((found[0] for row in rows if (found := re.search(r"[^\W\d_]{4,}", row))), None)
        for query in filter(None, (NONSENSE, word)):
            name = f"Search {box.label} for {'what is not there' if query == NONSENSE else string_literal(query)}"
            move = Move(kind="search", name=name, activity=Activity.SEARCHING)
            move.commands = [f"type {_at(box)} {string_literal(query)}", *(send or [PAUSE])]
            move.sequel = [f'type {_at(box)} ""', *(send or [PAUSE])] * (query == NONSENSE)
            self.moves.append(move)

    def _may_submit(self, button: Control, fields: list[Control]) -> bool:
        chosen = [
            one.value if one.kind == "select" else one.name for one in fields if one.kind == "select" or one.is_checked
        ]
        reason = self.scope.objection_to_control(button, self.page) or self.scope.objection_to_words(" | ".join(chosen))
        if self.has_identity and any(one.type == "password" for one in fields):
            reason = reason or "it may change a password"
        reason = reason or (None if self.scope.submits else NEEDS_SUBMIT)
        self.withheld += [(button.label, reason)] if reason else []
        return not reason

    def _filling(self, fields: list[Control], *, is_wrong: bool = False) -> list[str]:
        """Nothing that a field holds already is overwritten."""
        commands, sets = [], {one.path for one in fields if one.type == "radio" and one.is_checked}
        for one in (one for one in fields[:_MAX_FIELDS] if one.is_blank):
            if one.is_typed_in and not purposes.is_search(one) and (one.is_required or not one.suggests):
                value = (invalid_value(one) if is_wrong else None) or valid_value(one)
                commands += [f"type {_at(one)} {literal_of(value)}"] if value else []
            elif one.kind == "select":
                commands += self._options(one)[:1] if one.is_required else []
            elif one.is_checked is False and one.is_required and one.path not in sets and not self._is_withheld(one):
                sets |= {one.path} if one.type == "radio" else set()
                commands.append(f"check {_at(one)}")
        return commands

    def _plan_form(self, group: int) -> None:
        fields, buttons = purposes.fields_in(self.page, group), purposes.submitters_in(self.page, group)
        typed = [one for one in fields if one.is_typed_in]
        if not fields or (typed and all(map(purposes.is_search, typed))) or not self._claim(fields[0], " form"):
            return
        if self.has_identity and any(map(leads_to_sign_in, buttons)):
            return
        buttons = [one for one in buttons if self._may_submit(one, fields)]
        valid, wrong = self._filling(fields), self._filling(fields, is_wrong=True)
        pause = [PAUSE] * any(command.startswith("type") for command in valid[-1:])

        def add(name: str, commands: list[str], sequel: list[str]) -> None:
            self.moves.append(Move(kind="form", name=name, activity=Activity.FORMS, commands=commands, sequel=sequel))

        if not buttons and valid:
            add(f"Fill in the form with {fields[0].label}", [*valid, *pause], [])
        # What is left as it is, or sent by a further button, is much the same in every form.
        own = buttons[:1] if valid or any(map(purposes.adds_to_cart, buttons[:1])) else []
        for button in [*own, *(one for one in buttons if one not in own and self._claim(one, is_common=True))]:
            send = f"click {_at(button)}"
            if purposes.adds_to_cart(button):
                self.moves.append(
                    Move(kind="cart", name=f"Press {button.label}", activity=Activity.SHOPPING, commands=[*valid, send])
                )
                continue
            if button is buttons[0] and valid and all(one.is_blank for one in typed):
                add(f"Press {button.label} in an empty form", [send], [*valid, send])
            if button is buttons[0] and wrong != valid and all(one.is_blank for one in typed):
                add(f"Press {button.label} with wrong values", [*wrong, send], [])
            add(f"Fill in the form, and press {button.label}", [*valid, *pause, send], [])
