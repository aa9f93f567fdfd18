"""The command-line options."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_aite.results import Options

_ROOT: pytest.StashKey[Path] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("aite", "browser tests in .aite scripts").addoption
    add(
        "--aite-base-url",
        metavar="URL",
        type=_base_url,
        help="What a relative URL joins. Default: pytest-base-url's value, else the config's.",
    )
    add(
        "--aite-timeout",
        metavar="D",
        type=_duration,
        help="How long commands wait, such as 700ms or 10s. Default: the config's, else 5s.",
    )
    add("--aite-results", metavar="DIR", help="Where each run's folder goes. Default: results, in the rootdir.")
    add(
        "--aite-shots",
        choices=("all", "failures"),
        default="all",
        help="Take a screenshot after every step, or only of failures. Default: all.",
    )
    add(
        "--aite-trace",
        choices=("failures", "all", "off"),
        default="failures",
        help="Write a trace of each failed test, of all tests, or of none. Default: failures.",
    )
    add("--aite-strict", action="store_true", help="Fail a test that has a repair or a warning.")
    add("--aite-fail-on-repair", action="store_true", help="Fail a test that has a repair. A warning fails none.")
    add("--aite-freeze", action="store_true", help="Repair, but write no lock, and fail a target that the lock lacks.")
    add("--aite-no-lock", action="store_true", help="Read and write no lock, and so repair nothing.")
    add("--aite-no-probes", action="store_true", help="After a failure, probe neither the network nor this machine.")
    add("--aite-profile", metavar="NAME", help="The profile for tests that have no `needs session`.")
    add(
        "--aite-variant",
        metavar="NAME",
        action="append",
        help="Run only this one of the config's variants. It may be repeated.",
    )
    add("--aite-update-baselines", action="store_true", help="Write the baseline images that are missing or differ.")
    add("--aite-fresh-contexts", action="store_true", help="Give each test a new context, and never a wiped one.")
    add("--aite-refresh-auth", action="store_true", help="Sign in afresh each profile that has a login fragment.")
    add("--aite-mutation", metavar="JSON", type=_mutation, help="For aite mutate: the old and the new text, as a list.")
    add("--aite-demo", action="store_true", help="Run at a viewer's pace, and make a video of each test.")
    add("--aite-demo-output", metavar="FILE", help="With --aite-demo, also copy the video there.")
    add("--aite-keep-frames", action="store_true", help="With --aite-demo, keep the frames after a success too.")
    # For the commands that run pytest as a child.
    add("--aite-receipt", type=Path, help=argparse.SUPPRESS)
    add("--aite-headed", action="store_true", help="Show the browser's window.")
    add("--aite-pause", action="store_true", help="Stop at a failure, with a prompt at which to try commands.")
    add(
        "--aite-browser",
        choices=("chromium", "firefox"),
        help="The browser for tests whose variant names none. Default: the config's, else chromium.",
    )
    add(
        "--aite-firefox",
        metavar="PATH",
        help="Firefox's executable. Default: AITE_FIREFOX, the config's, else a search.",
    )
    add("--aite-chrome", metavar="PATH", help="Chrome's executable. Default: AITE_CHROME, the config's, else a search.")


def root_of(config: pytest.Config) -> Path:
    if _ROOT not in config.stash:
        is_named = config.getoption("rootdir") or config.getoption("inifilename")
        config.stash[_ROOT] = config.rootpath if is_named else _found_root(config)
    return config.stash[_ROOT]


def _found_root(config: pytest.Config) -> Path:
    """pytest's rootdir, unless our config is not there but nearer the tests."""
    from pytest_aite.config import find_root, has_config

    nearest = find_root(Path(os.path.commonpath(existing_paths(config, config.args) or [config.invocation_params.dir])))
    return nearest if has_config(nearest) and not has_config(config.rootpath) else config.rootpath


def check_variants(config: pytest.Config) -> None:
    from pytest_aite.config import ConfigError, load_config

    try:
        for name in config.getoption("aite_variant"):
            load_config(root_of(config)).variant_named(name)
    except ConfigError as error:
        raise pytest.UsageError(f"--aite-variant: {error}") from None


def existing_paths(config: pytest.Config, arguments: Iterable[str]) -> list[Path]:
    paths = (Path(os.path.abspath(config.invocation_params.dir / one.partition("::")[0])) for one in arguments)  # noqa: PTH100
    return list(filter(os.path.exists, paths))


def id_of(config: pytest.Config, path: Path, nodeid: str) -> str:
    """What names a test in the project's root."""
    if (root := root_of(config)) == config.rootpath:
        return nodeid
    from pytest_aite.support.system.host import relative_path

    return f"{relative_path(path, root)}::{nodeid.partition('::')[2]}"


def results_folder(config: pytest.Config) -> Path:
    named = config.getoption("aite_results")
    folder = config.invocation_params.dir / Path(named).expanduser() if named else root_of(config) / "results"
    return Path(os.path.normpath(folder))


def options_to_repeat(config: pytest.Config) -> Options | None:
    from pytest_aite.results import Options
    from pytest_aite.support.credentials import redact_urls

    base_url = config.getoption("aite_base_url") or config.getoption("base_url", None)
    options = Options(
        base_url=redact_urls(base_url) if base_url else None,
        timeout=config.getoption("aite_timeout"),
        profile=config.getoption("aite_profile"),
        browser=config.getoption("aite_browser"),
        strict=config.getoption("aite_strict") or None,
        fail_on_repair=config.getoption("aite_fail_on_repair") or None,
    )
    return options if options != Options() else None


def _duration(text: str) -> float:
    from pytest_aite.language.kinds import parse_duration

    try:
        return parse_duration(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _mutation(text: str) -> list[str]:
    with contextlib.suppress(ValueError):
        match json.loads(text):
            case []:
                return []
            case [str(old), str(new)] if old:
                return [old, new]
    raise argparse.ArgumentTypeError('it must be ["OLD", "NEW"] or []')


def _base_url(text: str) -> str:
    from pytest_aite.config import checked_base_url

    try:
        return checked_base_url(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
