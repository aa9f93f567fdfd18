"""Locks, links, privacy and file names, on each system."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psutil
import pytest

from pytest_aite.browser.downloads import Download
from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.profiles import ProfileLock, user_of
from pytest_aite.browser.stored_sign_in import stored_sign_in
from pytest_aite.engine.context.artifacts import Artifacts
from pytest_aite.language.kinds import BASELINE
from pytest_aite.report import folders
from pytest_aite.report.reading import read_run
from pytest_aite.report.store import write_report, write_run
from pytest_aite.results import RunResult
from pytest_aite.support.files import create_file, replace_file, slug_of
from pytest_aite.support.secrets import Secrets
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import FileLock
from pytest_aite.support.system.host import IS_WINDOWS
from tests.helpers.systems import only_on_windows, wine_lacks

HOLDER = """
import os, pathlib, sys, time
from pytest_aite.support.system.file_locks import FileLock
lock = FileLock(pathlib.Path(sys.argv[1]))
lock.acquire()
print(os.getpid(), flush=True)
time.sleep(600)
"""
RUNS = [f"2020010{day}-000000-abcdef" for day in range(1, 5)]


@pytest.fixture(params=["file", "folder"])
def lockable(request, tmp_path):
    path = tmp_path / "locked"
    path.mkdir() if request.param == "folder" else path.touch()
    return path


def test_a_lock_is_shared_or_exclusive(lockable):
    with FileLock(lockable) as third:
        with FileLock(lockable) as first, FileLock(lockable) as second:
            assert [one.acquire(shared=True, waits=False) for one in (first, second)] == [True, True]
            assert not third.acquire(waits=False)
        assert third.acquire(waits=False)
        with FileLock(lockable) as fourth:
            assert not fourth.acquire(shared=True, waits=False)


def test_a_lock_is_waited_for_and_goes_with_its_killed_process(lockable):
    with subprocess.Popen([sys.executable, "-c", HOLDER, lockable], stdout=subprocess.PIPE) as holder:
        process = psutil.Process(int(holder.stdout.readline()))
        with FileLock(lockable) as lock:
            assert not lock.acquire(waits=False)
            threading.Timer(0.2, process.kill).start()
            assert lock.acquire()


def test_a_locked_file_can_be_read_and_written_by_others(tmp_path):
    with FileLock(tmp_path / "a", creates=True) as lock:
        lock.acquire()
        os.write(lock.descriptor, b"one\n")
        assert (tmp_path / "a").read_bytes() == b"one\n"
        (tmp_path / "a").write_bytes(b"two")
    assert (tmp_path / "a").read_bytes() == b"two"


def test_a_file_is_replaced_though_a_reader_has_it_open_for_a_moment(tmp_path):
    (file := tmp_path / "a").write_bytes(b"old")
    closing = threading.Timer(0.1, file.open("rb").close)
    closing.start()
    replace_file(file, b"new\n")
    closing.join()
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"new\n", [file])


def downloaded(artifacts, state):
    artifacts.downloads.mkdir(parents=True, exist_ok=True)
    (artifacts.downloads / state).write_bytes(b"rows")
    return Download("a.csv", artifacts.downloads / state, print, state)


def test_downloads_are_named_or_removed_though_a_scanner_has_them_open_for_a_moment(tmp_path):
    artifacts = Artifacts(tmp_path, "a.aite::T", "a.aite")
    downloads = [downloaded(artifacts, state) for state in ("canceled", "completed")]
    for number, download in enumerate(downloads, 1):
        (closing := threading.Timer(0.1 * number, download.path.open("rb").close)).start()
    kept = artifacts.keep_downloads(downloads, Secrets())
    closing.join()
    assert [tmp_path / one for one in kept] == list(artifacts.downloads.iterdir()) == [artifacts.downloads / "a.csv"]


@only_on_windows
def test_a_download_that_cannot_be_renamed_is_kept_as_it_is(tmp_path):
    artifacts = Artifacts(tmp_path, "a.aite::T", "a.aite")
    download = downloaded(artifacts, "completed")
    with download.path.open("rb"):
        assert [tmp_path / one for one in artifacts.keep_downloads([download], Secrets())] == [download.path]


def write(results, name):
    now = datetime.now(UTC)
    run = RunResult(id=name, started=now, finished=now, aite_version="0")
    write_run(run, results / name)
    write_report(run, results / name)


@wine_lacks("junctions or symbolic links")
def test_latest_is_a_link_that_moves_on_and_leaves_the_earlier_run_whole(tmp_path):
    for name in RUNS[:2]:
        write(tmp_path, name)
        assert (tmp_path / "latest").resolve() == (tmp_path / name).resolve()
    assert sorted(path.name for path in tmp_path.iterdir()) == [*RUNS[:2], "latest"]
    assert read_run(tmp_path / RUNS[0])[0].id == RUNS[0]


def test_where_there_are_no_links_latest_is_a_copy_that_leads_to_the_run(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(native, "link_folder", refuse)
    create_file(tmp_path / RUNS[0] / "shots", "old", ".png", b"")
    for name in RUNS[:2]:
        write(tmp_path, name)
    assert sorted(path.name for path in tmp_path.iterdir()) == [*RUNS[:2], "latest"]
    copied = {path.name: path.read_bytes() for path in (tmp_path / "latest").iterdir() if path.name[0] != "."}
    assert copied == {name: (tmp_path / RUNS[1] / name).read_bytes() for name in ("run.json", "report.html")}
    assert {read_run(one)[1] for one in (tmp_path, tmp_path / "latest")} == {(tmp_path / RUNS[1]).resolve()}


def test_runs_that_end_at_once_leave_one_whole_latest(tmp_path):
    with ThreadPoolExecutor(len(RUNS)) as pool:
        list(pool.map(lambda name: write(tmp_path, name), RUNS))
    run, folder = read_run(tmp_path)
    assert (folder.name, sorted(path.name for path in tmp_path.iterdir())) == (run.id, [*RUNS, "latest"])
    assert (tmp_path / "latest" / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_pruning_spares_a_run_that_goes_on_and_the_latest(tmp_path):
    old, running, latest, current = RUNS
    for name in (old, running, current, latest):
        write(tmp_path, name)
    with folders.hold(tmp_path / running):
        folders.prune(tmp_path / current, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == [running, latest, current, "latest"]


def strangers_with_access(folder):
    if not IS_WINDOWS:
        return folder.stat().st_mode & 0o077
    import win32security as security

    found = security.GetNamedSecurityInfo(
        str(folder), security.SE_FILE_OBJECT, security.DACL_SECURITY_INFORMATION
    ).GetSecurityDescriptorDacl()
    allowed = {security.ConvertSidToStringSid(found.GetAce(at)[2]) for at in range(found.GetAceCount())}
    user = security.LookupAccountName(None, os.getlogin())[0]
    return allowed - {"S-1-5-18", security.ConvertSidToStringSid(user)}


def test_signed_in_state_is_kept_in_a_folder_that_is_closed_to_other_users(tmp_path):
    (folder := tmp_path / "profile").mkdir()
    if not IS_WINDOWS:
        folder.chmod(0o755)
    assert strangers_with_access(folder)
    with stored_sign_in("me", folder) as stored:
        stored.id = "first"
    with stored_sign_in("me", folder) as stored:
        assert (stored.id, bool(strangers_with_access(folder))) == ("first", False)


def test_a_profile_has_one_user_at_a_time(tmp_path):
    held = ProfileLock("me", tmp_path, "one run")
    assert user_of(tmp_path).startswith(f"process {os.getpid()}")
    with pytest.raises(LaunchError, match=f"in use by process {os.getpid()}"):
        ProfileLock("me", tmp_path, "another run")
    held.release()
    assert user_of(tmp_path) is None


@only_on_windows
def test_a_profile_that_chrome_has_open_is_in_use_but_not_one_with_a_stale_file(tmp_path):
    import win32file as files

    (tmp_path / "Local State").touch()
    name = str(tmp_path / "lockfile")
    chrome = files.CreateFile(name, files.GENERIC_WRITE, files.FILE_SHARE_READ, None, files.CREATE_ALWAYS, 0, None)
    with pytest.raises(LaunchError, match="in use by another Chrome"):
        ProfileLock("me", tmp_path, "run")
    chrome.Close()
    assert user_of(tmp_path) is None


@pytest.mark.parametrize(
    "name", ["CON", "nul", "Com1", "aux.txt", 'a<b>:"c"|d?*\\e', "ends in a dot.", "..", "x" * 400]
)
def test_any_name_of_a_test_gives_files_that_windows_takes(tmp_path, monkeypatch, name):
    monkeypatch.setattr("pytest_aite.support.files.IS_WINDOWS", True)
    shot = Artifacts(tmp_path, f"con.v2.aite::{name}", "con.v2.aite").save_screenshot(b"png", 1, 1)
    script = create_file(tmp_path, slug_of(name), ".aite", b"text")
    assert ((tmp_path / shot).read_bytes(), script.read_bytes(), folders.is_artifact(shot)) == (b"png", b"text", True)
    for part in (*shot.split("/"), script.name):
        assert part.partition(".")[0].lower() not in ("con", "nul", "com1", "aux")
        assert (set(part) & set('<>:"|?*\\'), part.rstrip(". ")) == (set(), part)


@only_on_windows
def test_a_baseline_cannot_be_named_as_a_device():
    with pytest.raises(ValueError, match="cannot name a file on Windows"):
        BASELINE.read("nul")
    assert BASELINE.read("null") == "null"
