"""What a context pretends to be."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_aite.language.devices import Device


@dataclass(frozen=True)
class Emulation:
    device: Device | None = None
    locale: str | None = None
    timezone: str | None = None
    color_scheme: str | None = None
    reduces_motion: bool | None = None
    geolocation: tuple[float, float] | None = None
    permissions: frozenset[str] = frozenset()
    clock_offset: float | None = None
    """Seconds by which the page's time is ahead of ours. Without it, the page's clock is left alone."""
