"""The twin of admin.aite, for pytest-playwright. It signs in once in each process, and uses `storage_state`."""

import os
import re
import shlex
import shutil
import uuid

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {"executable_path": shutil.which("chromium"), "args": shlex.split(os.environ["AITE_CHROME_ARGS"])}


@pytest.fixture(scope="session")
def browser_context_args(browser):
    with browser.new_context(base_url=os.environ["BASE_URL"]) as context:
        page = context.new_page()
        page.goto("/admin/login/")
        page.get_by_label("Username").fill("admin")
        page.get_by_role("textbox", name="Password").fill("bench-word-9")
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("link", name="Images", exact=True)).to_be_visible()
        return {"base_url": os.environ["BASE_URL"], "storage_state": context.storage_state()}


def test_the_dashboard_leads_to_the_images(page):
    page.goto("/admin/")
    page.get_by_role("link", name="Images", exact=True).click()
    expect(page).to_have_title(re.compile("Images"))


def test_the_dashboard_leads_to_the_documents(page):
    page.goto("/admin/")
    page.get_by_role("link", name="Documents", exact=True).click()
    expect(page).to_have_title(re.compile("Documents"))


def test_the_settings_lead_to_the_users(page):
    page.goto("/admin/")
    page.get_by_role("button", name="Settings", exact=True).click()
    page.get_by_role("link", name="Users", exact=True).click()
    expect(page.get_by_text("Edna Reed", exact=True).filter(visible=True).first).to_be_visible()


def test_the_reports_lead_to_the_site_history(page):
    page.goto("/admin/")
    page.get_by_role("button", name="Reports", exact=True).click()
    page.get_by_role("link", name="Site history", exact=True).click()
    expect(page).to_have_title(re.compile("Site history"))


def test_a_page_opens_for_editing(page):
    page.goto("/admin/pages/3/")
    page.get_by_role("link", name="Apples", exact=True).click()
    expect(page.get_by_role("textbox", name="Title")).to_have_value("Apples")


def test_pages_are_sorted_by_title(page):
    page.goto("/admin/pages/3/")
    page.get_by_role("link", name="Title", exact=True).click()
    expect(page).to_have_url(re.compile("ordering=title"))
    expect(page.get_by_role("link", name="Cherries", exact=True)).to_be_visible()


def test_pages_are_searched(page):
    page.goto("/admin/pages/search/")
    page.get_by_placeholder("Search…").fill("Banan")
    expect(page).to_have_url(re.compile("q=Banan"))
    expect(page.get_by_role("link", name="Bananas", exact=True)).to_be_visible()


def test_a_page_has_a_history(page):
    page.goto("/admin/pages/4/")
    page.get_by_role("link", name="History", exact=True).click()
    expect(page).to_have_url(re.compile("/history/"))
    expect(page.get_by_text("Published").first).to_be_visible()


def test_a_page_needs_a_title(page):
    page.goto("/admin/pages/add/home/homepage/3/")
    page.get_by_role("button", name="Save draft", exact=True).click()
    expect(page.get_by_text("could not be created").first).to_be_visible()


def test_a_page_has_a_slug(page):
    page.goto("/admin/pages/5/edit/")
    page.get_by_role("tab", name="Promote", exact=True).click()
    expect(page.get_by_role("textbox", name="Slug")).to_have_value("bananas")


def test_a_user_opens_for_editing(page):
    page.goto("/admin/users/")
    page.get_by_role("link", name="Edna Reed", exact=True).click()
    expect(page.get_by_role("textbox", name="Email")).to_have_value("edna@example.test")


def test_a_user_is_saved(page):
    page.goto("/admin/users/edit/2/")
    page.get_by_role("textbox", name="Last Name").fill("Reed")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("updated").first).to_be_visible()


def test_a_user_needs_a_password(page):
    page.goto("/admin/users/new/")
    page.get_by_role("textbox", name="Username").fill("carl")
    page.get_by_role("textbox", name="Email").fill("carl@example.test")
    page.get_by_role("button", name="Create", exact=True).click()
    expect(page.get_by_text("could not be created").first).to_be_visible()


def test_a_group_opens_for_editing(page):
    page.goto("/admin/groups/")
    page.get_by_role("link", name="Editors", exact=True).click()
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Editors")


def test_a_collection_is_added(page):
    page.goto("/admin/collections/add/")
    page.get_by_role("textbox", name="Name").fill(f"Set {uuid.uuid4().hex[:8]}")
    page.get_by_role("button", name="Create", exact=True).click()
    expect(page.get_by_text("created").first).to_be_visible()


def test_a_redirect_opens_for_editing(page):
    page.goto("/admin/redirects/")
    page.get_by_role("link", name="/old-shop", exact=True).click()
    expect(page.get_by_role("textbox", name="Redirect from")).to_have_value("/old-shop")


def test_a_redirect_needs_a_path(page):
    page.goto("/admin/redirects/")
    page.get_by_role("link", name="Add redirect", exact=True).click()
    page.get_by_role("button", name="Create", exact=True).click()
    expect(page.get_by_text("could not be created").first).to_be_visible()


def test_the_site_has_its_host(page):
    page.goto("/admin/sites/")
    page.get_by_role("link", name="localhost", exact=True).click()
    expect(page.get_by_role("textbox", name="Hostname")).to_have_value("localhost")


def test_the_account_has_its_name(page):
    page.goto("/admin/account/")
    expect(page.get_by_role("textbox", name="First Name")).to_have_value("Ada")
    page.get_by_role("tab", name="Notifications", exact=True).click()
    expect(page.get_by_text("Submitted notifications", exact=True).filter(visible=True).first).to_be_visible()


def test_a_workflow_opens_for_editing(page):
    page.goto("/admin/workflows/list/")
    page.get_by_role("link", name="Moderators approval", exact=True).click()
    expect(page).to_have_url(re.compile("/workflows/edit/"))
    expect(page.get_by_role("heading", name="Moderators approval").first).to_be_visible()
