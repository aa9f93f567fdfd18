"""Fails if a file that git has, or would take, holds a credential. It prints the place, and never the value."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.base import BasePlugin, RegexBasedDetector
from detect_secrets.plugins.github_token import GitHubTokenDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.private_key import PrivateKeyDetector
from detect_secrets.plugins.pypi_token import PypiTokenDetector
from detect_secrets.plugins.slack import SlackDetector

from pytest_aite.support.text import encoding_of

EXCUSE = "pragma: allowlist secret"


class AnyPrivateKeyDetector(PrivateKeyDetector):
    denylist = (*PrivateKeyDetector.denylist, re.compile(r"BEGIN [A-Z ]+ PRIVATE KEY"))  # type: ignore[assignment]


class LongGitLabTokenDetector(GitLabTokenDetector):
    """GitLab's routable tokens are longer than the library expects."""

    denylist = [*GitLabTokenDetector.denylist, re.compile(r"gl(?:pat|dt|rt)-[\w-]{27,}")]  # noqa: RUF012


class BlueskyAppPasswordDetector(RegexBasedDetector):
    secret_type = "Bluesky app password"
    denylist = [re.compile(r"(?<!\w)(?<!\w-)(?![\d-]{19})[a-z0-9]{4}(?:-[a-z0-9]{4}){3}(?![\w-])")]  # noqa: RUF012


def findings_in(file: Path, detectors: list[BasePlugin]) -> Iterator[str]:
    data = file.read_bytes()
    for number, line in enumerate(data.decode(encoding_of(data), "replace").split("\n"), 1):
        for detector in detectors if EXCUSE not in line else ():
            if any(detector.analyze_string(line)):
                yield f"{file}:{number}: {detector.secret_type}"


def main() -> int:
    kinds = (AnyPrivateKeyDetector, LongGitLabTokenDetector, BlueskyAppPasswordDetector)
    detectors: list[BasePlugin] = [
        kind() for kind in (*kinds, GitHubTokenDetector, AWSKeyDetector, PypiTokenDetector, SlackDetector)
    ]
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    files = [file for file in map(Path, os.fsdecode(listed).split("\0")) if file.is_file()]
    findings = [finding for file in files for finding in findings_in(file, detectors)]
    advice = f'Revoke and remove each. If one is no secret, end its line with "{EXCUSE}".'
    print("\n".join([*findings, advice]) if findings else f"No secret in {len(files)} files.")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
