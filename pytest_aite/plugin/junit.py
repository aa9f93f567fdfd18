"""Corrects the JUnit file once pytest has written it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pytest_aite.results import TestResult
from pytest_aite.support.files import replace_file
from pytest_aite.support.text import printable


@contextlib.contextmanager
def editing_junit(config: pytest.Config) -> Iterator[list[ElementTree.Element]]:
    """Gives the file's test suites. There are none if this process has written no such file."""
    named = None if hasattr(config, "workerinput") else config.getoption("xmlpath", None)
    path = named and config.invocation_params.dir / Path(os.path.expandvars(named)).expanduser()
    if not path or not path.is_file():
        yield []
        return
    root = ElementTree.parse(path).getroot()
    yield list(root.iter("testsuite"))
    replace_file(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def add_stopped_tests(config: pytest.Config, tests: list[TestResult]) -> None:
    """pytest leaves an interrupted test with no name and no outcome, so the file would look green."""
    if not tests:
        return
    with editing_junit(config) as suites:
        for suite in suites[:1]:
            for nameless in [case for case in suite.findall("testcase") if "name" not in case.attrib]:
                suite.remove(nameless)
            for test in tests:
                place = test.file.removesuffix(".py").replace("/", ".")
                case = ElementTree.SubElement(suite, "testcase", classname=printable(place), name=printable(test.name))
                ElementTree.SubElement(case, "error", message=test.message or "")
            for count in ("tests", "errors"):
                suite.set(count, str(int(suite.get(count, "0")) + len(tests)))
