"""Old runs are pruned, and a folder that cannot be written is said to be so."""

import sys

import pytest

from pytest_aite.report import folders
from tests.helpers.project import PYTEST

pytestmark = pytest.mark.slow

SCRIPT = 'start "/about.html"\n' + "".join(f'test "{name}"\nstep "S"\nverify title:"About us"\n' for name in "AB")
needs_mounts = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has mount namespaces")


@pytest.mark.parametrize("workers", [(), ("-p", "xdist.plugin", "-n1")], ids=["alone", "xdist"])
def test_keep_runs_prunes_old_runs_and_nothing_else(project, workers):
    project.write("a.aite", 'test "T"\nstep "S"\nset a "1"\nverify "${a}" equals:"1"')
    results = project.folder / "results"
    killed, old, annotated, running, linked, newest = (f"2020010{day}-000000-abcdef" for day in range(1, 7))
    ours = [f"{killed}/shots/t/001-01.png", *(f"{run}/run.json" for run in (old, annotated, running, newest))]
    ours.append(f"{old}/traces/t/trace.html")
    theirs = [f"{annotated}/notes.txt", "notes.txt", "mine/run.json", f"{old}-kept/run.json", "20200101-000000-000000"]
    for name in ours + theirs:
        project.write(f"results/{name}", "{}")
    (results / linked).symlink_to("mine")
    before = {path.name for path in results.iterdir()}

    first = project.pytest(*workers).run["id"]
    assert before < {path.name for path in results.iterdir()}

    project.write("aite.config.json", '{"keep_runs": 3}')
    held = folders.hold(results / running)
    second = project.pytest(*workers).run["id"]
    held.close()
    added = {first, second, "latest", ".last-pass"}
    assert {path.name for path in results.iterdir()} == before - {killed, old} | added
    assert all((results / name).exists() for name in theirs)


def in_mount(project, options, then="", script=SCRIPT):
    project.write("a.aite", script)
    (project.folder / "results").mkdir()
    script = f'mount -t tmpfs -o {options} none results; {then} exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *PYTEST]
    return project.execute([*command, f"--aite-base-url={project.site}"])


@needs_mounts
def test_a_read_only_folder(project):
    outcome = in_mount(project, "ro")
    assert outcome.code == 1
    assert "the results cannot be written: [Errno 30] Read-only file system" in outcome.output
    assert "2 errors" in outcome.output
    assert ".py:" not in outcome.output


@needs_mounts
def test_a_full_folder(project):
    outcome = in_mount(project, "size=64k", "cat /dev/zero >results/ballast 2>&-;")
    assert outcome.code == pytest.ExitCode.INTERNAL_ERROR
    assert "2 passed" in outcome.output
    assert "no screenshot: [Errno 28] No space left on device" in outcome.output
    assert "aite: the results could not be written: [Errno 28] No space left on device" in outcome.output


@needs_mounts
def test_a_download_that_does_not_fit_names_the_disk(project):
    make = "href = window.URL.createObjectURL(new Blob([new Uint8Array(8e7)]))"
    project.write("a.html", f'<a download="big.bin" onclick="{make}" href=#>Get</a>')
    script = 'test "T"\nstart "file:a.html"\nstep "S"\nclick role:link\nverify download name:"big.bin" timeout:2s\n'
    outcome = in_mount(project, "size=70m", script=script)
    assert outcome.code == 1
    assert (
        "likely machine (this machine): A download was stopped, since the disk for results has no space"
        in outcome.output
    )
