"""The twin of form.aite, for pytest-playwright."""

import os
import shlex
import shutil

import pytest
from playwright.sync_api import expect

GUESTS = ("Ada", "Grace", "Linus", "Barbara")


@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {"executable_path": shutil.which("chromium"), "args": shlex.split(os.environ["AITE_CHROME_ARGS"])}


@pytest.fixture(scope="session")
def browser_context_args():
    return {"base_url": os.environ["BASE_URL"]}


@pytest.mark.parametrize("number", range(1, 21))
def test_add_and_invite_four_guests(page, number):
    page.goto("/")
    for guest in GUESTS:
        page.get_by_label("Name").fill(f"{guest} {number}")
        page.get_by_label("Email").fill(f"{guest.lower()}@example.com")
        page.get_by_role("button", name="Add").click()
        expect(page.get_by_role("status")).to_have_text(f"Added {guest} {number}, {guest.lower()}@example.com")
    for guest in GUESTS:
        page.get_by_role("row").filter(has_text=guest).get_by_role("button", name="Invite").click()
        expect(page.get_by_role("status")).to_have_text(f"Invited {guest} {number}")
