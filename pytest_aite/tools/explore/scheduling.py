"""Which move comes next. Pages and controls take turns, and the kind of page that has had least goes first."""

from __future__ import annotations

from pytest_aite.tools.explore.families import family_of, template_of
from pytest_aite.tools.explore.progress import Move, Progress

_ORDER_OF_CONTROLS = ("cart", "form", "search", "sort", "press", "fill", "hover")
"""What is likeliest to be the page's purpose comes first."""


class Scheduler:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._templates: dict[str, str] = {}

    def next_move(self) -> Move:
        progress = self._progress
        self._templates |= {state.id: template_of(state.url) for state in progress.found.states[len(self._templates) :]}
        pages = [move for move in progress.moves if _finds_pages(move)]
        controls = [move for move in progress.moves if not _finds_pages(move)]
        if pages and not (controls and progress.is_turn_of_controls):
            return min(pages, key=self._rank_of_page)
        return min(controls, key=self._rank_of_control)

    def note_made(self, move: Move, *, has_used_control: bool) -> None:
        progress, template = self._progress, self._templates.get(move.state or "", "")
        progress.is_turn_of_controls = _finds_pages(move)
        if move.url:
            progress.opened[template_of(move.url)] = progress.opened.get(template_of(move.url), 0) + 1
        elif has_used_control and not move.is_in_layout:
            progress.found.controls_used[template] = progress.found.controls_used.get(template, 0) + 1

    def _rank_of_page(self, move: Move) -> tuple[int, int]:
        if not move.url:
            return 0, move.depth
        family = self._progress.families[family_of(move.url)]
        return 2 * self._progress.opened.get(template_of(move.url), 0) + family.alike, move.depth

    def _rank_of_control(self, move: Move) -> tuple[int, int, bool, int]:
        used = self._progress.found.controls_used.get(self._templates.get(move.state or "", ""), 0)
        is_refusal = bool(move.sequel) or move.name.endswith("wrong values")
        return used + 3 * move.is_in_layout, _ORDER_OF_CONTROLS.index(move.kind), is_refusal, move.depth


def _finds_pages(move: Move) -> bool:
    return move.url is not None or (move.is_in_layout and (move.opens_menu or move.kind == "hover"))
