"""What a release stored opens whole. The files in version-1/ are as a release wrote them: never edit one."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from pytest_aite.browser.profiles import STATE_FILE, read_state
from pytest_aite.browser.stored_sign_in import StoredSignIn
from pytest_aite.checks.registry import AllowList
from pytest_aite.repair.locks import Lock, entries_in
from pytest_aite.report.reading import read_run
from pytest_aite.results.last_pass import LastPass
from pytest_aite.support.versioned import read_record
from pytest_aite.tools.author.model import Spending
from pytest_aite.tools.author.plans import read_plan
from pytest_aite.tools.demo.manifest import Manifest
from pytest_aite.tools.explore.models import Exploration
from pytest_aite.tools.explore.progress import Progress
from pytest_aite.tools.record.models import Recording
from pytest_aite.tools.triage.records import RepairRequest, ScheduleState, Verdict
from tests.helpers.project import ROOT

STORED = Path(__file__).with_name("version-1")
MODELS = {
    "allowed-checks": AllowList,
    "demo-manifest": Manifest,
    "explore-progress": Progress,
    "findings": Exploration,
    "last-pass": LastPass,
    "recording": Recording,
    "repair-request": RepairRequest,
    "schedule-state": ScheduleState,
    "sign-in": StoredSignIn,
    "spending": Spending,
    "verdict": Verdict,
}
READERS = {
    **{kind: lambda path, model=model: read_record(model, path) for kind, model in MODELS.items()},
    "lock": lambda path: Lock(version=1, targets=entries_in(path.read_bytes(), path.name)),
    "plan": read_plan,
    "profile": lambda path: read_state(path.rename(path.with_name(STATE_FILE)).parent),
    "run": lambda path: read_run(path)[0],
}


def test_there_is_a_file_of_each_stored_format():
    formats = {path.name.removesuffix(".schema.json") for path in (ROOT / "reference").glob("*.schema.json")}
    assert {path.stem for path in STORED.iterdir()} == set(READERS) == formats - {"config"}


@pytest.mark.parametrize("kind", READERS)
def test_a_stored_file_opens_with_every_value(kind, tmp_path):
    stored = json.loads((STORED / f"{kind}.json").read_bytes())
    opened = READERS[kind](Path(shutil.copy(STORED / f"{kind}.json", tmp_path)))
    # A cookie is a dataclass, which does not know which of its fields were given.
    assert opened.model_dump(mode="json", exclude_unset=True, exclude_none=kind == "sign-in", by_alias=True) == stored
    jsonschema.validate(stored, json.loads((ROOT / "reference" / f"{kind}.schema.json").read_bytes()))
