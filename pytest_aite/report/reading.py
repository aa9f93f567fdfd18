"""Finds and reads a stored run."""

from __future__ import annotations

from pathlib import Path

from pytest_aite.config import find_root
from pytest_aite.report.folders import run_folders
from pytest_aite.report.latest import own_folder
from pytest_aite.results import RunResult
from pytest_aite.support.errors import UserError
from pytest_aite.support.versioned import read_record


def read_run(results: Path | None) -> tuple[RunResult, Path]:
    """From a results folder, one run's folder or a run.json. It comes with its folder."""
    results = results or find_root(Path.cwd()) / "results"
    # The latest may be an exploration, which has no run.json.
    earlier = reversed(run_folders(results)) if (results / "latest" / "findings.json").is_file() else ()
    files = (own_folder(folder) / "run.json" for folder in (results / "latest", results, *earlier))
    path = next((one for one in files if one.is_file()), results)
    if not (run := read_record(RunResult, path) if path.is_file() else None):
        raise UserError(f"there is no run in {results}: run the tests first, or name their folder")
    return run, path.parent.resolve()


def run_in(folder: Path | None) -> RunResult | None:
    """That of a child pytest, which may have left none. Raises StoredFileError."""
    return read_record(RunResult, folder / "run.json") if folder else None
