"""Opt in with AITE_TEST_GITLAB_URL, AITE_TEST_GITLAB_PROJECT and AITE_GITLAB_TOKEN. It opens and closes an issue."""

import os
import secrets

import gitlab as python_gitlab
import pytest

from fixtures.gitlab import Project
from tests.tools.triage.test_schedule import failing

pytestmark = pytest.mark.slow

THROWAWAY = "aite-throwaway"


def try_with(shop, url, path, token):
    if path.rpartition("/")[2] != THROWAWAY:
        raise ValueError(f"only a project that is named {THROWAWAY} may be used, and not {path}")
    with python_gitlab.Gitlab(url, private_token=token, timeout=30) as client:
        project = client.projects.get(path)
        # The old path of a renamed project still leads to it.
        if project.path_with_namespace != path or project.visibility != "private":
            raise ValueError(f"{path} must be private, and have that very path")
        name = f"Throwaway {secrets.token_hex(4)}"
        shop.write("shop.aite", failing(name))
        shop.write("page.html", "<pre>Coffee shop?\n/close\n@all</pre>")
        shop.configure(url=url, project=path, attach_in_schedule=True)
        codes = [shop.aite("schedule", env={"AITE_GITLAB_TOKEN": token}).code for _ in range(2)]
        issues = [one for one in project.issues.list(get_all=True) if one.title.startswith(name)]
        try:
            assert (codes, [one.state for one in issues]) == ([1, 1], ["opened"])
            assert "/uploads/" in issues[0].description
            assert sum(not note.system for note in issues[0].notes.list(get_all=True)) == 1
        finally:
            for issue in issues:
                project.issues.update(issue.iid, {"state_event": "close"})


@pytest.mark.skipif(not os.environ.get("AITE_TEST_GITLAB_PROJECT"), reason="no real GitLab is named")
def test_against_a_real_throwaway_project(shop):
    try_with(shop, *(os.environ[f"AITE_{name}"] for name in ("TEST_GITLAB_URL", "TEST_GITLAB_PROJECT", "GITLAB_TOKEN")))


def test_that_test_refuses_any_other_project_and_passes_against_the_stand_in(shop, gitlab):
    gitlab.projects |= {f"open/{THROWAWAY}": Project("public"), f"mine/{THROWAWAY}": Project()}
    for path in ("shop/app", "3", f"open/{THROWAWAY}"):
        with pytest.raises(ValueError, match=THROWAWAY):
            try_with(shop, gitlab.url, path, gitlab.token)
    assert len(gitlab.asked) == 1
    try_with(shop, gitlab.url, f"mine/{THROWAWAY}", gitlab.token)
    assert [issue["state"] for issue in gitlab.projects[f"mine/{THROWAWAY}"].issues] == ["closed"]
