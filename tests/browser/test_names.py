"""Roles and names, against Chrome's own accessibility tree."""

import re

import pytest

from pytest_aite.drivers.chromium.extension import SOURCE
from pytest_aite.language.aria import ROLES
from tests.helpers.accessibility import read_page
from tests.helpers.markup import Generator


@pytest.mark.parametrize("page", ["shop", "fields", "choices", "pointer", "shadows", "windows", "names"])
def test_every_element_of_a_fixture_agrees(aite, page):
    aite.do('goto "/${page}.html"', page=page)
    readings = read_page(aite)
    assert [str(reading) for reading in readings if reading.differs] == []
    assert any(reading.chrome_name for reading in readings)


@pytest.mark.slow
def test_generated_markup_agrees_in_99_of_100(aite, tmp_path):
    readings = []
    for seed in range(10, 15):
        (tmp_path / "page.html").write_text(Generator(seed).page(300), encoding="utf-8")
        aite.do('goto "file:${path}?${seed}"', path=tmp_path / "page.html", seed=seed)
        readings += [reading for reading in read_page(aite) if reading.chrome_role in ROLES]
    differing = [str(reading) for reading in readings if reading.differs]
    print(f"{len(differing)} of {len(readings)} differ")
    assert len(readings) > 3000
    assert len(differing) <= len(readings) / 100, "\n".join(differing)


def test_the_language_and_the_agent_know_the_same_roles():
    source = (SOURCE / "agent" / "roles.js").read_text()
    aria, publishing = (
        re.search(rf"{name}_ROLES = wordSet\(`(.*?)`", source, re.DOTALL)[1].split() for name in ("ARIA", "PUBLISHING")
    )
    assert {*aria, *(f"doc-{name}" for name in publishing)} == ROLES
