"""What one observation says about one layer."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_aite.results.diagnosis import Blame, Layer, LayerState
from pytest_aite.results.records import ConsoleMessage, RequestRecord

LAYERS = tuple(layer for layer in Layer if layer is not Layer.UNKNOWN)
NETWORK = (Layer.LINK, Layer.ROUTE, Layer.DNS, Layer.TCP, Layer.TLS)


@dataclass(frozen=True)
class LayerFinding:
    layer: Layer
    state: LayerState
    text: str
    blame: Blame = Blame.UNCLEAR
    about: RequestRecord | ConsoleMessage | None = None
    is_remark: bool = False
    """It adds to the grounds, and has no bearing on the layer's state."""

    @property
    def is_fault(self) -> bool:
        return self.state in (LayerState.FAILED, LayerState.SUSPECT)


def span(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"
