"""What release 0.1.0 stored opens whole. The files in version-1/ are as it wrote them: never edit one."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from pytest_aite.authoring.model import Spending
from pytest_aite.authoring.plans import read_plan
from pytest_aite.browser.profiles import NOTES_FILE, read_notes
from pytest_aite.checks.allowing import AllowList
from pytest_aite.cli.runs import read_run
from pytest_aite.demo.manifest import Manifest
from pytest_aite.explore.models import Exploration
from pytest_aite.explore.progress import Progress
from pytest_aite.recording.models import Recording
from pytest_aite.repair.locks import Lock, entries_in
from pytest_aite.triage.records import RepairRequest, ScheduleState, Verdict, read_record
from tests.support.project import ROOT

STORED = Path(__file__).with_name("version-1")
MODELS = {
    "allowed-checks": AllowList,
    "demo-manifest": Manifest,
    "explore-progress": Progress,
    "findings": Exploration,
    "recording": Recording,
    "repair-request": RepairRequest,
    "schedule-state": ScheduleState,
    "spending": Spending,
    "verdict": Verdict,
}
READERS = {
    **{kind: lambda path, model=model: read_record(model, path) for kind, model in MODELS.items()},
    "lock": lambda path: Lock(version=1, targets=entries_in(path.read_bytes(), path.name)),
    "plan": read_plan,
    "profile": lambda path: read_notes(path.rename(path.with_name(NOTES_FILE)).parent),
    "run": lambda path: read_run(path)[0],
}


def test_there_is_a_file_of_each_stored_format():
    formats = {path.name.removesuffix(".schema.json") for path in (ROOT / "reference").glob("*.schema.json")}
    assert {path.stem for path in STORED.iterdir()} == set(READERS) == formats - {"config"}


@pytest.mark.parametrize("kind", READERS)
def test_a_stored_file_opens_with_every_value(kind, tmp_path):
    stored = json.loads((STORED / f"{kind}.json").read_bytes())
    opened = READERS[kind](Path(shutil.copy(STORED / f"{kind}.json", tmp_path)))
    assert opened.model_dump(mode="json", exclude_unset=True, by_alias=True) == stored
    jsonschema.validate(stored, json.loads((ROOT / "reference" / f"{kind}.schema.json").read_bytes()))
