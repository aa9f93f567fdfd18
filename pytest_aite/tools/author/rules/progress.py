"""What may change from one attempt to the next: the guard's comparison, less the fixing of the line that failed."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from urllib.parse import urljoin

from pytest_aite.language.errors import ScriptError
from pytest_aite.language.grammar import Family, Trait
from pytest_aite.language.printer import string_literal
from pytest_aite.language.sessions import SESSION_CHECK
from pytest_aite.language.source import split_lines
from pytest_aite.language.verbs import VERBS, has_trait
from pytest_aite.results import CommandResult, Reason
from pytest_aite.tools.author.candidates import CandidateScript, statements_in
from pytest_aite.tools.author.errors import PolicyViolation
from pytest_aite.tools.author.rules.expecting import WORD_KEYS, expected_by, is_on_any_page
from pytest_aite.tools.author.wording import is_part_of, plain, says
from pytest_aite.tools.guard.findings import ChangeKind, Weakening
from pytest_aite.tools.guard.matching import Matching
from pytest_aite.tools.guard.meanings import Meaning, VariableScope
from pytest_aite.tools.guard.outlines import Outline, OutlineLine, Role
from pytest_aite.tools.guard.rules import weakenings
from pytest_aite.tools.guard.timing import is_of_absence

_TARGET_WAS_WRONG = (Reason.NOT_FOUND, Reason.AMBIGUOUS, Reason.DRIFTED)
_UNIQUE = re.compile(r"[ _-]?\$\{unique\}")
_QUESTION = "Does the app do what the journey says? If it need not, change the journey."


@dataclasses.dataclass(frozen=True)
class FailedRun:
    """Later scripts may not ask for less than this one did."""

    candidate: CandidateScript
    failed: CommandResult | None


def judge_change(run: FailedRun, new: CandidateScript) -> None:
    """Raises PolicyViolation."""
    old, failed = _comparable(run.candidate), run.failed
    try:
        _compare(old, _comparable(new), failed)
    except PolicyViolation as violation:
        # A journey may quote a part of a message, and a first attempt could have checked it so.
        if not (failed and failed.file == old.brief.file and is_part_of(failed.found or "", failed.wanted or "\0")):
            raise
        lines = split_lines(old.text)
        lines[failed.line - 1] = re.sub(r"(?<=\s)text:(?!.*\stext:)", "text~:", lines[failed.line - 1])
        try:
            _compare(CandidateScript.of(old.brief, "\n".join(lines), old.script), _comparable(new), failed)
        except (PolicyViolation, ScriptError):
            raise violation from None


def _comparable(candidate: CandidateScript) -> CandidateScript:
    """Without what may be spelt in several ways, or be added freely. Each line stays where it is."""
    brief, lines = candidate.brief, split_lines(candidate.text)
    statements = statements_in(candidate.text)
    for statement in statements:
        line, values = lines[statement.line - 1], [value.raw for value in statement.values]
        if has_trait(statement.keyword, Trait.OPENS_URL) and brief.base_url and not statement.values[0].references():
            url, span = urljoin(brief.base_url, statement.values[0].literal()), statement.values[0].span
            line = f"{line[: span.start]}{string_literal(url)}{line[span.end :]}"
        is_given = values in ([brief.profile], [SESSION_CHECK]) and (
            statement.form == "session" or statement.keyword == "call"
        )
        lines[statement.line - 1] = "" if is_given and brief.profile else _UNIQUE.sub("", line)
    # A test that begins with `goto` starts there.
    first = next((one for one in statements if VERBS[one.keyword].is_command and lines[one.line - 1]), None)
    if first and first.keyword == "goto" and all(one.keyword != "start" for one in statements):
        step = max(at for at in range(first.line) if re.match(r"\s*step\b", lines[at], re.IGNORECASE))
        if any(re.match(r"\s*test\b", line, re.IGNORECASE) for line in lines[:step]):
            start = re.sub(r"(?i)goto", "start", lines[first.line - 1], count=1)
            lines[step], lines[first.line - 1] = start, lines[step]
    try:
        return CandidateScript.of(brief, "\n".join(lines), candidate.script)
    except ScriptError:
        return candidate


def _compare(old: CandidateScript, new: CandidateScript, failed: CommandResult | None) -> None:
    """`failed` is the old one's first failure."""
    line = failed.line if failed and failed.file == old.brief.file else None
    at_fault = [move for move in old.moves() if (move.quote.file, move.quote.line) == (old.brief.file, line)]
    is_way_wrong = bool(failed and failed.source.lower().startswith(("start", "goto"))) or any(
        move.role is Role.ACTION and old.brief.known is None for move in at_fault
    )
    with contextlib.suppress(ScriptError):
        old, new = _without_fixed_input(old, new, at_fault, failed)
    matching = Matching(old.outlines, new.outlines)
    if matching.deleted:
        raise PolicyViolation(f'the test "{matching.deleted[0].name}" is gone from the new attempt', _QUESTION)
    for was, now in matching.pairs:
        if failed and failed.reason in _TARGET_WAS_WRONG:
            was = _with_corrected_targets(was, now, at_fault)
        for finding in weakenings(was, now):
            # Where an action could not be done, the test may have begun on the wrong page.
            is_start_fixed = finding.change is ChangeKind.START_CHANGED and is_way_wrong
            if not is_start_fixed:
                raise PolicyViolation(_in_words(finding), _QUESTION)


def judge_after_error(broken: str, text: str) -> None:
    """A script with an error cannot be compared as a whole. Its sound checks must stay. Raises PolicyViolation."""
    before, after = ([one for one in statements_in(script) if VERBS[one.keyword].asserts] for script in (broken, text))
    offered = [VariableScope().meaning_of(one, None) for one in after]
    for statement in before:
        was = VariableScope().meaning_of(statement, None)
        has_variable = any(value.references() for value in statement.all_values()) or statement.option("from")
        if not has_variable and not any(was == now or _asks_no_less(was, now) for now in offered):
            raise PolicyViolation(f"a check is removed or changed: {statement.source}", _QUESTION)


def _in_words(finding: Weakening) -> str:
    quotes = (f"{word} {quote.text}" for word, quote in (("was", finding.before), ("now", finding.after)) if quote)
    return f"{finding.message} ({'; '.join(quotes)})"


def _is_input(move: OutlineLine) -> bool:
    return (
        move.role is Role.ACTION
        and VERBS[move.keyword].family in (Family.INPUT, Family.WINDOW)
        and not move.is_optional
    )


def _words_of(move: OutlineLine) -> set[str]:
    return {plain(text) for target in move.meaning.targets for key, text in target[0] if key in (*WORD_KEYS, "testid")}


def _without_fixed_input(
    old: CandidateScript, new: CandidateScript, at_fault: list[OutlineLine], failed: CommandResult | None
) -> tuple[CandidateScript, CandidateScript]:
    """Less the actions that were missing, and less the one that failed if it was replaced, or was a guess."""
    journey = old.brief.journey
    before, after = ({move.meaning for move in side.moves()} for side in (old, new))
    vanished = [move for move in old.moves() if move.meaning not in after and _is_input(move)]
    replaced = [move for move in vanished if move in at_fault and not expected_by(move.meaning)]
    # The guard lets input have another target by itself.
    edited = {(move.keyword, move.meaning.rest) for move in vanished if move not in replaced}
    used = [(move.keyword, _words_of(move)) for move in old.moves() if _is_input(move) and move not in replaced]
    is_action_at_fault = any(move.role is Role.ACTION for move in at_fault)
    has_shown_other = bool(failed and failed.reason is Reason.MISMATCH) and not is_action_at_fault

    def was_missing(action: OutlineLine) -> bool:
        if action.keyword == "goto":
            return is_action_at_fault
        words = _words_of(action)
        if not _is_input(action) or (action.keyword, action.meaning.rest) in edited:
            return False
        if any(keyword == action.keyword and words & others for keyword, others in used):
            return False
        # More input could hide that the app has shown something else, unless the journey asks for it.
        values = [text for _, text in action.meaning.rest if action.keyword in ("type", "select")]
        is_asked_for = all(says(journey, text) for text in (*words, *values)) and (words or not action.meaning.targets)
        return bool(is_asked_for) or not has_shown_other

    added: set[int] = set()
    for outline in new.outlines:
        for at, stretch in enumerate(outline.stretches):
            action = stretch.action
            checks = next((one.checks for one in outline.stretches[at:] if one.checks), [])
            is_vouched = replaced or not checks or not all(is_of_absence(check.meaning) for check in checks)
            is_new = (
                action
                and action.keyword != "start"
                and action.meaning not in before
                and action.quote.file == old.brief.file
            )
            if action and is_new and is_vouched and was_missing(action):
                added.add(action.quote.line or 0)
            elif action and is_new and has_shown_other:
                raise PolicyViolation(f"{action.quote.text} is added after the app has shown something else", _QUESTION)
    guessed = (move for move in replaced if _words_of(move) and not any(says(journey, one) for one in _words_of(move)))
    return old.without({move.quote.line or 0 for move in (replaced if added else guessed)}), new.without(added)


def _with_corrected_targets(old: Outline, new: Outline, at_fault: list[OutlineLine]) -> Outline:
    """The old outline, as if the check that failed, and others of its target, had had the new one's target."""
    wrong = {move.meaning.targets for move in at_fault if move.role is not Role.ACTION}
    had = {move.meaning for move in old.moves()}
    offered = [move.meaning for move in new.moves() if move.meaning not in had and move.role is not Role.ACTION]

    def corrected(move: OutlineLine) -> OutlineLine:
        if move.meaning.targets not in wrong or is_of_absence(move.meaning):
            return move
        twin = next((one for one in offered if _asks_no_less(move.meaning, one)), None)
        return dataclasses.replace(move, meaning=twin) if twin else move

    stretches = (dataclasses.replace(one, moves=tuple(map(corrected, one.moves))) for one in old.stretches)
    return dataclasses.replace(old, stretches=tuple(stretches))


def _asks_no_less(was: Meaning, now: Meaning) -> bool:
    if (was.keyword, was.profile) != (now.keyword, now.profile) or is_on_any_page(now) or is_of_absence(now):
        return False
    wanted, offered = expected_by(was), expected_by(now)
    if was.form not in ("visible", "shown", "text") or now.form not in ("visible", "shown", "text"):
        return (was.form, was.rest) == (now.form, now.rest) and wanted == offered
    # Its words are the assertion. They may move from a name to a text, and may not be loosened.
    return all(
        any(says(text, words) and says(words, text) and _looseness(other) <= _looseness(key) for other, text in offered)
        for key, words in wanted
    ) and (bool(wanted) or now.form == "visible")


def _looseness(key: str) -> int:
    is_of_part = "~" in key or key in ("has", "contains")
    return 4 if key.endswith("matches") else 2 * is_of_part + key.endswith(("-i", "~i"))
