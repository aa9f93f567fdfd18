"""report.html, and the same account of one test for another report to hold."""

from __future__ import annotations

import base64
import functools
import hashlib
import re
import unicodedata
from importlib import resources
from pathlib import Path

import jinja2
from markupsafe import Markup

from pytest_aite.report.differences import differences
from pytest_aite.report.gallery import Gallery
from pytest_aite.report.overview import changes_of, outcome_of, overview_of
from pytest_aite.results import RunResult, TestResult
from pytest_aite.support.system.host import quote_argument

MAX_UNFOLDED = 20
_UNUSUAL = re.compile(r"[^\n -~]")


def render_report(run: RunResult, folder: Path, *, carries_all: bool = False) -> str:
    """With `carries_all` it needs no screenshot beside it."""
    digest = base64.b64encode(hashlib.sha256(stylesheet().encode()).digest()).decode()
    template = templates().get_template("report.html")
    return template.render(
        run=run,
        overview=overview_of(run),
        gallery=Gallery(folder, carries_all=carries_all),
        style=Markup(stylesheet()),
        style_digest=digest,
        max_unfolded=MAX_UNFOLDED,
    )


def render_beside_report(package: str, name: str, more_style: str, **values: object) -> str:
    """A page from another package's templates, in the report's style."""
    style = stylesheet() + more_style
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader(__package__)])
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return (
        templates().overlay(loader=loader).get_template(name).render(style=Markup(style), style_digest=digest, **values)
    )


def render_test(test: TestResult, gallery: Gallery) -> str:
    """It needs `stylesheet()` in the page."""
    return templates().get_template("item.html").render(test=test, gallery=gallery)


@functools.cache
def stylesheet() -> str:
    return (resources.files(__package__) / "templates" / "report.css").read_text(encoding="utf-8")


@functools.cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_seen,
    )
    environment.globals.update(differences=differences, changes_of=changes_of, outcome_of=outcome_of)
    environment.filters.update(duration=_duration, shell=quote_argument, spelt=_spelt)
    return environment


def _as_seen(value: object) -> object:
    """Control characters are spelt out, so that a page's text cannot hide or reorder ours."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return _UNUSUAL.sub(lambda found: _spelt(found[0]) if _is_control(found[0]) else found[0], value)


def _is_control(character: str) -> bool:
    # Joiners belong to emoji and to some scripts.
    return unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in "\t\u200c\u200d"


def _spelt(text: str) -> str:
    """Where two texts differ, what cannot be seen may be the whole difference."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def _duration(milliseconds: float) -> str:
    if milliseconds >= 120_000:
        return f"{milliseconds // 60_000:.0f} min {milliseconds % 60_000 // 1000:.0f} s"
    return f"{milliseconds / 1000:.1f} s" if milliseconds >= 1000 else f"{milliseconds:.0f} ms"
