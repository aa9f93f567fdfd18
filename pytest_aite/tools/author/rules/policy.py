"""What a model's script may do. Each function raises PolicyViolation."""

from __future__ import annotations

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import urljoin, urlsplit

from pytest_aite.audit.destructive import objection_to
from pytest_aite.checks.registry import CheckRegistry, Refusal
from pytest_aite.language.grammar import Trait
from pytest_aite.language.linker import fragment_path
from pytest_aite.language.plan import QUARANTINE
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.tree import Statement
from pytest_aite.language.verbs import has_trait
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.urls import host_of, is_loopback
from pytest_aite.tools.author.brief import Brief
from pytest_aite.tools.author.candidates import CandidateScript, statements_in
from pytest_aite.tools.author.errors import PolicyViolation
from pytest_aite.tools.author.wording import says
from pytest_aite.tools.guard.meanings import UNKNOWN, Meaning, VariableScope

_OWN_WORDS = ("name", "name~", "text", "text~", "text-i", "text~i", "testid", "css", "xpath", "has")


def judge_lines(brief: Brief, text: str) -> None:
    """These need no script that is sound."""
    had = (
        {VariableScope().meaning_of(one, None) for one in statements_in(brief.journey)}
        if brief.known is not None
        else set()
    )
    for statement in statements_in(text):
        if VariableScope().meaning_of(statement, None) not in had:
            _judge_line(brief, statement)


def _judge_line(brief: Brief, statement: Statement) -> None:
    said, values = f"line {statement.line}, {statement.source},", [value.raw for value in statement.values]
    if statement.keyword in ("mock", "skip", "xfail") or (statement.keyword == "tags" and QUARANTINE in values):
        raise PolicyViolation(
            f"{said} would let the test pass without the app", "Does the app do what the journey says?"
        )
    if statement.keyword == "call" and values[0] != SESSION_CHECK:
        try:
            CheckRegistry(brief.root, brief.config.checks).reviewed_source(values[0])
        except Refusal as error:
            raise PolicyViolation(f"{said} names no allowed check: {error}", "Should there be such a check?") from None
    if statement.keyword == "run" and fragment_path(brief.file, statement).startswith(("../", "/")):
        raise PolicyViolation(f"{said} reads a file outside the project", "Should that fragment be in the project?")
    on = statement.option("on")
    for profile in [*(values if statement.form == "session" else []), *([on.raw] if on else [])]:
        _require_leave(brief, "profile", profile, said, profile == brief.profile or says(brief.journey, profile))
    for name in values if statement.form == "fixture" else ():
        _require_leave(brief, "fixture", name, said, _names(brief.journey, name))
    for reference in (reference for value in statement.all_values() for reference in value.references()):
        if reference.name in ("env", "secret"):
            name = reference.fields[0]
            _require_leave(brief, "env", name, said, _names(f"{brief.journey}\n{brief.guidance}", name))


def _names(text: str, name: str) -> bool:
    return re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w/-]|\.\w)", text) is not None


def _require_leave(brief: Brief, kind: str, what: str, said: str, is_named: bool) -> None:
    if not is_named and not brief.approves(kind, what):
        noun = "environment variable" if kind == "env" else kind
        question = f"May it? Then name it in the journey, or give --approve {kind}."
        raise PolicyViolation(
            f"{said} uses the {noun} {what}, which the journey does not name",
            question,
        )


def judge_moves(candidate: CandidateScript) -> None:
    """With variables followed and fragments in place."""
    brief = candidate.brief
    for move in candidate.new_moves():
        said, meaning = f"{move.quote.place}, {move.quote.text},", move.meaning
        values = [value for key, value in meaning.rest if not key]
        if move.keyword == "mock":
            raise PolicyViolation(
                f"{said} would let the test pass without the app", "Should that fragment hold a mock?"
            )
        if has_trait(move.keyword, Trait.OPENS_URL | Trait.SENDS_REQUEST):
            _judge_address(brief, said, values[-1])
        if move.keyword == "request":
            method, path = values[0], urlsplit(values[1]).path
            is_named = _names(brief.journey, path) and (method == "GET" or _names(brief.journey, method))
            _require_leave(brief, "request", f"{method} {values[1]}", said, is_named)
        for path in move.paths.from_root if move.keyword in ("upload", "request") else ():
            is_inside = (brief.root / path).resolve().is_relative_to(brief.root.resolve())
            is_named = (is_inside and says(brief.journey, PurePosixPath(path).name)) or _names(brief.journey, path)
            _require_leave(brief, "upload", path, said, is_named)
        if objection := objection_to(_words_of(meaning), brief.allowed_actions):
            raise PolicyViolation(f"{said} {objection}", "Is that wanted? Then say so in the journey.")


def _words_of(meaning: Meaning) -> str:
    values = [value for key, value in meaning.rest if not key]
    if meaning.keyword in ("goto", "request"):
        return " ".join(value for value in values if UNKNOWN not in value)
    if not has_trait(meaning.keyword, Trait.ACTIVATES):
        return ""
    if has_trait(meaning.keyword, Trait.FILLS):
        return " ".join(values)
    pairs = (pair for target in meaning.targets for pair in target[0])
    return " ".join(value for key, value in pairs if key in _OWN_WORDS and UNKNOWN not in value)


def _judge_address(brief: Brief, said: str, address: str) -> None:
    """One that only a run can tell is refused there, before it is opened."""
    address = re.sub(r"[\t\r\n]", "", address).strip().replace("\\", "/")
    if address.startswith(UNKNOWN):
        return
    question = 'May the test go there? Then add the host to "allow" in the config.'
    if address.startswith("file:"):
        if not says(brief.journey, Path(os.path.normpath(address.removeprefix("file:").partition("?")[0])).name):
            raise PolicyViolation(
                f"{said} opens a file that the journey does not name", "Is that the page to be tested?"
            )
        return
    try:
        whole = urljoin(brief.base_url or "http://localhost", address)
        host, place = host_of(whole), urlsplit(whole).netloc
    except ValueError:
        host, place = None, ""
    if host is None:
        raise PolicyViolation(f"{said} opens no web URL", question)
    is_own = place == urlsplit(brief.base_url or "http://localhost").netloc
    if is_loopback(host) and not is_own and place not in brief.journey:
        raise PolicyViolation(
            f"{said} opens another service on this machine", "Is that wanted? Then name it in the journey."
        )
    if not is_own and not is_loopback(host) and not Hosts(frozenset(brief.config.allow or ())).allows(host):
        raise PolicyViolation(f"{said} visits {host}, which is not allowed", question)
