"""The conditions that are judged from what the browser has recorded: requests, downloads and errors."""

from __future__ import annotations

import time
from collections.abc import Callable

from pytest_aite.browser.network.inflight import StepRequest
from pytest_aite.engine.assertions.conditions import MatchResult
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.values.texts import fits
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.support.credentials import redact_text
from pytest_aite.support.text import encoding_of
from pytest_aite.support.urls import url_holds

IDLE_SECONDS = 0.5
_MAX_LISTED = 5
_MAX_SHOWN_BYTES = 100_000


def _request(ctx: CommandContext) -> MatchResult:
    command, made = ctx.command, ctx.context.test.inflight.made_in_step()
    method, part, status, count = (
        command.values[0],
        command.option("url~"),
        command.option("status"),
        command.option("count"),
    )
    to_url = [request for request in made if url_holds(request.url, part)]
    sent = [request for request in to_url if request.method == method]
    fitting = [request for request in sent if status in (None, request.status)]
    # To a check that it was not made, a request that failed was made all the same.
    needs_success = status is None and count != 0 and not has_trait(command.statement.keyword, Trait.NEGATES)
    failed = [request.last_hop for request in fitting if needs_success and request.last_hop.has_failed]
    # One that is still unanswered may yet fail, change the count, or be the one that must not happen.
    awaited = (request.last_hop if needs_success else request for request in sent)
    unanswered = [request for request in awaited if request.is_unanswered and (needs_success or status is not None)]
    if count is None:
        holds = len(fitting) > len(failed) + len(unanswered) * needs_success
    else:
        holds = len(fitting) == count and not failed and not unanswered
    wanted = f"{'' if count is None else f'{count} × '}{method} …{part}…{f' → {status}' if status else ''}"
    others = [f"{one.method} {one.url} → {_outcome(one)}" for one in (to_url or made)[-_MAX_LISTED:]]
    message = f"the page made {len(fitting) or 'no'} such request{'s' * (len(fitting) > 1)} during this step"
    if fitting and count in (None, len(fitting)) and (failed or unanswered):
        message += f", and it failed with {_outcome(failed[-1])}" if failed else ", and got no answer"
    not_applicable = bool(unanswered) and not holds and (count is None or len(fitting) <= count)
    return MatchResult(holds, message, wanted, ", ".join(others) or "no request", not_applicable=not_applicable)


def _outcome(request: StepRequest) -> str:
    return str(request.error if (request.status or 0) < 400 and request.error else request.status or "no answer")


def _download(ctx: CommandContext) -> MatchResult:
    command, begun = ctx.command, ctx.context.test.downloads.of_step
    key, name = command.one_of("name", "name~") or ("", "")
    download = next((one for one in reversed(begun) if fits(key, name, one.name)), None)
    if download is None:
        found = ", ".join(one.name for one in begun) or "no download"
        return MatchResult(False, "no download of that name began during this step", name, found)
    if download.refusal:
        return MatchResult(False, f"{download.name} was stopped: {download.refusal}", "finished", "stopped")
    if download.state != "completed" or not download.path.exists():
        is_cancelled = download.state == "canceled"
        found = "broken off" if is_cancelled else "under way"
        return MatchResult(
            False, f"{download.name} has not finished", "finished", found, not_applicable=not is_cancelled
        )
    size = download.path.stat().st_size
    if command.option("size", size) != size or command.option("size-min", 0) > size:
        wanted = command.option("size", f"at least {command.option('size-min')}")
        return MatchResult(False, f"{download.name} has another size", f"{wanted} bytes", f"{size} bytes")
    if (part := command.option("contains")) is None:
        return MatchResult(True, "", name, download.name)
    data = download.path.read_bytes()
    text = data.decode(encoding_of(data), errors="replace").replace("\r\n", "\n")
    found = text if size <= _MAX_SHOWN_BYTES else f"{size} bytes"
    return MatchResult(part in text, f"{download.name} does not contain what is wanted", part, found)


def _no_errors(ctx: CommandContext) -> MatchResult:
    errors = list(dict.fromkeys(ctx.context.test.console.errors()))
    found = "; ".join(redact_text(ctx.secrets.redact(error)) for error in errors[:_MAX_LISTED])
    return MatchResult(not errors, "the page has raised errors", "no errors", found or "none")


def _network_idle(ctx: CommandContext) -> MatchResult:
    inflight = ctx.context.test.inflight
    # A request that an action is about to cause has not been seen yet.
    is_quiet = time.monotonic() - max(inflight.quiet_since, ctx.session.last_action_at) >= IDLE_SECONDS
    still_open = ", ".join(f"{one.method} {one.url}" for one in list(inflight.open.values())[:_MAX_LISTED])
    return MatchResult(is_quiet and not inflight.open, "the network was not idle for 500 ms", None, still_open or None)


EVENT_CONDITIONS: dict[str, Callable[[CommandContext], MatchResult]] = {
    "request": _request,
    "download": _download,
    "no-errors": _no_errors,
    "network-idle": _network_idle,
}
