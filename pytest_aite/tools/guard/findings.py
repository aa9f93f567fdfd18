"""What the guard reports."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

VERIFY_REVIEWED = "verify-reviewed"
CHECKS_REVIEWED = "checks-reviewed"


class ChangeKind(StrEnum):
    CHECK_REMOVED = "check-removed"
    EXPECTED_CHANGED = "expected-changed"
    TARGET_CHANGED = "target-changed"
    CHECK_DEMOTED = "check-demoted"
    CHECK_MOVED = "check-moved"
    ACTION_LOST = "action-lost"
    TIMEOUT = "timeout-loosened"
    TEST_DELETED = "test-deleted"
    TEST_DISABLED = "test-disabled"
    START_CHANGED = "start-changed"
    STATUS_CHANGED = "status-changed"
    TAG_DROPPED = "tag-dropped"
    MOCK_ADDED = "mock-added"
    OPTIONAL_ADDED = "optional-added"
    HOST_ADDED = "host-added"
    LOCK_CHANGED = "lock-changed"
    CHECK_CODE = "check-code-changed"
    HEADER_CHANGED = "header-changed"
    FILE_CHANGED = "file-changed"
    SETTINGS_CHANGED = "settings-changed"
    TEST_MOVED = "test-moved"
    OTHER = "other-change"

    @property
    def label(self) -> str:
        """The one that lets such a change through."""
        return CHECKS_REVIEWED if self is ChangeKind.CHECK_CODE else VERIFY_REVIEWED


@dataclass(frozen=True)
class Quote:
    file: str
    line: int | None = None
    text: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Weakening:
    change: ChangeKind
    message: str
    before: Quote | None = None
    after: Quote | None = None
    test: str | None = None
