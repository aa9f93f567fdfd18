import re
import shlex

import pytest

from tests.helpers.project import AITE, PYTEST

SCRIPT = """test "T"
start "file:page.html"
step "S"
type label:"Price" "1" timeout:300ms
verify text:"Shop"
"""


@pytest.mark.parametrize("options", [[], ["--aite-results", "my results"]])
@pytest.mark.parametrize("start", [".", ".."], ids=["in the project", "outside it"])
def test_the_hint_to_accept_works_when_pasted(project, options, start):
    page = "<h1>Shop</h1><form><label>{} <input id=price name=price></label></form>"
    project.write("a.aite", SCRIPT)
    project.write("page.html", page.format("Price"))

    def in_shell(line):
        return project.execute(
            ["bash", "-c", f'aite() {{ {shlex.join(AITE)} "$@"; }}; cd {start}; {line}'], typed="y\n"
        )

    run = shlex.join([*PYTEST, str(project.folder / "a.aite"), *options])
    assert in_shell(run).code == 0
    project.write("page.html", page.format("Unit cost"))
    failed = in_shell(run)
    (hint,) = re.findall(r"instead: .*if it is right: (.*)", failed.output)
    assert (accepted := in_shell(hint)).code == 0, accepted.output
    assert in_shell(run).code == 0
