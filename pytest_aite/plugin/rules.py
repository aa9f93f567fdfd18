"""The audit rules that conftests and plugins add."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest


def rules_from(hooks: Any, config: pytest.Config) -> list[object]:
    # Where this plugin is not loaded, pluggy knows the hook only if someone implements it.
    given = hooks.pytest_aite_rules(config=config) if hasattr(hooks, "pytest_aite_rules") else []
    return [rule for rules in given for rule in (rules if isinstance(rules, Iterable) else [rules])]


class _RuleLoader:
    def __init__(self) -> None:
        self.rules: list[object] | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> int:
        self.rules = rules_from(config.hook, config)
        return 0


def rules_of_project(root: Path) -> list[object] | None:
    """For a command that runs no test. None if pytest cannot start, which then has said why."""
    loader = _RuleLoader()
    folders = [str(folder) for folder in (root, root / "scripts") if folder.is_dir()]
    pytest.main(["--assert=plain", "--capture=no", *folders], plugins=[loader])
    return loader.rules
