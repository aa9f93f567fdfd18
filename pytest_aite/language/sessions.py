"""The rule that a test proves whose session it has before it does anything in it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from pytest_aite.language.errors import Code, Problem, ScriptError
from pytest_aite.language.plan import PlannedStep
from pytest_aite.language.tree import Statement
from pytest_aite.support.text import quote

SESSION_CHECK = "session-check"


def is_session_check(statement: Statement) -> bool:
    return statement.keyword == "call" and statement.values[0].literal() == SESSION_CHECK


def may_precede_check(statement: Statement) -> bool:
    return statement.keyword in ("start", "goto", "run", "together", "end", "caption", "film") or is_session_check(
        statement
    )


def unchecked(profile: str) -> str:
    return f"the profile {quote(profile)} names an account, so its first command must be call {SESSION_CHECK}"


def require_session_checks(steps: Iterable[PlannedStep], default: str | None, with_account: Collection[str]) -> None:
    """Raises ScriptError."""
    waiting, problems = set(with_account), []
    for line in (line for step in steps for line in step.lines) if waiting else ():
        profile, statement = line.profile or default, line.statement
        if profile is None or profile not in waiting or (may_precede_check(statement) and statement.keyword != "call"):
            continue
        waiting.remove(profile)
        if not is_session_check(statement):
            hint = f"put call {SESSION_CHECK}{f' on:{profile}' * (profile != default)} before this line"
            problems.append(
                Problem(line.file, Code.BAD_STRUCTURE, unchecked(profile), statement.span, statement.line_text, hint)
            )
    if problems:
        raise ScriptError(problems)
