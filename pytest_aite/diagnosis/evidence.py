"""All that was observed up to a failure, as plain values."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field

from pytest_aite.diagnosis.page_facts import FailureFacts
from pytest_aite.results import Reason
from pytest_aite.results.records import ConsoleMessage, Redirect, RequestRecord
from pytest_aite.support.credentials import redact_body, redact_text, redact_urls
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.redaction import redacted

_MAX_SHOWN = 500
_MAX_SCANNED = 4000


@dataclass(frozen=True)
class Symptom:
    """How the command failed. Times are `time.monotonic()`."""

    reason: Reason | None
    """None where a URL is examined, and nothing has failed."""
    began: float
    ended: float
    keyword: str = ""
    form: str = ""
    target: str = ""
    """The words by which the command names what it looks for, and what it expects."""
    intent: str = ""
    """The step's name."""
    url_part: str | None = None
    """Of the request that a check is about."""
    wanted_status: int | None = None
    was_refused: bool = False
    """It was never carried out, as with a variable that is not set."""
    has_waited_out: bool = True
    """It failed at its deadline, so more time might have helped."""
    is_page_hung: bool = False
    is_browser_hung: bool = False
    look_alike: str | None = None
    """A target on the page that resembles the missing one."""
    lacks_download: bool = False
    download_refusal: str | None = None
    """Why we stopped a download, if one is being checked."""
    is_disk_full: bool = False

    @property
    def suggests_old_script(self) -> bool:
        return self.look_alike is not None or self.reason is Reason.AMBIGUOUS


@dataclass(frozen=True)
class Times:
    horizon: float = 0.0
    """What began before this is old: the app was seen to work since."""
    last_action: float = 0.0
    step: float = 0.0
    """The start of the failing step, or of the action that led to it if it had none of its own."""
    action_words: str = ""
    """Of the last action's target."""
    action_url: str = ""
    """The page on which that was taken."""


@dataclass(frozen=True)
class PageState:
    url: str = "about:blank"
    tab: str = ""
    loaders: frozenset[str] = frozenset()
    """Of the documents that the tab's frames show."""
    main_loader: str = ""
    is_error_page: bool = False
    asks_for_password: bool = False

    @property
    def has_loaded(self) -> bool:
        return self.url != "about:blank" and not self.is_error_page


@dataclass(frozen=True)
class Evidence:
    symptom: Symptom
    times: Times = field(default_factory=Times)
    page: PageState = field(default_factory=PageState)
    requests: tuple[RequestRecord, ...] = ()
    messages: tuple[ConsoleMessage, ...] = ()
    hosts: Hosts = field(default_factory=Hosts)
    noise: tuple[str, ...] = ()
    shown: FailureFacts = field(default_factory=FailureFacts)

    def redacted(self, hide_secrets: Callable[[str], str]) -> Evidence:
        """Whatever is concluded from the copy may be shown and stored."""

        def clean(text: str, redact: Callable[[str], str] = redact_urls) -> str:
            text = redact(hide_secrets(text).encode(errors="replace").decode()[:_MAX_SCANNED])
            return text if len(text) <= _MAX_SHOWN or redact is redact_body else f"{text[:_MAX_SHOWN]}…"

        def request(old: RequestRecord) -> RequestRecord:
            return dataclasses.replace(
                old,
                url=clean(old.url),
                redirects=tuple(Redirect(hop.status, clean(hop.url), hop.method) for hop in old.redirects),
                headers={name: clean(value) for name, value in old.headers.items()},
                security=old.security and clean(old.security),
                body=old.body and clean(old.body, redact_body),
            )

        def message(old: ConsoleMessage) -> ConsoleMessage:
            texts = {"text": clean(old.text, redact_text), "source": clean(old.source)}
            return dataclasses.replace(old, **texts, blocked_url=clean(old.blocked_url))  # type: ignore[arg-type]

        symptom = self.symptom
        return dataclasses.replace(
            self,
            symptom=dataclasses.replace(
                symptom,
                look_alike=symptom.look_alike and clean(symptom.look_alike),
                url_part=symptom.url_part and clean(symptom.url_part),
            ),
            times=dataclasses.replace(self.times, action_url=clean(self.times.action_url)),
            page=dataclasses.replace(self.page, url=clean(self.page.url)),
            requests=tuple(map(request, self.requests)),
            messages=tuple(map(message, self.messages)),
            shown=redacted(self.shown, lambda text: redact_urls(hide_secrets(text))),
        )
