"""What `aite author` tells the pytest that tries a script."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel


class TrialOptions(BaseModel):
    allowed_actions: set[str]
    """The destructive ones that the journey names."""
    unsaved: dict[str, str]
    """Texts that stand in for files."""
    writes_lock: bool
    page_file: Path
    """The page of the first failure is written there, as targets."""
    activations_file: Path
    """The text of each control that is clicked is added there, on a line of its own."""
