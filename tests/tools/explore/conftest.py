import contextlib
import json

import jsonschema
import pytest

from fixtures.server import Handler, serving
from tests.helpers.project import AITE, ROOT, Project

SCHEMA = json.loads((ROOT / "reference" / "findings.schema.json").read_text())
QUIET = ["axe", "seo-title", "seo-description", "seo-canonical", "seo-open-graph", "h1-count", "near-empty"]


class Expedition(Project):
    def __init__(self, folder):
        super().__init__(folder, None)
        self.configure()

    def configure(self, **config):
        self.write("aite.config.json", json.dumps({"audit": {"off": QUIET}, **config}))

    def explore(self, *arguments, env=None):
        outcome = self.execute([*AITE, "explore", *map(str, arguments)], env)
        assert "Traceback" not in outcome.output, outcome.output
        return outcome

    @property
    def latest(self):
        """The newest exploration's folder, whatever has run since."""
        return max(self.folder.glob("results/2*/findings.json"), key=lambda file: file.stat().st_mtime).parent

    @property
    def found(self):
        found = json.loads((self.latest / "findings.json").read_text())
        jsonschema.validate(found, SCHEMA)
        return found

    @property
    def rules(self):
        return sorted(finding["rule"] for finding in self.found["findings"])

    @property
    def paths(self):
        return ["/" + state["url"].split("/", 3)[3] for state in self.found["states"]]

    def run_scripts(self, *arguments, env=None):
        return self.pytest("--aite-no-lock", "--aite-shots=failures", *map(str, arguments), env=env, base_url=False)


@contextlib.contextmanager
def site_of(pages, asked=None):
    """Each page is its markup, a status and where that leads, or a function that answers."""

    class Pages(Handler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.asked.append(f"{self.command} {self.path}")
            page = pages.get(self.path.partition("?")[0], (404, ""))
            if callable(page):
                page(self)
            elif isinstance(page, str):
                self.reply(200, f'<!doctype html><html lang="en"><link rel="icon" href="data:,">{page}', {})
            else:
                self.reply(page[0], "<p>No.</p>", {"Location": page[1]})

        do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    with serving(asked=asked, handler=Pages) as url:
        yield url


@pytest.fixture
def expedition(tmp_path):
    return Expedition(tmp_path / "project")
