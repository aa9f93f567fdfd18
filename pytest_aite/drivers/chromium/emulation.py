"""The commands that make a page, a frame or a worker pretend what its context's options say."""

from __future__ import annotations

import json
from collections.abc import Iterator

from mycdp import browser, emulation, network, page, runtime

from pytest_aite.browser.emulation import Emulation
from pytest_aite.drivers.chromium.connection import CdpCommand
from pytest_aite.drivers.chromium.settings import ContextSettings
from pytest_aite.drivers.sources import locale_script
from pytest_aite.language.devices import Device

_TOUCH_POINTS = 5
_NOTIFICATIONS_GRANTED = (
    'globalThis.Notification && Object.defineProperty(Notification, "permission", {value: "granted"})'
)
"""The shell shows none, and so says "denied" there whatever the permission is."""


def of_process(wanted: Emulation) -> Iterator[CdpCommand]:
    """They hold for a whole renderer, until the session that came first ends. A later one's may be refused."""
    if wanted.locale:
        yield emulation.set_locale_override(wanted.locale)
    if wanted.timezone:
        yield emulation.set_timezone_override(wanted.timezone)


def of_any_session(settings: ContextSettings) -> Iterator[CdpCommand]:
    wanted = settings.options.emulation
    device, locale = wanted.device, wanted.locale
    if device or locale:
        languages = locale and ",".join(dict.fromkeys([locale, locale.partition("-")[0]]))
        agent = device.user_agent(settings.version) if device else ""
        platform = None if not device else "Linux armv81" if device.android else device.name.split()[0]
        hints = _client_hints(device, settings.version) if device and device.android else None
        yield emulation.set_user_agent_override(agent, languages, platform, hints)
    if settings.is_offline:
        yield connection_state(is_offline=True)


def of_pop_up(wanted: Emulation) -> Iterator[CdpCommand]:
    if wanted.locale:
        yield page.add_script_to_evaluate_on_new_document(locale_script(wanted.locale))


def of_shared_worker(settings: ContextSettings) -> Iterator[CdpCommand]:
    """Chrome changes the user agent of its requests, but not the one that its script reads."""
    if device := settings.options.emulation.device:
        agent = json.dumps(device.user_agent(settings.version))
        yield runtime.evaluate(f'Object.defineProperty(navigator, "userAgent", {{value: {agent}}})', silent=True)


def of_frame(settings: ContextSettings) -> Iterator[CdpCommand]:
    wanted = settings.options.emulation
    if settings.is_shell and "notifications" in wanted.permissions:
        yield page.add_script_to_evaluate_on_new_document(_NOTIFICATIONS_GRANTED)
    motion = {True: "reduce", False: "no-preference", None: None}[wanted.reduces_motion]
    media = {"prefers-color-scheme": wanted.color_scheme, "prefers-reduced-motion": motion}
    if features := [emulation.MediaFeature(name, value) for name, value in media.items() if value]:
        yield emulation.set_emulated_media(features=features)
    if wanted.device:
        yield emulation.set_touch_emulation_enabled(True, _TOUCH_POINTS)
        # A phone's scrollbars fade away, which would make screenshots differ.
        yield emulation.set_scrollbars_hidden(True)
    if wanted.geolocation:
        yield emulation.set_geolocation_override(*wanted.geolocation, accuracy=10)


def metrics(viewport: tuple[int, int], device: Device | None) -> CdpCommand:
    if not device:
        return emulation.set_device_metrics_override(*viewport, 1, False)
    width, height = map(max, device.screen, viewport)
    orientation = ("landscapePrimary", 90) if viewport[0] > viewport[1] else ("portraitPrimary", 0)
    return emulation.set_device_metrics_override(
        *viewport,
        device.pixel_ratio,
        True,
        screen_width=width,
        screen_height=height,
        screen_orientation=emulation.ScreenOrientation(*orientation),
    )


def grants(settings: ContextSettings, context: browser.BrowserContextID | None) -> Iterator[CdpCommand]:
    # Chrome lets any page copy after a click, and the shell would refuse.
    for name in sorted({*settings.options.emulation.permissions, *["clipboard-write"] * settings.is_shell}):
        yield browser.set_permission(
            browser.PermissionDescriptor(name), browser.PermissionSetting.GRANTED, browser_context_id=context
        )


def connection_state(*, is_offline: bool) -> CdpCommand:
    return network.emulate_network_conditions(is_offline, 0, -1, -1)


def _client_hints(device: Device, version: str) -> emulation.UserAgentMetadata:
    return emulation.UserAgentMetadata(
        platform="Android",
        platform_version=device.android or "",
        architecture="",
        model=device.model,
        mobile=device.is_phone,
        brands=[emulation.UserAgentBrandVersion("Chromium", version.partition(".")[0])],
    )
