"""What the process of tests.helpers.forking does once, before it forks."""

import functools
import gc
import importlib
import pkgutil
import sys

import typer.main
from _pytest.config import default_plugins

import pytest_aite
from pytest_aite.cli import app
from pytest_aite.repair.words import _dictionary
from pytest_aite.report.html import templates

PATH = sys.path[1:]


def _import_below(package):
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        # The servers' libraries are large, and few tests need them. Windows' modules load only there.
        if not found.name.endswith((".__main__", ".mcp", ".server", ".windows")):
            module = importlib.import_module(found.name)
            if found.ispkg:
                _import_below(module)


_import_below(pytest_aite)
# pytest must be the one to import a plugin.
for name in [name for name in sys.modules if name.startswith("pytest_aite.plugin")]:
    del sys.modules[name]
for name in default_plugins:
    importlib.import_module(f"_pytest.{name}")
for name in templates().list_templates(extensions=["html"]):
    templates().get_template(name)
_dictionary()
# Typer would build every command anew at each start.
typer.main.get_command = functools.cache(typer.main.get_command)
typer.main.get_command(app)
gc.freeze()
