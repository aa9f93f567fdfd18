"""The preferences with which Firefox starts. It adds its own for automation to those that are not set here."""

from __future__ import annotations

import json

from pytest_aite.browser.process import LaunchOptions

Preferences = dict[str, bool | int | str]

_QUIET: Preferences = {
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.aboutwelcome.enabled": False,
    "browser.crashReports.unsubmittedCheck.autoSubmit2": False,
    "browser.ml.chat.enabled": False,
    "browser.ml.linkPreview.enabled": False,
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "browser.safebrowsing.provider.google5.enabled": False,
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "media.gmp-manager.url": "data:,",
    "messaging-system.rsexperimentloader.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.http.speculative-parallel-limit": 0,
    "network.trr.mode": 5,
    "security.OCSP.enabled": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "telemetry.fog.test.localhost_port": -1,
    "toolkit.telemetry.server": "",
    # Firefox asks for a site's icon itself, and the request would count as the page's.
    "browser.chrome.site_icons": False,
}
_DRIVEN: Preferences = {
    # With a tab's frames in one process, input reaches each of them, and their reports keep their order.
    "fission.autostart": False,
    # Otherwise a key or a click whose page goes away is sent again, to the next page.
    "remote.retry-on-abort": False,
    # BiDi reports nothing when a page comes out of the back-forward cache.
    "browser.sessionhistory.max_total_viewers": 0,
    # Each pop-up is a tab, which stays behind its opener until a script switches to it.
    "browser.link.open_newwindow.restriction": 0,
    "browser.tabs.loadDivertedInBackground": True,
    "dom.disable_open_during_load": True,
    "dom.min_background_timeout_value": 4,
    "dom.min_background_timeout_value_without_budget_throttling": 4,
    "dom.timeout.enable_budget_timer_throttling": False,
    # A script that has been reported as hanging can be stopped.
    "dom.ipc.reportProcessHangs": True,
    "dom.max_script_run_time": 1,
    "dom.max_script_run_time.require_critical_input": False,
    # These would open a part of Firefox's own window, which takes the focus.
    "accessibility.typeaheadfind.manual": False,
    "print.enabled": False,
    # A download is saved, and never shown.
    "browser.download.alwaysOpenPanel": False,
    "browser.download.viewableInternally.enabledTypes": "",
    "pdfjs.disabled": True,
}
_STEADY: Preferences = {
    # These set a timer in the page at each click, after which the agent cannot tell that the page has none.
    "browser.ml.chat.page": False,
    "browser.ml.chat.shortcuts": False,
    "browser.ml.chat.shortcuts.smartwindow": False,
    "browser.formfill.enable": False,
    "devtools.jsonview.enabled": False,
    "dom.security.https_first": False,
    "general.smoothScroll": False,
    "layout.css.prefers-color-scheme.content-override": 1,
    "layout.spellcheckDefault": 0,
    "places.history.enabled": False,
    "media.volume_scale": "0.0",
    "privacy.reduceTimerPrecision": False,
    "security.insecure_field_warning.contextual.enabled": False,
    "ui.prefersReducedMotion": 0,
}
_COARSE, _FINE_WITH_HOVER = 1, 2 | 4
_TOUCH: Preferences = {
    "dom.maxtouchpoints.testing.value": 5,
    "dom.meta-viewport.enabled": True,
    "dom.w3c_touch_events.enabled": 1,
    "dom.w3c_touch_events.legacy_apis.enabled": True,
    "ui.useOverlayScrollbars": 1,
}


def user_js(launch: LaunchOptions) -> str:
    pointer = _COARSE if launch.has_touch else _FINE_WITH_HOVER
    pointers: Preferences = {"ui.primaryPointerCapabilities": pointer, "ui.allPointerCapabilities": pointer}
    chosen = _QUIET | _STEADY | pointers | (_TOUCH if launch.has_touch else {}) | dict(launch.preferences) | _DRIVEN
    return "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in chosen.items())
