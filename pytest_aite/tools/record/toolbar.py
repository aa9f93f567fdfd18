"""What the toolbar shows, and what its buttons do."""

from __future__ import annotations

import base64
import io
import itertools
from collections.abc import Sequence

from PIL import Image

from pytest_aite.browser.agent_types import Json
from pytest_aite.tools.record.draft import UseCaseSpan
from pytest_aite.tools.record.store import Store

_MAX_CALLS_SHOWN = 200
_PICKING = {"verify": "Click what is to be verified.", "hover": "Click what the pointer must rest on."}


class Toolbar:
    def __init__(self, store: Store, testid_attribute: str) -> None:
        self._store, self._draft, self._testid = store, store.draft, testid_attribute
        self._picking: str | None = None
        self._panel: Json | None = None
        self._numbers = itertools.count(1)
        self._remark = "Recording."
        self.is_finished = False

    @property
    def _open_span(self) -> UseCaseSpan | None:
        return next((span for span in self._draft.spans if span.ended == float("inf")), None)

    def state(self, *, is_top: bool) -> Json:
        said = self._remark or next(iter(self._draft.texts(self._draft.lines[-1:])), "")
        return {
            "testid": self._testid,
            "own_words": self._draft.own_words(),
            "picking": self._picking,
            "use_case": self._open_span.name if self._open_span else None,
            "said": said if is_top else "",
            "panel": self._panel if is_top else None,
        }

    def note_action(self) -> None:
        self._picking, self._remark, self._panel = None, "", None

    def grant(self, wish: str, answers: Sequence[str], seconds: float) -> None:
        was_picking = self._picking
        self.note_action()
        names = [" ".join(answer.split()) for answer in answers]
        match wish:
            case "verify" | "hover" if wish != was_picking:
                self._picking, self._remark = wish, f"{_PICKING[wish]} Escape cancels."
            case "ask-checkpoint" if self._draft.unsaved_steps():
                self._open("Save the steps so far as a fragment that other scripts can run", "checkpoint", "Sign in")
            case "ask-checkpoint":
                self._remark = "There is nothing new to save."
            case "ask-use-case":
                self._open("The use case that begins now", "use-case", "Send a payment")
            case "checkpoint" | "use-case" if not names[0] or names[0].startswith("TODO"):
                self._remark = "Nothing is saved, since it needs a name."
            case "checkpoint":
                self._remark = f"Saved {self._store.save_checkpoint(names[0]).name}."
            case "use-case":
                self._draft.spans.append(UseCaseSpan(names[0], seconds))
                self._draft.break_step()
            case "end-use-case" if span := self._open_span:
                span.ended = seconds
                self._draft.break_step()
            case "undo":
                is_taken = self._draft.last and self._draft.take_back(self._draft.last.verb)
                self._remark = "" if is_taken else "There is nothing to take back."
            case "calls":
                redact = self._store.secrets().redact
                calls = [one.in_brief(redact) for one in self._store.exchanges.all if one.is_api_call]
                self._open(f"API calls so far: {len(calls)}", lines=calls[-_MAX_CALLS_SHOWN:])
            case "review":
                self._review()
            case "finish":
                self._draft.name, self.is_finished = names[0], True
                for step, name in zip(self._draft.unsaved_steps(), names[1:], strict=False):
                    step.lines[0].step_name = name

    def _review(self) -> None:
        steps = [
            {
                "suggestion": step.name,
                "lines": self._draft.texts(step.lines),
                "picture": self._thumbnail(self._store.screenshot_of(step)),
            }
            for step in self._draft.unsaved_steps()
        ]
        self._open(
            "Name the test and its steps. What you leave empty keeps the name that is shown",
            "finish",
            "The test's name",
            steps=steps,
        )

    def _open(
        self,
        title: str,
        wish: str | None = None,
        suggestion: str = "",
        lines: Sequence[str] = (),
        steps: Sequence[Json] = (),
    ) -> None:
        number = next(self._numbers)
        self._panel = {
            "number": number,
            "title": title,
            "wish": wish,
            "suggestion": suggestion,
            "lines": lines,
            "steps": steps,
        }

    def _thumbnail(self, path: str | None) -> str | None:
        if path is None:
            return None
        with Image.open(self._store.folder / path) as whole:
            picture, saved = whole.convert("RGB"), io.BytesIO()
        picture.thumbnail((320, 10_000))
        picture.save(saved, "JPEG", quality=80)
        return base64.b64encode(saved.getvalue()).decode()
