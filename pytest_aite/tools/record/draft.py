"""The script so far. It has no I/O."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pytest_aite.engine.context.locator import Locator
from pytest_aite.language.printer import string_literal
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.text import printable

_MIN_SECRET_IN_TEXT = 4
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


@dataclass(eq=False)
class DraftLine:
    verb: str
    """`#` for a comment."""
    before: str = ""
    target: Locator | None = None
    after: str = ""
    subject: object = None
    """What tells its element from others."""
    place: str | None = None
    """None if it belongs with the line before it."""
    seconds: float = 0.0
    doubt: str = ""
    secret: tuple[str, str] | None = None
    """The field's name, and what was typed there."""
    is_needed: bool = False
    """A Tab that did more than move the focus."""
    part_of: object = None
    """One use of a drop-down or a slider, whose lines give way to one with its value."""
    typed: str = ""
    message: str = ""
    """A check of the message that the page showed after it."""
    outcome: str = ""
    """A check of what else it changed, for use if it is the last line."""
    begins_step: bool = False
    step_name: str = ""
    """That which a person has given to the step that begins here."""


@dataclass
class DraftStep:
    lines: list[DraftLine]
    suggestion: str

    @property
    def name(self) -> str:
        return self.lines[0].step_name or _as_name(self.suggestion)


@dataclass
class UseCaseSpan:
    """A use case."""

    name: str
    began: float
    ended: float = float("inf")


@dataclass
class Draft:
    start: str
    profile: str | None = None
    checks_session: bool = False
    name: str = ""
    viewport: tuple[int, int] | None = None
    """Set if the window was much narrower or wider than a test's, and so may have had another layout."""
    lines: list[DraftLine] = field(default_factory=list)
    spans: list[UseCaseSpan] = field(default_factory=list)
    checkpoints: list[tuple[int, str, str]] = field(default_factory=list)
    """Each with the number of lines before it, its name and its file."""
    half_typed: set[str] = field(default_factory=set)
    """All that secret fields have held. A page may have sent any of it."""
    _in_addresses: list[tuple[str, str]] = field(default_factory=list)
    _breaks_step: bool = False
    _taken_back: list[DraftLine] = field(default_factory=list)
    """A password among them is still in the requests."""

    @property
    def last(self) -> DraftLine | None:
        """Unless a checkpoint or a use case's edge has come since, after which it must stay as it is."""
        return self.lines[-1] if self.lines and not self._breaks_step else None

    def add(self, line: DraftLine) -> None:
        last = self.last
        is_again = last and last.subject is not None and (last.verb, last.subject) == (line.verb, line.subject)
        if last and is_again and line.verb in ("type", "select"):
            self.half_typed.update(last.secret[1:] if last.secret else ())
            last.after, last.secret, last.typed = line.after, line.secret, line.typed
            return
        line.begins_step, self._breaks_step = self._breaks_step, False
        self.lines.append(line)

    def take_back(self, verb: str, subject: object = None) -> DraftLine | None:
        last = self.last
        if not last or last.verb != verb or subject not in (None, last.subject):
            return None
        self._breaks_step = last.begins_step
        self._taken_back.append(last)
        return self.lines.pop()

    def take_back_parts(self, part_of: object) -> None:
        while self.last and self.last.part_of == part_of:
            self.take_back(self.last.verb)

    def own_words(self) -> list[str]:
        """What the person has typed, which a replay types too."""
        return [line.typed for line in self.lines if line.typed and not line.secret]

    def note_url(self, url: str) -> None:
        """A token in it becomes a secret."""
        pairs = re.findall(r"[?&#]([\w.-]+)=([^&#]+)", url)
        self._in_addresses += [(name, value) for name, value in pairs if is_credential_name(name)]

    def break_step(self) -> None:
        self._breaks_step = True

    def secrets(self) -> dict[str, str]:
        """By value, the name of the environment variable."""
        names: dict[str, str] = {}
        typed = (line.secret for line in (*self.lines, *self._taken_back) if line.secret and line.secret[1])
        for field_name, value in (*typed, *self._in_addresses):
            plain = re.sub(r"[^A-Z0-9]+", "_", field_name.upper()).strip("_")[:40]
            is_apt = is_credential_name(plain) or re.search("CODE|CARD", plain)
            plain = plain if is_apt and plain[0].isalpha() else "PASSWORD"
            numbered = itertools.chain([plain], (f"{plain}_{number}" for number in itertools.count(2)))
            if value not in names:
                names[value] = next(name for name in numbered if name not in names.values())
        return names

    def texts(self, lines: Iterable[DraftLine]) -> list[str]:
        secrets = self.secrets()
        return [_text(line, secrets) for line in lines]

    def _with_checks(self, lines: Iterable[DraftLine]) -> list[str]:
        """None is added where the person has picked one."""
        done = [line for line in self.lines if line.verb != "#"]
        checks = {
            line: [line.message, "" if following else line.outcome]
            for line, following in itertools.zip_longest(done, done[1:])
            if not following or following.verb != "verify"
        }
        added = ([line, *(DraftLine("verify", check) for check in checks.get(line, ()) if check)] for line in lines)
        return self.texts(itertools.chain.from_iterable(added))

    def steps(self, lines: Sequence[DraftLine]) -> list[DraftStep]:
        """A new one begins where the person acts in another dialog, or under another heading."""
        steps: list[DraftStep] = []
        place = None
        for at, line in enumerate(lines):
            ahead = next((one.place for one in lines[at:] if one.place), None)
            if not steps or line.begins_step or line.place not in (None, "", place):
                place = ahead
                steps.append(DraftStep([], self._told(place or "The page")))
            steps[-1].lines.append(line)
        return steps

    def unsaved_steps(self) -> list[DraftStep]:
        """Those after the last checkpoint."""
        return self.steps(self.lines[self.checkpoints[-1][0] if self.checkpoints else 0 :])

    def fragment(self, number: int) -> str:
        """That of a checkpoint. The first opens its own page, so that any test can run it."""
        end, name, _ = self.checkpoints[number]
        lines = self.lines[self.checkpoints[number - 1][0] : end] if number else self.lines[:end]
        opening = [] if number or not self.start else [DraftLine("goto", string_literal(self.start))]
        texts = [f"step {string_literal(name)}", *_indented(self._with_checks([*opening, *lines]), 1)]
        return "".join(f"{text}\n" for text in texts)

    def script(self) -> str:
        steps = self.unsaved_steps()
        name = self.name or _as_name(
            self.spans[0].name if self.spans else steps[0].suggestion if steps else "A journey"
        )
        texts = [f"# Set {variable} in the environment." for variable in self.secrets().values()]
        texts += [f"test {string_literal(name)}"]
        texts += [f"  needs session {self.profile}"] * bool(self.profile)
        texts += [f"  start {_with_references(string_literal(self.start), self.secrets())}"] * bool(self.start)
        texts += [f"  viewport {self.viewport[0]}x{self.viewport[1]}"] if self.viewport else []
        blocks = [("Signed in", [f"call {SESSION_CHECK}"])] * self.checks_session
        blocks += [(name, [f"run {string_literal(file)}"]) for _, name, file in self.checkpoints]
        for name, commands in [*blocks, *((step.name, self._with_checks(step.lines)) for step in steps)]:
            texts += ["", f"  step {string_literal(name)}", *_indented(commands, 2)]
        return "".join(f"{text}\n" for text in texts)

    def _told(self, place: str) -> str:
        for value in self.secrets():
            place = place.replace(value, "…") if len(value) >= _MIN_SECRET_IN_TEXT else place
        return printable(place)


def _as_name(title: str) -> str:
    """A name that begins with TODO is a script error."""
    return f"On {title}" if title.lstrip().startswith("TODO") else title


def _indented(texts: Iterable[str], depth: int) -> list[str]:
    return ["  " * depth + text for text in texts]


def _text(line: DraftLine, secrets: dict[str, str]) -> str:
    if line.verb == "#":
        return f"# {printable(line.before)}"
    after = line.after
    if line.secret:
        after = f'"${{secret.{secrets[line.secret[1]]}}}"' if line.secret[1] else '""'
    parts = [_with_references(part, secrets) for part in (line.before, str(line.target or ""))]
    parts.append(after if line.secret else _with_references(after, secrets))
    return " ".join(filter(None, [line.verb, *parts, line.doubt and f" # {line.doubt}"]))


def _with_references(text: str, secrets: dict[str, str]) -> str:
    """The page may show a secret, and a person may type it into a plain field as well."""
    names = {string_literal(value)[1:-1]: name for value, name in secrets.items() if len(value) >= _MIN_SECRET_IN_TEXT}
    if not names:
        return text
    known = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?![^\W_])")
    return _STRING.sub(lambda string: known.sub(lambda found: f"${{secret.{names[found[0]]}}}", string[0]), text)
