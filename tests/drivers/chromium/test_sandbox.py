"""A sandbox that the system blocks is named, with the fix for that system."""

import shlex
import subprocess

import pytest

from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import ExternalOptions, LaunchOptions
from pytest_aite.drivers.chromium import sandbox
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.launcher import start_browser
from pytest_aite.tools.doctor.checks import examine
from tests.helpers.systems import windows_lacks

pytestmark = windows_lacks("user namespaces, AppArmor or root user, which these faults come from")
NO_SANDBOX = "[1:1:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! If you are running on Ubuntu 23.10+ or"
NO_NAMESPACE = "Failed to move to new namespace: PID namespaces supported, but failed: errno = Operation not permitted"
NO_HELPER = "[1:FATAL:setuid_sandbox_host.cc(163)] The SUID sandbox helper binary was found, but is not configured"
AS_ROOT = "[1:FATAL:electron_main_delegate.cc(288)] Running as root without --no-sandbox is not supported. See"


def program_in(folder, script):
    program = folder / "chrome"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return str(program)


@pytest.mark.parametrize(
    ("said", "apparmor", "is_app", "fixes"),
    [
        (NO_SANDBOX, "1\n", False, ["apparmor_restrict_unprivileged_userns=0", "AITE_CHROME_ARGS=--no-sandbox"]),
        (NO_SANDBOX, "0\n", False, ["seccomp", "chromium-sandbox"]),
        (NO_NAMESPACE, None, False, ["seccomp", "AITE_CHROME_ARGS=--no-sandbox"]),
        (NO_HELPER, "1\n", True, ["AppArmor profile", 'add --no-sandbox to the config\'s "launch"']),
        (AS_ROOT, "1\n", True, ["other than root"]),
    ],
)
def test_a_run_names_the_fix(tmp_path, monkeypatch, said, apparmor, is_app, fixes):
    monkeypatch.setattr(sandbox, "APPARMOR_SETTING", tmp_path / "setting")
    if apparmor:
        sandbox.APPARMOR_SETTING.write_text(apparmor)
    program = program_in(tmp_path, f"echo '{said}' >&2; seq -f '#%g stack frame' 40 >&2")
    pool = Pool(start_browser)
    with pytest.raises(LaunchError, match="this system blocks its sandbox") as refused:
        pool.browser(LaunchOptions(program, external=ExternalOptions(tmp_path, (program,)) if is_app else None))
    pool.close()
    assert [fix for fix in fixes if fix not in str(refused.value)] == []
    assert "stack frame" not in str(refused.value)


@pytest.mark.slow
def test_doctor_names_the_fix_for_a_real_chrome_and_the_fix_works(tmp_path, monkeypatch):
    # Only inside our own namespace, where Chrome is not root and can make no further one.
    confine = 'echo 1 >/proc/sys/user/max_user_namespaces && exec unshare --map-user=1000 --map-group=1000 "$@"'
    confined = ["unshare", "--map-root-user", "sh", "-c", confine, "sh"]
    if subprocess.run([*confined, "true"], check=False).returncode:
        pytest.skip("this system allows no user namespaces")
    program = program_in(tmp_path, f'exec {shlex.join([*confined, find_chrome(None, None)])} "$@"')
    monkeypatch.setattr("pytest_aite.support.system.native.is_root", lambda: False)
    (chrome,) = [one for one in examine(tmp_path, program) if one.part == "Chrome"]
    assert (chrome.state, "this system blocks its sandbox" in chrome.text) == ("FAIL", True), chrome
    assert "AITE_CHROME_ARGS=--no-sandbox" in chrome.fix
    monkeypatch.setenv("AITE_CHROME_ARGS", "--no-sandbox", prepend=" ")
    assert [one for one in examine(tmp_path, program) if one.state == "FAIL"] == []
