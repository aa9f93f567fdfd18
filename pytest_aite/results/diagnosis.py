"""What is concluded about a failure, and the evidence that is kept of it. It is part of run.json."""

from __future__ import annotations

from enum import StrEnum

from pydantic import BaseModel, ConfigDict


class Layer(StrEnum):
    """From the lowest to the highest."""

    MACHINE = "machine"
    LINK = "link"
    ROUTE = "route"
    DNS = "dns"
    TCP = "tcp"
    TLS = "tls"
    HTTP = "http"
    BROWSER = "browser"
    PAGE = "page"
    UI = "ui"
    UNKNOWN = "unknown"


BELOW_THE_APP = (Layer.MACHINE, Layer.LINK, Layer.ROUTE, Layer.DNS, Layer.TCP, Layer.TLS)


class LayerState(StrEnum):
    OK = "ok"
    SUSPECT = "suspect"
    FAILED = "failed"
    NOT_CHECKED = "not-checked"


class Blame(StrEnum):
    """Where to look first."""

    APP = "app"
    SCRIPT = "script"
    NETWORK = "network"
    MACHINE = "machine"
    DATA = "data"
    UNCLEAR = "unclear"


_CULPRITS = {
    Blame.APP: "the app",
    Blame.SCRIPT: "the script",
    Blame.NETWORK: "the network",
    Blame.MACHINE: "this machine",
    Blame.DATA: "the test's data or session",
}


class _DiagnosisModel(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class LayerStatus(_DiagnosisModel):
    layer: Layer
    state: LayerState
    applies: bool = True
    """One that does not apply is `not-checked`, and does not keep the diagnosis from saying `ui`."""
    grounds: list[str]


class SeenRedirect(_DiagnosisModel):
    status: int
    url: str
    method: str | None = None


class SeenRequest(_DiagnosisModel):
    method: str
    url: str
    kind: str
    redirects: list[SeenRedirect] = []
    """The URLs that sent it on to `url`."""
    status: int | None = None
    error: str | None = None
    before_ms: int
    """How long before the failure it began."""
    duration_ms: int | None = None
    """Missing if it was still open."""
    headers: dict[str, str] = {}
    """Those of the response that are on a fixed list."""
    address: str | None = None
    security: str | None = None
    body: str | None = None
    """The redacted beginning of a failed API call's response."""
    is_in_other_tab: bool = False
    profile: str | None = None
    """Set if it is not that of the failed command."""
    fault: Layer | None = None
    noise: str | None = None
    """Why it is not counted."""


class SeenMessage(_DiagnosisModel):
    kind: str
    text: str
    place: str | None = None
    before_ms: int
    fault: Layer | None = None
    noise: str | None = None


class Diagnosis(_DiagnosisModel):
    likely: Layer
    blame: Blame
    is_sure: bool = False
    """A fault was seen that explains the failure."""
    summary: str
    also_seen: list[str] | None = None
    """What else the page showed that may bear on the failure."""
    suggestion: list[str] | None = None
    """Lines that could stand in place of the failed one. Their targets were tried on the page."""
    since_last_pass: list[str] | None = None
    """What differs from the test's last passing run, up to this command. Missing if there is no record of one."""
    ladder: list[LayerStatus] = []
    """The lowest layer first."""
    security: str | None = None
    """The page's security state."""
    requests: list[SeenRequest] = []
    """The faults first, then the other related ones, then failures that are noise."""
    messages: list[SeenMessage] = []
    left_out: int = 0
    """Further requests and messages, past the limits."""

    def in_brief(self) -> Diagnosis:
        return Diagnosis(likely=self.likely, blame=self.blame, is_sure=self.is_sure, summary=self.summary)

    @property
    def verdict(self) -> str:
        """Who is at fault, in a few words."""
        if self.blame is Blame.UNCLEAR:
            return "the app or the script" if self.likely is Layer.UI else "cannot tell"
        return f"{'' if self.is_sure else 'probably '}{_CULPRITS[self.blame]}"
