"""What a scheduled run tells the pytest that runs its tests, and the limits that are checked before each."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from pytest_aite.support.versioned import read_record, write_record
from pytest_aite.tools.triage.records import STATE_FOLDER, ScheduleState

STOP_VARIABLE = "AITE_STOP"
SWITCHED_OFF = "the kill switch is on"
OVERLAP = "another scheduled run is still running in this project"


class ScheduleOptions(BaseModel):
    root: Path
    stop_file: Path
    post_cap: int
    deadline: float
    """On the monotonic clock, which all of a machine's processes share."""
    scratch: Path

    @property
    def overdue_mark(self) -> Path:
        """It is there if the budget, and no one else, stopped the run."""
        return self.scratch / "overdue"

    @property
    def folder(self) -> Path:
        return self.root / STATE_FOLDER

    def read_state(self) -> ScheduleState:
        """Raises UserError."""
        return read_record(ScheduleState, self.folder / "schedule.json") or ScheduleState()

    def write_state(self, state: ScheduleState) -> None:
        """Raises UserError."""
        write_record(state, self.folder / "schedule.json")

    def reason_to_stop(self) -> str | None:
        if os.path.lexists(self.stop_file):
            return f"{SWITCHED_OFF}: there is a file {self.stop_file}"
        if os.environ.get(STOP_VARIABLE, "").strip().lower() not in ("", "0", "false", "no", "off"):
            return f"{SWITCHED_OFF}: {STOP_VARIABLE} is set"
        return None

    def refusal_to_post(self) -> str | None:
        """A post is counted before it is made, since the test may publish and then be killed. Raises UserError."""
        state, today = self.read_state(), datetime.now(UTC).date()
        posts = state.posts if state.day and state.day >= today else 0
        if posts >= self.post_cap:
            return f"it posts, and the cap of {self.post_cap} a day is used up until midnight UTC (--post-cap)"
        self.write_state(state.model_copy(update={"day": today, "posts": posts + 1}))
        return None
