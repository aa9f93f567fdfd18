"""Makes this run's copy of the extension."""

from __future__ import annotations

import json
import zlib
from pathlib import Path

from pytest_aite.drivers.sources import agent_source
from pytest_aite.support.agent_files import SOURCE, read_manifest
from pytest_aite.support.hosts import Hosts
from pytest_aite.support.system import native

NAME = "pytest-aite"
"""The extension's, which Chrome also gives to the world in which its agent runs."""
RECORDER = tuple(
    f"recorder/{name}.js" for name in "toolbar panels typing rich-text drags values outcomes capture".split()
)
OVERLAY = ("demo/masking.js", "demo/overlay.js")


def install_extension(
    folder: Path, hosts: Hosts, port: int, token: str, scratch: Path, extras: tuple[str, ...] = ()
) -> None:
    """The token is in `scratch`, so that it goes with that even if the folder stays."""
    manifest = read_manifest(SOURCE)
    manifest["host_permissions"] = hosts.match_patterns()
    manifest["content_scripts"][0] |= {"matches": hosts.match_patterns(), "js": ["agent.js"]}
    # A profile goes on running the worker that it has cached under a name, whatever the file or the version says.
    worker = (SOURCE / "worker.js").read_bytes()
    name = manifest["background"]["service_worker"] = f"worker-{zlib.crc32(worker):08x}.js"
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / name).write_bytes(worker)
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    (folder / "agent.js").write_text(agent_source(extras), encoding="utf-8")
    (scratch / "bridge.json").touch(mode=0o600)
    (scratch / "bridge.json").write_text(json.dumps({"port": port, "token": token}), encoding="utf-8")
    (folder / "bridge.json").unlink(missing_ok=True)
    native.link_file(folder / "bridge.json", scratch / "bridge.json")
