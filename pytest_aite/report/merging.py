"""`aite report merge`: joins the results of a run that was split into shards."""

from __future__ import annotations

import itertools
import shutil
from collections import Counter
from pathlib import Path

from pytest_aite.repair.adopting import LockAdopter
from pytest_aite.report.folders import LAST_PASSES, is_artifact, run_folders
from pytest_aite.report.overview import overview_of
from pytest_aite.report.reading import read_run
from pytest_aite.report.store import write_report, write_run
from pytest_aite.results import RunResult
from pytest_aite.support.errors import UserError
from pytest_aite.support.run_ids import new_run_id


def merge(sources: list[Path], root: Path, results: Path, expected: int | None) -> tuple[list[str], bool]:
    """Makes a new run in `results`. Gives the lines to print, and whether all went well. Raises UserError."""
    # A list of all that a results folder holds includes the records of the last passes.
    sources = [source for source in sources if source.name != LAST_PASSES] or sources
    shards = {run.id: (run, folder) for source in sources for run, folder in _runs_in(source)}
    # A run that is given both alone and within a merged one counts once.
    contained = {one for run, _ in shards.values() for one in run.merged_from}
    runs = sorted((pair for name, pair in shards.items() if name not in contained), key=lambda pair: pair[0].id)
    merged = _joined([run for run, _ in runs])
    if expected is not None and len(merged.merged_from) != expected:
        raise UserError(f"{expected} runs were expected, and {len(merged.merged_from)} were found")
    folder = results.absolute() / merged.id
    try:
        lost = [path for run, source in runs for path in _copy_files(run, source, folder)]
        for _, source in runs:
            _copy_last_passes(source.parent / LAST_PASSES, folder.parent / LAST_PASSES)
        write_run(merged, folder)
        page = write_report(merged, folder)
    except OSError as error:
        raise UserError(f"the merged run cannot be written: {error}") from None
    failed = len(overview_of(merged).failed)
    stopped = sum(run.interrupted for run, _ in runs)
    twice = [name for (name, _), count in Counter((test.id, test.file) for test in merged.tests).items() if count > 1]
    locks = LockAdopter(root)
    unwritten = dict.fromkeys([*(trouble for test in merged.tests for trouble in locks.add(test)), *locks.flush()])
    has_failed = bool(failed or merged.interrupted or merged.script_errors)
    lines = [
        f"runs: {len(merged.merged_from)}, tests: {len(merged.tests)}, failed: {failed}",
        *([f"runs that were stopped, and so may lack tests: {stopped}"] if stopped else []),
        *([f"scripts that could not be read: {len(merged.script_errors)}"] if merged.script_errors else []),
        *([f"tests that are in several runs, and listed for each: {len(twice)}"] if twice else []),
        *([f"screenshots, traces and downloads that were missing: {len(lost)}"] if lost else []),
        *([f"pytest exited with {merged.exit_code} in a run"] if merged.exit_code and not has_failed else []),
        *([f"locks that got the runs' new entries: {', '.join(sorted(locks.written))}"] if locks.written else []),
        *(f"lock entries that are only in the merged run.json: {trouble}" for trouble in unwritten),
        str(page),
    ]
    return lines, not (has_failed or merged.exit_code)


def _runs_in(source: Path) -> list[tuple[RunResult, Path]]:
    """Shards that are unpacked into one folder overwrite each other's `latest`, so all its runs are taken."""
    try:
        folders = run_folders(source) if source.is_dir() else []
    except OSError as error:
        raise UserError(f"{source} cannot be read: {error.strerror}") from None
    if not (folders or source.exists()):
        raise UserError(f"there is no {source}")
    for folder in folders:
        if not (folder / "run.json").exists():
            raise UserError(f"{folder} has no run.json, so that run was killed or is still going")
    found = [read_run(folder) for folder in folders or [source]]
    return [pair for pair in found if not pair[0].merged_from] or found


def _joined(runs: list[RunResult]) -> RunResult:
    started = min(run.started for run in runs)
    return RunResult(
        id=new_run_id(started),
        started=started,
        finished=max(run.finished for run in runs),
        interrupted=any(run.interrupted for run in runs),
        exit_code=max(run.exit_code or 0 for run in runs),
        aite_version=runs[0].aite_version,
        chrome_version=", ".join(dict.fromkeys(filter(None, (run.chrome_version for run in runs)))) or None,
        firefox_version=", ".join(dict.fromkeys(filter(None, (run.firefox_version for run in runs)))) or None,
        script_errors=list(dict.fromkeys(error for run in runs for error in run.script_errors)),
        options=runs[0].options,
        notices=list(dict.fromkeys(notice for run in runs for notice in run.notices)),
        merged_from=[one for run in runs for one in run.merged_from or [run.id]],
        tests=[test for run in runs for test in run.tests],
    )


def _copy_files(run: RunResult, source: Path, folder: Path) -> list[str]:
    """Gives those that are missing. Raises OSError."""
    lost: list[str] = []
    copied: dict[str, str] = {}

    def copy(path: str) -> str:
        if path not in copied:
            copied[path] = _free_name(path, folder) if is_artifact(path) else path
            original = source / path
            if is_artifact(path) and original.is_file() and original.resolve().is_relative_to(source):
                (folder / copied[path]).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(original, folder / copied[path])
            else:
                lost.append(path)
        return copied[path]

    for test in run.tests:
        test.rename_files(copy)
    return lost


def _copy_last_passes(source: Path, folder: Path) -> None:
    """So that a CI job which is given the merged results can compare with any shard's passes. Raises OSError."""
    for record in (one for one in source.glob("*.json") if one.is_file() and not one.is_symlink()):
        copy = folder / record.name
        if not copy.exists() or copy.stat().st_mtime < record.stat().st_mtime:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy2(record, copy)


def _free_name(path: str, folder: Path) -> str:
    kind, test, name = path.split("/")
    others = (f"{kind}/{test}-{number}/{name}" for number in itertools.count(2))
    return next(one for one in itertools.chain([path], others) if not (folder / one).exists())
