"""The CI files are read as YAML, and their own commands are run on a small project."""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from tests.helpers.project import ROOT
from tests.tools.guard.conftest import Repository

GITLAB, GITHUB, MORE_GITLAB, MORE_GITHUB = map(
    yaml.safe_load, re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/guide/ci.md").read_text(), re.DOTALL)
)
COMMANDS = {
    "GitLab": [GITLAB[job]["script"][-1] for job in ("browser tests", "browser report", "guard")],
    "GitHub": [[step["run"] for step in job["steps"] if "run" in step][-1] for job in GITHUB["jobs"].values()],
}


@pytest.mark.slow
@pytest.mark.parametrize("service", COMMANDS)
def test_a_recipes_commands_shard_merge_and_guard(tmp_path, site, service):
    project = Repository(tmp_path / "project", site)
    project.env |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_ADDOPTS": "-p pytest_aite.plugin -p pytest_split.plugin",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~",
        **dict.fromkeys(("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_LABELS", "GITHUB_EVENT_PATH"), ""),
    }
    project.git("init", "-q")
    for verb in ("verify", "wait"):
        project.write(
            "a.aite", "".join(f'test "T{n}"\nstep "S"\nset a "1"\n{verb} "${{a}}" equals:1\n' for n in range(4))
        )
        project.commit()
    tests, merge, guard = (["bash", "-c", command] for command in COMMANDS[service])
    assert [project.execute(tests, {"CI_NODE_INDEX": shard, "SHARD": shard}).code for shard in "1234"] == [0] * 4
    assert list(project.folder.rglob("junit*.xml"))
    assert sorted(project.execute(merge).tests) == ["T0", "T1", "T2", "T3"]
    outcome = project.execute(guard)
    assert (outcome.code, outcome.output.count("verify becomes wait")) == (1, 4)


def test_the_recipes_fail_on_a_repair_and_keep_the_report_of_a_failed_run():
    assert all("--aite-fail-on-repair" in commands[0] for commands in COMMANDS.values())
    assert GITLAB["browser report"]["artifacts"]["when"] == "always"
    assert GITHUB["jobs"]["report"]["steps"][-1]["if"] == "always()"


def test_windows_and_macos_each_get_a_job_with_the_same_options():
    job = MORE_GITHUB["jobs"]["other-systems"]
    assert job["strategy"]["matrix"]["system"] == ["windows-latest", "macos-latest"]
    commands = [job["steps"][-2]["run"], *(MORE_GITLAB[f"{one} tests"]["script"][-1] for one in ("windows", "macos"))]
    assert {one.partition("pytest ")[2] for one in commands} == {
        "--aite-freeze --aite-fail-on-repair --junitxml=junit.xml"
    }


def test_the_projects_own_pipeline_tests_each_push_and_guards_merge_requests():
    pipeline = yaml.safe_load((ROOT / ".gitlab-ci.yml").read_text())
    assert (pipeline["test"]["script"].startswith("scripts/dev test"), "rules" in pipeline["test"]) == (True, False)
    assert pipeline["guard"]["script"] == GITLAB["guard"]["script"][0].replace("aite", "scripts/dev")
    assert pipeline["guard"]["rules"] == GITLAB["guard"]["rules"]
