"""What makes a context pretend what its options say."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urlsplit

from pytest_aite.browser.driver import ContextOptions
from pytest_aite.browser.emulation import Emulation
from pytest_aite.browser.errors import Unsupported
from pytest_aite.drivers.firefox.connection import Json
from pytest_aite.drivers.firefox.preferences import Preferences
from pytest_aite.drivers.sources import clock_start, locale_script, source_of
from pytest_aite.language.devices import Device
from pytest_aite.support.access import ProxyRoute

_ALLOW, _DENY = 1, 2
_PROMPTED = {
    "geolocation": "geo",
    "notifications": "desktop-notification",
    "camera": "camera",
    "microphone": "microphone",
}
_OTHER_PERMISSIONS: dict[str, Preferences] = {
    "clipboard-read": {"dom.events.testing.asyncClipboard": True},
    "clipboard-write": {},
    "persistent-storage": {"dom.storageManager.prompt.testing": True, "dom.storageManager.prompt.testing.allow": True},
    "screen-wake-lock": {},
}
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080}


def privileged_settings(options: ContextOptions, version: str, advanced_ms: float = 0) -> Json:
    """For what BiDi has no command for. They hold in all of Firefox while the context is used. Raises Unsupported."""
    wanted, access = options.emulation, options.access
    in_workers = source_of("firefox/page-sockets.js")
    if wanted.clock_offset is not None:
        in_workers += f"{source_of('page-clock.js')}\n{start_of_clock(wanted, advanced_ms)}"
    if wanted.locale:
        in_workers += locale_script(wanted.locale)
    return {
        "preferences": _preferences(options, version),
        "headers": {"origins": sorted(access.origins), "headers": access.headers},
        "workers": {"source": in_workers, "timezone": wanted.timezone},
    }


def start_of_clock(wanted: Emulation, advanced_ms: float) -> str:
    return clock_start(round((wanted.clock_offset or 0) * 1000), advanced_ms)


def _preferences(options: ContextOptions, version: str) -> Preferences:
    wanted, chosen = options.emulation, Preferences()
    if lacking := sorted(wanted.permissions - _PROMPTED.keys() - _OTHER_PERMISSIONS.keys()):
        raise Unsupported(f"Firefox cannot be given the permission {lacking[0]}")
    for name, own_name in _PROMPTED.items():
        chosen[f"permissions.default.{own_name}"] = _ALLOW if name in wanted.permissions else _DENY
    for name in wanted.permissions:
        chosen |= _OTHER_PERMISSIONS.get(name, {})
    chosen["layout.css.prefers-color-scheme.content-override"] = int(wanted.color_scheme != "dark")
    chosen["ui.prefersReducedMotion"] = int(bool(wanted.reduces_motion))
    # BiDi's own overrides do not reach every kind of worker.
    if wanted.locale:
        chosen["intl.accept_languages"] = ",".join(dict.fromkeys([wanted.locale, wanted.locale.partition("-")[0]]))
    if wanted.device:
        chosen["general.useragent.override"] = _user_agent(wanted.device, version)
    return chosen | (_of_proxy(options.access.proxy) if options.access.proxy else {})


def _of_proxy(proxy: ProxyRoute) -> Preferences:
    parts = urlsplit(proxy.server)
    address = f"{parts.netloc if parts.port else f'{parts.netloc}:{_DEFAULT_PORTS[parts.scheme]}'}"
    route = f"{ {'http': 'PROXY'}.get(parts.scheme, parts.scheme.upper()) } {address}"
    # Only a proxy script can name a proxy that is reached by HTTPS.
    bypassed = " || ".join([*(f'shExpMatch(host, "{one}")' for one in proxy.bypass), "false"])
    script = f'function FindProxyForURL(url, host) {{ return {bypassed} ? "DIRECT" : "{route}"; }}'
    return {
        "network.proxy.type": 2,
        "network.proxy.autoconfig_url": f"data:text/plain,{script}",
        "network.proxy.allow_hijacking_localhost": proxy.takes_loopback,
        "network.proxy.failover_direct": False,
    }


def commands_for(wanted: Emulation) -> Iterator[tuple[str, Json]]:
    """Each is to be sent with the context's `userContexts`."""
    if wanted.locale:
        yield "emulation.setLocaleOverride", {"locale": wanted.locale}
    if wanted.timezone:
        yield "emulation.setTimezoneOverride", {"timezone": wanted.timezone}
    if place := wanted.geolocation:
        coordinates = {"latitude": place[0], "longitude": place[1], "accuracy": 10}
        yield "emulation.setGeolocationOverride", {"coordinates": coordinates}
    if device := wanted.device:
        width, height = device.screen
        kind = "landscape-primary" if width > height else "portrait-primary"
        yield "emulation.setScreenSettingsOverride", {"screenArea": {"width": width, "height": height}}
        yield "emulation.setScreenOrientationOverride", {"screenOrientation": {"natural": "portrait", "type": kind}}


def _user_agent(device: Device, version: str) -> str:
    if not device.android:
        return device.user_agent(version)
    release, form = f"{version.partition('.')[0]}.0", "Mobile" if device.is_phone else "Tablet"
    return f"Mozilla/5.0 (Android {device.android}; {form}; rv:{release}) Gecko/{release} Firefox/{release}"
