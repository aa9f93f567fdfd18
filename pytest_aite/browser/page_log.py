"""What the agents have told of their pages during one test: snapshots, the names shown, and notices."""

from __future__ import annotations

import time
from collections import deque
from dataclasses import dataclass, field

from pytest_aite.browser.agent_types import Json, PageRecord
from pytest_aite.results.records import PageNotice

_MAX_SNAPSHOT_LENGTH = 20_000_000
_MAX_NOTICES = 500


@dataclass(eq=False)
class DocumentLog:
    snapshots: list[str] = field(default_factory=list)
    """Each builds on those before it. There are none once they have been dropped."""
    has_unread_canvas: bool = False


class PageLog:
    """Documents are known by the names of their agents."""

    def __init__(self) -> None:
        self.documents: dict[str, DocumentLog] = {}
        self.names: dict[str, str] = {}
        self.notices = deque[PageNotice](maxlen=_MAX_NOTICES)
        self.dialog_at = 0.0
        """When a page last opened an alert, a confirm or a prompt."""
        self._kept = deque[DocumentLog]()
        self._length = 0

    def add(self, agent: str, record: PageRecord) -> None:
        if "names" in record:
            self.names[agent] = record["names"]
        if record.get("is_lost"):
            self.documents.pop(agent, None)
        if record.get("is_first"):
            self.documents[agent] = DocumentLog(has_unread_canvas=record["has_unread_canvas"])
            self._kept.append(self.documents[agent])
        document = self.documents.get(agent)
        if (snapshot := record.get("snapshot")) and document and (document.snapshots or record["is_first"]):
            document.snapshots.append(snapshot)
            self._length += len(snapshot)
        while self._length > _MAX_SNAPSHOT_LENGTH:
            oldest = self._kept.popleft()
            self._length -= sum(map(len, oldest.snapshots))
            oldest.snapshots.clear()

    def add_notice(self, data: Json) -> None:
        self.notices.append(PageNotice(**data, at=time.monotonic()))
