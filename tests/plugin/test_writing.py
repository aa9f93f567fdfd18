"""The aids to writing a script: the fixture, the pause, and the `aite` command."""

import sys
from pathlib import Path

import pytest

from pytest_aite.plugin.failures import CouldNotJudge
from tests.helpers.project import AITE, SHELL
from tests.helpers.snapshots import targets_in

INSTALLED = str(Path(sys.executable).with_name("aite"))


def test_single_commands_share_a_page_and_variables(aite):
    aite.do('goto "/network.html"', 'click role:button name:"${name}"', name="Save")
    aite.do('verify request POST url~:"op=save"')
    assert aite.do("capture testid:rate as:rate").value == aite.variables["rate"] == "old"


def test_a_failed_command_points_at_the_python_line(aite):
    with pytest.raises(AssertionError, match=r"test_writing\.py:\d+: failed") as raised:
        aite.do('verify "${a}" equals:"2"', a=1)
    assert (raised.value.command.reason, raised.value.command.found) == ("mismatch", "1")


@pytest.mark.parametrize(("command", "code"), [("clik css:a", "E002"), ('start "/"', "E005"), ('type "${x}"', "E007")])
def test_a_bad_command_is_a_script_error(aite, command, code):
    with pytest.raises(CouldNotJudge, match=code):
        aite.do(command)


def test_a_scripts_tests_each_get_a_fresh_context(aite, tmp_path):
    script = tmp_path / "a.aite"
    script.write_text(
        'start "/about.html"\n'
        'test "One"\nstep "S"\ngoto "/answer?h=Set-Cookie: who=${who}"\nverify url~:answer\n'
        'test "Two"\nstep "S"\nrequest GET "/echo" as:reply\nverifyNot "${reply.headers}" contains:"who=${who}"\n'
        'test "Three"\nskip "never"\nstep "S"\nverify text:"Never"\n'
    )
    assert [step.name for step in aite.run(script, who="ann").steps] == ["Start", "S"] * 2
    aite.do('verify title:"About us"')
    with pytest.raises(ValueError, match='did you mean "Two"'):
        aite.run(script, "Twoo", who="ann")


@pytest.mark.smoke
def test_pause_lets_commands_be_tried_and_the_test_still_fails(project):
    script = 'test "T"\nstart "/shop.html"\nstep "S"\nset who "Anna"\nclick text:"Remnd" timeout:100ms\n'
    project.write("a.aite", script + 'cleanup "C"\nverify testid:log text~:"anna"\nverify "${who}" equals:Anna')
    tried = [
        "clik x",
        "click text:Remind timeout:100ms",
        'click text:Remind in role:row has:"${who}"',
        "set who Bo",
        "snapshot",
        "continue",
    ]
    outcome = project.pytest("--aite-pause", typed="\n".join(tried) + "\n", env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    for said in ('aite> E002 unknown command "clik"', "aite> ambiguous: ", "aite> passed", 'role:link name:"About us"'):
        assert said in outcome.output
    assert [step["status"] for step in outcome.tests["T"]["steps"]] == ["passed", "failed", "passed"]
    assert outcome.code == 1


@pytest.mark.slow
@pytest.mark.parametrize("page", ["shop", "frames", "shadows"])
def test_each_target_of_a_snapshot_leads_to_one_element(project, aite, page):
    outcome = project.execute([*AITE, "snapshot", f"{project.site}/{page}.html"])
    targets = targets_in(outcome.output)
    assert outcome.code == 0
    wanted = {
        "shop": 'role:button name:"Remind" in role:row has:"Anna"',
        "frames": 'role:button name:"Nested"',
        "shadows": 'role:button name:"Slotted words"',
    }
    assert wanted[page] in targets
    aite.do('goto "/${page}.html"', *(f"verify {target} count:1" for target in targets), page=page)


@pytest.mark.slow
def test_a_snapshot_of_a_table_gives_each_row_its_own_target(project):
    rows = "".join(f"<tr><td>Tea {number}<td><button>Edit</button>" for number in range(25))
    project.write("long.html", f'<iframe srcdoc="<button>Edit</button>"></iframe><table>{rows}</table>')
    targets = targets_in(project.execute([*AITE, "snapshot", "file:long.html"]).output)
    in_rows = [f'role:button name:"Edit" in role:row has:"Tea {number}"' for number in range(25)]
    assert [line for line in targets if "Edit" in line] == ['role:button name:"Edit" in css:"iframe"', *in_rows]


@pytest.mark.slow
def test_a_snapshot_of_a_slow_and_changing_page_is_whole_and_sweeps_one_at_a_time(project):
    buttons = "".join(f"<button>Tea {number}</button>" for number in range(12))
    closed = '<div><template shadowrootmode="closed"><button>Shut in</button></template></div>'
    project.write(
        "busy.html", f"{buttons}{closed}<p id=spot><script>setInterval(() => spot.innerHTML = '<span>')</script>"
    )
    program = """if True:
        from pytest_aite.cli import app
        from pytest_aite.drivers.chromium import world
        from pytest_aite.engine.locators import sharing

        sweep, sweeping = world.hand_over_closed_roots, []

        async def told(*arguments):
            print("# sweeps:", len(sweeping) + 1)
            sweeping.append(arguments)
            try:
                return await sweep(*arguments)
            finally:
                sweeping.pop()

        world.hand_over_closed_roots, sharing._READING_MS = told, 0
        app()
    """
    outcome = project.execute([sys.executable, "-c", program, "snapshot", "file:busy.html", "--chrome", SHELL])
    lines = outcome.output.splitlines()
    names = [*(f"Tea {number}" for number in range(12)), "Shut in"]
    assert [line for line in lines if line[0] != "#"] == [f'role:button name:"{name}"' for name in names], lines
    assert {line for line in lines if "sweeps" in line} == {"# sweeps: 1"}


@pytest.mark.smoke
def test_a_snapshot_of_a_missing_page_is_an_error(project):
    outcome = project.execute([*AITE, "snapshot", "/none.html", "--base-url", project.site])
    assert (outcome.code, outcome.output) == (1, f"aite: navigation: {project.site}/none.html came with status 404\n")


@pytest.mark.smoke
def test_aite_run_is_pytest(project):
    project.write("a.aite", 'test "One"\nstep "S"\nverify "${unique}" equals:"x"\ntest "Two"\nskip "not now"')
    outcome = project.execute([INSTALLED, "run", "a.aite", "-p", "aite", "-k", "One"])
    assert outcome.code == 1
    assert "a.aite::One FAILED" in outcome.output
    assert "1 deselected" in outcome.output
