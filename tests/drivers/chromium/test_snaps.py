"""A snap's Chromium has a /tmp of its own, and of the home folder it sees only what is not hidden."""

import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.drivers.chromium.arguments import command_line
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.chromium.process import ChromeProcess
from pytest_aite.drivers.snaps import Snap, snap_of
from pytest_aite.tools.doctor.checks import examine
from tests.helpers.systems import windows_lacks

pytestmark = windows_lacks("snaps")
UBUNTU = '#!/bin/sh\nif ! [ -x /snap/bin/chromium ]; then\n  exit 1\nfi\n\nexec /snap/bin/chromium "$@"\n'


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Path.home().mkdir()
    return Path.home()


def installed(folder, script="exit"):
    (folder / "snap").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "snap").chmod(0o755)
    (folder / "chromium").symlink_to("snap")
    return str(folder / "chromium")


def test_a_snap_is_known_by_its_link_or_its_wrapper(tmp_path):
    (tmp_path / "alias").symlink_to(installed(tmp_path))
    (tmp_path / "chromium-browser").write_text(UBUNTU)
    (tmp_path / "plain").write_text('#!/bin/sh\n# Unlike /snap/bin/chromium\nexec /usr/lib/chromium/chromium "$@"\n')
    (tmp_path / "loop").symlink_to("loop")
    found = [snap_of(str(tmp_path / name)) for name in ("chromium", "alias", "chromium-browser", "plain", "loop", "no")]
    assert found == [Snap("chromium")] * 3 + [None] * 3


def test_its_files_lie_in_its_own_folder_and_are_removed(tmp_path, home):
    process = ChromeProcess(LaunchOptions(installed(tmp_path)))
    process.stop()
    assert (process.scratch.parent, process.scratch.exists()) == (home / "snap" / "chromium" / "common", False)


def test_a_profile_that_it_cannot_reach_is_refused(tmp_path, home):
    program = installed(tmp_path)
    for folder in (home / "shop" / ".aite" / "ann", home / "snap" / "chromium" / "common" / "ann"):
        assert f"--user-data-dir={folder}" in command_line(LaunchOptions(program, profile=folder), folder)
    for folder in (tmp_path / "ann", home / ".config" / "ann", home / "snap" / "other" / "ann"):
        with pytest.raises(LaunchError, match="is a snap, which cannot reach the profile"):
            command_line(LaunchOptions(program, profile=folder), folder)


@pytest.mark.slow
def test_a_chrome_with_a_temporary_folder_of_its_own_loads_the_extension(tmp_path, home, monkeypatch):
    with tempfile.TemporaryDirectory() as private:
        monkeypatch.setattr(tempfile, "tempdir", private)
        confine = f'mount -t tmpfs none {private} && TMPDIR={private} exec "$@"'
        confined = ["unshare", "--map-root-user", "--mount", "sh", "-c", confine, "sh"]
        if subprocess.run([*confined, "true"], check=False).returncode:
            pytest.skip("this system allows no user namespaces")
        program = installed(tmp_path, f'exec {shlex.join([*confined, find_chrome(None, None)])} --no-sandbox "$@"')
        found = {one.part: one.state for one in examine(tmp_path, program)}
    assert [found[part] for part in ("Chrome", "extension", "a click", "snap")] == ["ok", "ok", "ok", "warn"]
