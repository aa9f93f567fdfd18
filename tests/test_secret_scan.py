import subprocess
import sys
import uuid

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.helpers.project import ROOT

SCAN = (sys.executable, str(ROOT / "scripts" / "scan_secrets.py"))
APP_PASSWORD = "-".join(["ab2d", "efg7", "ijkl", "m4op"])


def private_key(form):
    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


@pytest.fixture
def checkout(project):
    subprocess.run(["git", "init", "-q"], cwd=project.folder, check=True)
    return project


def test_made_up_secrets_are_caught_and_not_printed(checkout):
    forms = serialization.PrivateFormat
    secrets = {
        "a.pem": (private_key(forms.PKCS8), "Private Key"),
        "id_ecdsa": (private_key(forms.OpenSSH), "Private Key"),
        "deep/old.key": (private_key(forms.TraditionalOpenSSL), "Private Key"),
        "locked.pem": (private_key(forms.PKCS8).replace("BEGIN ", "BEGIN ENCRYPTED "), "Private Key"),
        "run.sh": (f"${{PW:-{APP_PASSWORD}}}", "Bluesky app password"),
        "ci.yml": ("glpat-" + "Xy3" * 6 + "Zz", "GitLab Token"),
        "package-lock.json": ("glpat-" + "Xy3" * 20 + ".01.0w1a2b3c4", "GitLab Token"),
        "runner.toml": ("glrt-" + "Xy3" * 7, "GitLab Token"),
        "in.aite": (APP_PASSWORD, "Bluesky app password"),
        "windows.txt": (APP_PASSWORD, "Bluesky app password"),
    }
    for name, (text, _) in secrets.items():
        checkout.write(name, f'# A file\nvalue: "{text}"\n'.encode("utf-16" if "windows" in name else "utf-8"))
    outcome = checkout.execute(SCAN)
    assert outcome.code == 1
    assert set(outcome.output.splitlines()[:-1]) == {f"{name}:2: {kind}" for name, (_, kind) in secrets.items()}


def test_look_alikes_excused_lines_and_ignored_files_pass(checkout):
    checkout.write(".gitignore", ".env\n")
    checkout.write(".env", APP_PASSWORD)
    checkout.write(
        "a.txt",
        f"4242-4242-4242-4242 {uuid.uuid4()} glpat-short\n{APP_PASSWORD} # pragma: allowlist secret",
    )
    outcome = checkout.execute(SCAN)
    assert (outcome.code, outcome.output) == (0, "No secret in 3 files.\n")
