"""Reads the values of the browser headers, which the config has too. Each function raises ValueError."""

from __future__ import annotations

import functools
import re
from datetime import datetime

from pytest_aite.support.text import did_you_mean, quote

PERMISSIONS = """accelerometer background-sync camera clipboard-read clipboard-write geolocation gyroscope
    idle-detection local-fonts magnetometer microphone midi notifications payment-handler persistent-storage
    screen-wake-lock storage-access window-management""".split()


def read_locale(text: str) -> str:
    found = re.fullmatch(
        r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?", text.strip(), re.IGNORECASE | re.ASCII
    )
    if not found:
        raise ValueError(f"{quote(text)} is not a locale such as de-DE or fr")
    language, script, region = found.groups("")
    return "-".join(filter(None, (language.lower(), script.title(), region.upper())))


@functools.cache
def _zones() -> dict[str, str]:
    import zoneinfo

    return {name.lower(): name for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})}


def read_timezone(text: str) -> str:
    if zone := _zones().get(text.strip().lower()):
        return zone
    city = f"/{text.strip().lower().replace(' ', '_')}"
    of_city = next((f'did you mean "{zone}"?' for name, zone in _zones().items() if name.endswith(city)), None)
    hint = of_city or did_you_mean(text, _zones().values()) or "try UTC or Europe/Berlin"
    raise ValueError(f"{quote(text)} is no time zone: {hint}")


def read_permission(text: str) -> str:
    if text.lower() not in PERMISSIONS:
        hint = did_you_mean(text, PERMISSIONS) or f"they are {', '.join(PERMISSIONS)}"
        raise ValueError(f"{quote(text)} is no permission: {hint}")
    return text.lower()


def read_degrees(text: str, *, most: int) -> float:
    number = text.strip().removesuffix(",")
    if not re.fullmatch(r"[-+]?[0-9]{1,3}(\.[0-9]{1,20})?", number) or abs(float(number)) > most:
        raise ValueError(f"{quote(text)} is not a number of degrees from -{most} to {most}")
    return float(number)


def read_time(text: str) -> datetime:
    """Without an offset, it is in the test's time zone."""
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f"{quote(text)} is not a time such as 2031-03-04T10:00") from None
