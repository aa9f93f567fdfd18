"""Signs in, by a profile or by a form, and again when the session is lost."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import urljoin

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Control, PageSnapshot
from pytest_aite.engine.locators.readiness import not_allowed
from pytest_aite.engine.standalone import open_page
from pytest_aite.report.terminal import headline
from pytest_aite.support.url_purposes import is_sign_in, names_a_way_back
from pytest_aite.support.urls import host_in, origin_of, parts_of
from pytest_aite.tools.explore.actor import ActionFailed, Actor, goto
from pytest_aite.tools.explore.models import ExploreError

MAX_SIGN_INS_AGAIN = 3
_MAX_PAGES = 5
_SIGN_IN = re.compile(r"\b(log|sign) ?-?(in|on)\b|\bsso\b", re.IGNORECASE)
_ONWARD = re.compile(r"^(next|continue|submit|(log|sign) ?-?(in|on))$", re.IGNORECASE)
_LINGER_SECONDS = 0.5


@dataclass(frozen=True)
class Credentials:
    """The names of environment variables."""

    user: str | None
    password: str


def sign_in_fields(snapshot: PageSnapshot) -> list[Control]:
    """Those of a form that asks for a name, a password or both, and for nothing else."""
    typed = [one for one in snapshot.controls if one.kind == "text" and one.is_enabled and not one.is_read_only]
    typed = [one for one in typed if one.is_reachable and not purposes.is_search(one)]
    passwords = [one for one in typed if one.type == "password"]
    fields = [one for one in typed if not passwords or one.group == passwords[0].group]
    buttons = [
        one.name for one in snapshot.controls if fields and one.group == fields[0].group and one.role == "button"
    ]
    is_called_so = is_sign_in(snapshot.url) or _SIGN_IN.search(" ".join([snapshot.heading, snapshot.title]))
    if not passwords:
        return fields if len(fields) == 1 and is_called_so else []
    is_new = len(passwords) > 1 or "new-password" in passwords[0].limits.get("autocomplete", "")
    # In another language, only its shape tells.
    is_likely = is_called_so or any(map(_SIGN_IN.search, buttons)) or (len(fields) == 2 and len(snapshot.controls) < 10)
    return fields if is_likely and not is_new and len(fields) <= 2 else []


def leads_to_sign_in(control: Control) -> bool:
    return control.kind == "other" and _SIGN_IN.search(control.name) is not None and len(control.name) < 40


def _waits_for_arrival(landing: str, form: str, password_field: str) -> Iterator[str]:
    """So that a script's next `goto` does not cut the sign-in short. A heading may greet by the time of day."""
    yield f"wait {password_field} gone"
    if parts_of(landing)[:3] != parts_of(form)[:3]:
        parts = ("[^/]+" if re.search(r"\d", part) else re.escape(part) for part in parts_of(landing).path.split("/"))
        yield f'wait url matches:"^[^/]+//[^/]+{"/".join(parts)}([?#]|$)"'


class Authenticator:
    def __init__(self, actor: Actor, credentials: Credentials | None) -> None:
        self.commands: list[str] = []
        """Those that signed in by the form."""
        self.is_signed_in = False
        self.landing: str | None = None
        """The URL at which the latest sign-in has ended."""
        self.on_page: Callable[[], object] = lambda: None
        """Hears of each page of the first sign-in by a form."""
        self._actor, self._credentials = actor, credentials
        self._profile = actor.commands.default_profile
        self._door = actor.scope.start
        self._times_again, self._password_field = 0, ""
        actor.kept_storage.keeps_all = self._profile is not None
        actor.request_filter.has_identity = self.has_identity

    @property
    def has_identity(self) -> bool:
        return bool(self._profile or self._credentials)

    def is_signed_out(self, snapshot: PageSnapshot | None) -> bool:
        actor = self._actor
        frames = actor.context.page.frames
        is_sent_away = any(is_sign_in(url) or names_a_way_back(url) for url in actor.request_filter.turned_back)
        return (
            is_sent_away or frames.document_of(frames.main).status == 401 or bool(snapshot and sign_in_fields(snapshot))
        )

    def sign_in(self, asked_url: str | None = None) -> None:
        """At the start, or after a page has asked for it. Raises ExploreError."""
        was_signed_in = self.is_signed_in
        self._door = self._door if was_signed_in else asked_url or self._door
        with self._signing_in():
            if was_signed_in and not self._is_wanted(self._open_door()):
                return
            if was_signed_in and self._times_again == MAX_SIGN_INS_AGAIN:
                raise ExploreError(f"the session was lost again, after signing in {MAX_SIGN_INS_AGAIN} more times")
            self._times_again += was_signed_in
            self.is_signed_in = (self._profile is not None and self._by_profile()) or self._by_form()
            if self.is_signed_in:
                self.landing = self._actor.context.page.url
                self._actor.run(lambda ctx: self._actor.kept_storage.keep_what_is_there(ctx, self._actor.scope))

    @contextlib.contextmanager
    def _signing_in(self) -> Iterator[None]:
        request_filter, kept_storage = self._actor.request_filter, self._actor.kept_storage
        request_filter.is_signing_in, kept_storage.keeps_all = True, True
        try:
            yield
        except ActionFailed as failed_action:
            refused = request_filter.turned_back and not_allowed(request_filter.turned_back[-1])
            cause = refused or f"{failed_action.command}: {failed_action}"
            raise ExploreError(f"signing in failed: {cause}{self._about_stopped()}") from None
        except ExploreError as error:
            raise ExploreError(f"{error}{self._about_stopped()}") from None
        finally:
            request_filter.is_signing_in, kept_storage.keeps_all = (
                False,
                self._profile is not None and not self.is_signed_in,
            )

    def _about_stopped(self) -> str:
        stopped = self._actor.request_filter.stopped[-1:]
        return "".join(
            f"\n{one.method} {one.url} was stopped. If signing in needs it, give --submit."
            for one in stopped
            if one.method
        )

    def _open_door(self) -> PageSnapshot:
        try:
            self._actor.replay([goto(self._door)])
        except ActionFailed as failed_action:
            if failed_action.failure.found not in ("401", "403"):
                raise
            self._actor.history[-1] += f" status:{failed_action.failure.found}"
        return self._look()

    def _look(self) -> PageSnapshot:
        snapshot = self._actor.look(PageSnapshot, _LINGER_SECONDS)
        if turned_back := self._actor.request_filter.turned_back:
            raise ExploreError(f"signing in failed: {not_allowed(turned_back[-1])}")
        return snapshot

    def _is_wanted(self, snapshot: PageSnapshot) -> bool:
        is_abroad = origin_of(snapshot.url) != origin_of(self._actor.scope.start)
        return is_abroad or self.is_signed_out(snapshot) or any(map(leads_to_sign_in, snapshot.controls))

    def _by_profile(self) -> bool:
        actor, session = self._actor, self._actor.commands.session
        session.is_prepared = session.has_signed_in = session.has_had_session = session.has_navigated = (
            session.is_checked
        ) = False
        actor.commands.test.timeout = actor.commands.options.timeout
        actor.request_filter.is_running_login = lambda: session.has_signed_in
        failed = open_page(actor.runner, self._door)
        actor.request_filter.is_running_login = lambda: False
        snapshot = None if failed else self._look()
        # A sign-in page may show its form to a person who is signed in.
        if snapshot and self.is_signed_out(snapshot) and is_sign_in(self._door) and not self.is_signed_in:
            self._door = urljoin(self._door, actor.scope.prefix)
            actor.replay([goto(self._door)])
            snapshot = self._look()
        if snapshot and not self.is_signed_out(snapshot) and origin_of(snapshot.url) == origin_of(actor.scope.start):
            return True
        if self._credentials and not session.awaits_check:
            return False
        cause = headline(failed) if failed else "it is signed out"
        raise ExploreError(f'the profile "{self._profile}" cannot be used: {cause}. See aite profile --help')

    def _by_form(self) -> bool:
        """False if nothing asks for a sign-in. A password is sent once only, since more tries may lock the account."""
        actor, snapshot = self._actor, self._open_door()
        if not self._is_wanted(snapshot):
            return False
        has_sent_password, form = False, snapshot.url
        for _ in range(_MAX_PAGES):
            fields = sign_in_fields(snapshot)
            if has_sent_password and (fields or origin_of(snapshot.url) != origin_of(actor.scope.start)):
                break
            if not self.commands:
                self.on_page()
            if has_sent_password:
                history, waits = list(actor.history), _waits_for_arrival(snapshot.url, form, self._password_field)
                self.commands = [*history, *(f"{wait} timeout:15s" for wait in waits if self._holds(wait))]
                return True
            form = snapshot.url
            if fields:
                has_sent_password = self._fill(snapshot, fields)
            elif entrance := next(filter(leads_to_sign_in, snapshot.controls), None):
                actor.do(f"click {self._target(entrance)}")
            else:
                raise ExploreError(f"signing in failed: there is no sign-in form at {snapshot.url}. Use --profile")
            snapshot = self._look()
        said = next((f' It says "{one.text}"' for one in snapshot.messages), "")
        cause = (
            "still asks for it" if sign_in_fields(snapshot) else "wants more than a name and a password: use --profile"
        )
        raise ExploreError(f"signing in failed: the page at {host_in(snapshot.url)} {cause}.{said}")

    def _holds(self, wait: str) -> bool:
        with contextlib.suppress(ActionFailed):
            self._actor.do(f"{wait} timeout:2s")
            return True
        return False

    def _fill(self, snapshot: PageSnapshot, fields: list[Control]) -> bool:
        """Whether the password was sent."""
        assert self._credentials
        actor, user, password = self._actor, self._credentials.user, self._credentials.password
        for field in fields:
            if field.type != "password" and not user:
                raise ExploreError(f"the sign-in form asks for {field.label}: name its variable with --user-env")
            value = f"${{secret.{password}}}" if field.type == "password" else f"${{env.{user}}}"
            target = self._target(field)
            self._password_field = target if field.type == "password" else self._password_field
            actor.do(f'type {target} "{value}"')
        buttons = [one for one in snapshot.controls if one.role == "button" and one.group == fields[0].group]
        button = next((one for one in buttons if _ONWARD.match(one.name)), None) or next(
            (one for one in buttons if one.is_submit), None
        )
        actor.do(f"click {self._target(button)}" if button else f"press Enter {self._target(fields[-1])}")
        return any(field.type == "password" for field in fields)

    def _target(self, control: Control) -> str:
        if not (target := self._actor.targets([control.id]).get(control.id)):
            raise ExploreError(f"signing in failed: no target leads to {control.label}")
        return target
