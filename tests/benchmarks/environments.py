"""Environments in which a tool is installed as a user would have it, with no other plugin to slow its start."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
_CACHE = Path(tempfile.gettempdir(), "aite-benchmarks")


def _environment(name, *requirements):
    folder = _CACHE / name
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin" / "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", ROOT / "requirements-dev.txt", *requirements], check=True)
    return str(folder / "bin" / "pytest")


def our_pytest():
    """pip builds and installs the checkout anew each time."""
    return _environment("ours", ROOT, "pytest-xdist")


def peer_pytest():
    return _environment("peer", "pytest-xdist", "-r", Path(__file__).with_name("peer-requirements.txt"))
