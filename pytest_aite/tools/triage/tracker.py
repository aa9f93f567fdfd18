"""The few things that are asked of GitLab. A Guest may do each, and none is ever tried twice."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import gitlab
import requests
from gitlab.v4.objects import Project

from pytest_aite.config import GitLab
from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.markdown import without_token
from pytest_aite.support.text import printable
from pytest_aite.tools.triage.records import TriageError

MAX_LISTED = 20_000
# python-gitlab would wait out a 429 ten times. An attempt that timed out may well have been carried out.
_ONCE: dict[str, Any] = {"obey_rate_limit": False, "retry_transient_errors": False, "max_retries": 0}
_ADVICE = {
    401: f"check that {GITLAB_TOKEN} is right and has not expired",
    403: "the token needs the api scope and at least the Guest role, and the project must have issues on",
    404: "check the server and the project in the config, and that the token may see that project",
}


class TrackerError(TriageError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(printable(without_token(message))[:600])
        self.is_about_one_request = status is not None and 400 <= status < 500 and status not in (401, 408, 429)
        """If not, the next request would fare no better."""


@dataclass(frozen=True)
class OpenIssue:
    iid: int
    url: str
    description: str


def token() -> str:
    """Raises TrackerError."""
    value = os.environ.get(GITLAB_TOKEN, "").strip()
    if not value:
        raise TrackerError(
            f"{GITLAB_TOKEN} is not set: put a project, group or personal access token with the api scope there"
        )
    if not re.fullmatch(r"[!-~]+", value):
        raise TrackerError(f"{GITLAB_TOKEN} holds a space or a character that no token has")
    return value


class Tracker:
    """One project's issues. Each method raises TrackerError."""

    def __init__(self, config: GitLab, project: str) -> None:
        self._config, self.project = config, project
        self._client = gitlab.Gitlab(config.url, private_token=token(), timeout=config.timeout, keep_base_url=True)
        self._client.session.hooks["response"].append(self._note_reply)
        self._retry_after = ""

    @functools.cached_property
    def _remote(self) -> Project:
        """Fetched, since python-gitlab encodes a lazy project's path twice for an upload."""
        with self._asking("read the project"):
            return self._client.projects.get(self.project, **_ONCE)

    def is_private(self) -> bool:
        return self._remote.attributes.get("visibility") == "private"

    def open_issues(self) -> list[OpenIssue]:
        """The oldest first. GitLab's search is no use here: it skips HTML comments, and has a low rate limit."""
        with self._asking("list the issues"):
            issues = self._remote.issues.list(
                state="opened", order_by="created_at", sort="asc", per_page=100, iterator=True, **_ONCE
            )
            return [_open_issue(issue) for issue in _bounded(issues, "open issues")]

    def comments_on(self, iid: int) -> list[str]:
        with self._asking("list the comments"):
            notes = self._remote.issues.get(iid, lazy=True).notes.list(per_page=100, iterator=True, **_ONCE)
            return [note.body or "" for note in _bounded(notes, "comments on one issue")]

    def open_issue(self, title: str, description: str) -> OpenIssue:
        labels = {"labels": ",".join(self._config.labels)} if self._config.labels else {}
        with self._asking("open an issue"):
            return _open_issue(
                self._remote.issues.create({"title": title, "description": description, **labels}, **_ONCE)
            )

    def comment(self, iid: int, text: str) -> None:
        with self._asking("comment"):
            self._remote.issues.get(iid, lazy=True).notes.create({"body": text}, **_ONCE)

    def upload(self, name: str, data: bytes) -> str:
        """Gives its URL, for Markdown."""
        with self._asking(f"upload {name}"):
            url = str(self._remote.upload(name, filedata=data, **_ONCE)["url"])
        if not re.fullmatch(r"[\w/.:%-]+", url):
            raise TrackerError(f"GitLab gave no usable URL for {name}")
        return url

    def close(self) -> None:
        self._client.session.close()

    def _note_reply(self, reply: requests.Response, **_: object) -> None:
        self._retry_after = reply.headers.get("Retry-After", "")

    @contextlib.contextmanager
    def _asking(self, task: str) -> Iterator[None]:
        opening = f"could not {task} in {self.project}: {self._config.url}"
        try:
            yield
        except gitlab.GitlabError as error:
            status, said = error.response_code, " ".join(without_token(str(error.error_message)).split())[:200]
            wait = f"try again in {self._retry_after} s" if self._retry_after.isdigit() else "try again later"
            advice = wait if status == 429 or (status or 0) >= 500 else _ADVICE.get(status or 0)
            answer = f"answered {status}" if status else "did not answer as GitLab does"
            detail = f" ({said})" * bool(said and not said.startswith("<"))
            raise TrackerError(f"{opening} {answer}{detail}" + f": {advice}" * bool(advice), status) from None
        except requests.Timeout:
            raise TrackerError(f"{opening} did not answer in {self._config.timeout:g} s") from None
        except (requests.RequestException, OSError) as error:
            raise TrackerError(f"{opening} cannot be reached: {_innermost(error)}") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise TrackerError(f"{opening} did not answer as GitLab does") from None


def _open_issue(issue: Any) -> OpenIssue:
    return OpenIssue(int(issue.iid), str(issue.web_url), issue.description or "")


def _bounded(items: Iterator[Any], what: str) -> list[Any]:
    listed = list(itertools.islice(items, MAX_LISTED + 1))
    if len(listed) > MAX_LISTED:
        raise TrackerError(f"the project is over the limit of {MAX_LISTED:,} {what}", 400)
    return listed


def _innermost(error: BaseException) -> BaseException:
    inner = error.__cause__ or error.__context__
    return _innermost(inner) if inner else error
