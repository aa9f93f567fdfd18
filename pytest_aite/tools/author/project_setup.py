"""`aite init`: what a project is like, and the files that it lacks."""

from __future__ import annotations

import json
import re
from pathlib import Path

from pytest_aite.config import CONFIG_FILE
from pytest_aite.support.text import encoding_of

LOCAL_CONFIG = "aite.local.json"
_IGNORED = ("/results/", "/.aite/", f"/{LOCAL_CONFIG}")
_FRAMEWORKS = (
    ("Django", "manage.py", "", 8000),
    ("Rails", "config/routes.rb", "", 3000),
    ("Laravel", "artisan", "", 8000),
    ("Next.js", "package.json", '"next"', 3000),
    ("Nuxt", "package.json", '"nuxt"', 3000),
    ("Angular", "package.json", '"@angular/core"', 4200),
    ("Vite", "package.json", '"vite"', 5173),
    ("Node.js", "package.json", '"express"|"react-scripts"', 3000),
    *(
        (name, file, rf"\b{name}\b", port)
        for name, port in (("Flask", 5000), ("FastAPI", 8000))
        for file in ("pyproject.toml", "requirements.txt")
    ),
)
_DOCUMENTS = {
    "requirements": r"requirements?|prd|spec(ification)?s?",
    "manual_tests": r"manual.?tests?|test.?cases",
    "business_rules": r"business.?rules",
}


def detect(root: Path) -> tuple[str | None, str]:
    """The framework, and the URL at which it usually runs."""
    for name, file, sign, port in _FRAMEWORKS:
        if (root / file).is_file() and re.search(sign, _text_of(root / file), re.IGNORECASE):
            return name, f"http://localhost:{port}"
    return None, "http://localhost:8000"


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(encoding_of(data), "replace")


def write_config(root: Path, url: str) -> str:
    """Gives the app's name. Raises OSError."""
    name = re.sub(r"[^\w.-]+", "-", root.name).strip("-.").lower() or "app"
    files = sorted(
        path.relative_to(root).as_posix() for pattern in ("*.md", "doc*/*.md") for path in root.glob(pattern)
    )
    found = {
        kind: [file for file in files if re.fullmatch(stem, Path(file).stem, re.IGNORECASE)]
        for kind, stem in _DOCUMENTS.items()
    }
    app = {"documents": found, "output": "scripts"}
    with (root / CONFIG_FILE).open("x", encoding="utf-8", newline="\n") as file:
        file.write(
            json.dumps({"base_url": url, "include": [LOCAL_CONFIG], "apps": {name: app}}, indent=2, ensure_ascii=False)
            + "\n"
        )
    return name


def ignore_in_git(root: Path, profile_folders: list[Path]) -> list[str]:
    """Adds to the end of .gitignore, and gives what it has added. Raises OSError."""
    path = root / ".gitignore"
    data = path.read_bytes() if path.exists() else b""
    had = {line.strip().strip("/") for line in data.decode("utf-8-sig", "replace").splitlines()}
    inside = (
        folder.relative_to(root.resolve()).as_posix()
        for folder in profile_folders
        if folder.is_relative_to(root.resolve())
    )
    wanted = [*_IGNORED, *(f"/{folder}/" for folder in inside if not folder.startswith(".aite/"))]
    if missing := [entry for entry in wanted if entry.strip("/") not in had]:
        end = "\r\n" if b"\r\n" in data else "\n"
        with path.open("ab") as file:
            file.write(
                (end * bool(data and not data.endswith(b"\n")) + "".join(entry + end for entry in missing)).encode()
            )
    return missing
