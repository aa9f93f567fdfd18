"""The plugin that `aite author` adds to pytest."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import pytest

from pytest_aite.audit.destructive import objection_to
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.observers.veto import Veto
from pytest_aite.engine.runner.runner import TestRunner
from pytest_aite.engine.standalone import snapshot_or_reason
from pytest_aite.plugin.state import run_of
from pytest_aite.tools.author.trial_options import TrialOptions


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("aite").addoption("--aite-terms", type=Path, help="From aite author.")


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    terms, run = TrialOptions.model_validate_json(config.getoption("aite_terms").read_bytes()), run_of(config)

    def adjust(options: RunOptions) -> RunOptions:
        store = options.lock_store if terms.writes_lock else None
        return replace(options, trusts_named_hosts=False, is_frozen=False, lock_store=store)

    def keep_page(runner: TestRunner) -> None:
        if runner.commands.session.context and not terms.page_file.exists():
            terms.page_file.write_text("\n".join(snapshot_or_reason(runner.commands)), encoding="utf-8")

    def judge(text: str) -> str | None:
        with terms.activations_file.open("a", encoding="utf-8", errors="replace") as file:
            print(*run.worker.secrets.redact(text).split(), file=file)
        return objection_to(text, terms.allowed_actions)

    run.adjust, run.on_failure = adjust, keep_page
    run.observers.append(lambda options, result: Veto(judge))
    run.unsaved = {file: text.encode() for file, text in terms.unsaved.items()}
