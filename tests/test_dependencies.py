"""What an installation needs is declared, or is shipped with its licence."""

import base64
import hashlib

from pytest_aite.engine.auditing.axe import BUNDLED, find_axe
from tests.support.project import ROOT

PUBLISHED_AXE_HASHES = {"4.14.1": "KTSJmUUM3yhJqOcLeRL8LahahJ2jnA0NU5T1HUqe2Vw="}


def test_axe_core_is_shipped_as_its_makers_published_it_with_its_licence(tmp_path):
    axe = find_axe(tmp_path, None)
    digest = base64.b64encode(hashlib.sha256(axe.source.encode()).digest()).decode()
    assert (axe.origin, digest) == ("pytest-aite", PUBLISHED_AXE_HASHES[axe.version])
    assert (BUNDLED / "LICENSE").read_text(encoding="utf-8").startswith("Mozilla Public License, version 2.0")
    assert f"axe-core {axe.version}" in (ROOT / "NOTICE").read_text(encoding="utf-8")
