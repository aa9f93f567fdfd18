"""Changes to the aite config. Any key that is not known to leave verdicts alone needs a review."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_aite.config import AiteConfig
from pytest_aite.tools.guard.findings import ChangeKind, Quote, Weakening
from pytest_aite.tools.guard.suites import Suite

_HARMLESS = {"json_schema", "keep_runs", "probes", "reference_dns", "gitlab", "model", "demo", "explore"}
_COMPARED_ELSEWHERE = {"checks", "include"}
_HARMLESS_OF_APP = {"documents", "id_pattern", "scopes", "guidance"}


def changed_config(old: Suite, new: Suite) -> Iterator[Weakening]:
    before, after = _settings_of(old.config), _settings_of(new.config)
    # A new profile or app changes no old test, unless that test is in the app's folder.
    for key in (key for key in before if before[key] != after.get(key)):
        quote = Quote("the config", text=key)
        if key == "testid_attribute":
            yield Weakening(ChangeKind.TARGET_CHANGED, f"each testid: now reads {after[key]}", after=quote)
        elif key == "base_url" or (key.startswith("apps.") and key.endswith(".url")):
            yield Weakening(ChangeKind.START_CHANGED, "the base URL is changed", after=quote)
        else:
            yield Weakening(ChangeKind.SETTINGS_CHANGED, f"{key} is changed", after=quote)
    if (axe := new.config.audit.axe) and _digests_at(old, axe) != _digests_at(new, axe):
        yield Weakening(ChangeKind.FILE_CHANGED, "the axe-core that the config names is changed", after=Quote(axe))


def _settings_of(config: AiteConfig) -> dict[str, object]:
    settings = config.model_dump(exclude={*_HARMLESS, *_COMPARED_ELSEWHERE, "apps", "profiles"})
    for name, app in config.apps.items():
        settings |= {f"apps.{name}.{key}": value for key, value in app.model_dump(exclude=_HARMLESS_OF_APP).items()}
    return settings | {f"profiles.{name}": profile for name, profile in config.profiles.items()}


def _digests_at(suite: Suite, path: str) -> list[str]:
    return [suite.files.digest(file) for file in (path, *suite.files.under(path))]
