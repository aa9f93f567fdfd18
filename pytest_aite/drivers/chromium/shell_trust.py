"""Makes the headless shell trust a certificate authority. It has no preferences, and reads only NSS's database."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

from pytest_aite.support.access import authorities_in
from pytest_aite.support.system.host import SYSTEM_NAME


def home_that_trusts(ca_file: Path, scratch: Path) -> Path:
    """A home folder for the browser. Raises OSError."""
    if SYSTEM_NAME != "linux":
        raise OSError("the headless shell can take a ca_file only on Linux: use Chrome")
    if not shutil.which("certutil"):
        raise OSError("the headless shell needs certutil (libnss3-tools) for ca_file: install it, or use Chromium")
    home = scratch / "home"
    database = home / ".pki" / "nssdb"
    database.mkdir(parents=True)
    for number, authority in enumerate(authorities_in(ca_file)):
        command = ["certutil", "-d", f"sql:{database}", "-A", "-t", "C,,", "-n", f"aite-{number}"]
        if (done := subprocess.run(command, input=authority, capture_output=True, check=False)).returncode:
            raise OSError(done.stderr.decode(errors="replace").strip())
    return home
