"""A scheduled test's issue is found by the test's name, so no two may share one."""

from __future__ import annotations

from collections import defaultdict

from pytest_aite.language.cases import cases_of
from pytest_aite.language.parser import parse_leniently
from pytest_aite.results import TestResult
from pytest_aite.tools.triage.schedule_options import ScheduleOptions


def refusal_of_duplicates(
    options: ScheduleOptions, named: list[tuple[str, str]], script_tests: list[TestResult]
) -> str | None:
    """`named` has each collected test's name and id. The scripts are noted in the state, for later runs."""
    places: defaultdict[str, list[str]] = defaultdict(list)
    for name, place in (*named, *_in_other_runs(options, script_tests)):
        places[name].append(place)
    if duplicates := [" and ".join(ids) for ids in places.values() if len(ids) > 1]:
        return f"a test's issue is found by its name, so each needs its own: {'; '.join(duplicates[:10])}"
    return None


def _in_other_runs(options: ScheduleOptions, tests: list[TestResult]) -> list[tuple[str, str]]:
    """Tests of the same names, in scripts that another scheduled run runs and this one does not collect."""
    state, root = options.read_state(), options.root
    names, files = {test.name.removesuffix(f" ({test.variant})") for test in tests}, {test.file for test in tests}
    others = [file for file in state.scripts if file not in files and (root / file).is_file()]
    scripts = (parse_leniently((root / file).read_bytes(), file) for file in others)
    cases = ((case.name, script.file) for script, faults in scripts if not faults for case in cases_of(script))
    if not (duplicates := [(name, file) for name, file in cases if name in names]):
        options.write_state(state.model_copy(update={"scripts": sorted({*others, *files})}))
    return duplicates
