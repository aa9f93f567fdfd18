"""The labels of the merge request or pull request that CI is running for."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path


def labels_in(environment: Mapping[str, str]) -> set[str]:
    """Raises ValueError."""
    labels = {name.strip() for name in environment.get("CI_MERGE_REQUEST_LABELS", "").split(",")}
    if path := environment.get("GITHUB_EVENT_PATH"):
        try:
            event = json.loads(Path(path).read_bytes())
            labels |= {label["name"] for label in event.get("pull_request", {}).get("labels", [])}
        except (OSError, ValueError, AttributeError, TypeError, KeyError) as error:
            raise ValueError(f"the labels in GITHUB_EVENT_PATH ({path}) cannot be read: {error}") from None
    return labels
