"""A pop-up's page takes over the window of the blank one before it, and must be guarded all the same."""

import shutil

import pytest

from tests.helpers.project import SHELL


@pytest.fixture(params=[None, SHELL])
def aite_chrome(request, aite_chrome):
    return shutil.which(request.param or aite_chrome)


@pytest.mark.usefixtures("aite_chrome")
def test_the_first_click_lands_once(aite, tmp_path):
    (tmp_path / "a.html").write_text('<button onclick="window.open(`b.html`)">Open</button>')
    (tmp_path / "b.html").write_text('<button onclick="document.title += `x`">Hit</button>')
    aite.do('goto "file:${page}"', 'click text:"Open"', "switchTab new", "sleep 700ms", page=tmp_path / "a.html")
    assert aite.do('click text:"Hit"').retries == 0
    aite.do('verify title:"x"')
