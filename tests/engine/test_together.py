"""`together` blocks, in normal runs."""

import json
import signal
import subprocess
import threading

import pytest

from fixtures.server import Handler, serving
from pytest_aite.language.parser import parse
from pytest_aite.language.printer import print_script
from tests.helpers.project import PYTEST, Project

PAGE = """<title>Meet</title><label>Name <input></label> <a href="/meet">Meet</a> <p id="log">nothing</p>"""


@pytest.fixture
def meeting(tmp_path):
    """`/meet` answers only when three have asked."""

    class Meeting(Handler):
        room, has_guest = threading.Barrier(3), threading.Event()

        def do_GET(self):
            if self.path != "/meet":
                return self.reply(200, PAGE, {})
            self.has_guest.set()
            try:
                self.room.wait(20)
            except threading.BrokenBarrierError:
                return self.reply(200, "<h1>Alone</h1>", {})
            return self.reply(200, "<h1>Met</h1>", {"Cache-Control": "no-store"})

    with serving(handler=Meeting) as url:
        project = Project(tmp_path / "project", url)
        project.write("aite.config.json", json.dumps({"profiles": {"ann": {}, "bob": {}, "cat": {}}}))
        project.has_guest = Meeting.has_guest
        yield project
        Meeting.room.abort()


@pytest.mark.slow
def test_profiles_act_at_the_same_time_and_each_in_its_own_order(meeting):
    meeting.write("part.aite", 'step "P"\ngoto "/"\ntype label:"Name" "${who}"\nverify label:"Name" value:"${who}"\n')
    meeting.write(
        "meet.aite",
        """
        timeout 30s
        test "Meet"
          step "All at once"
            together
              run "part.aite" who:"Ann" on:ann
              run "part.aite" who:"Bob" on:bob
              capture label:"Name" value as:first on:ann
              capture label:"Name" value as:second on:bob
              click role:link on:ann
              verify text:"Met" on:ann
              click role:link on:bob
              verify text:"Met" on:bob
              request GET "/meet" as:third on:cat
            end
            verify "${first} ${second} ${third}" equals:"Ann Bob <h1>Met</h1>"
        """,
    )
    outcome = meeting.pytest("meet.aite")
    assert outcome.code == 0, outcome.output
    assert {one["status"] for one in outcome.tests["Meet"]["steps"][0]["commands"]} == {"passed"}


@pytest.mark.slow
def test_each_failure_is_reported_and_nothing_later_is_done(meeting):
    meeting.write(
        "fail.aite",
        """
        test "Fail"
          step "Open"
            goto "/" on:ann
            goto "/" on:bob
          step "Both"
            together
              verify text:"Ann's" timeout:2s on:ann
              verify text:"Bob's" timeout:3s on:bob
              type label:"Name" "late" on:bob
            end
            type label:"Name" "later" on:bob
          cleanup "Untouched"
            verify label:"Name" value:"" on:bob
        """,
    )
    outcome = meeting.pytest("fail.aite")
    _, both, cleanup = outcome.tests["Fail"]["steps"]
    assert (outcome.code, cleanup["status"]) == (1, "passed")
    assert [one["status"] for one in both["commands"]] == ["passed", "failed", "failed", *["skipped"] * 3]
    assert len({one["picture"] for one in both["commands"][1:3]}) == 2
    assert ("Ann's" in outcome.output, "Bob's" in outcome.output) == (True, True)


@pytest.mark.smoke
def test_ctrl_c_ends_every_lane(meeting):
    lanes = 'goto "/meet" timeout:9m on:ann\nsleep 9m on:bob\nverify text:"Never" timeout:9m on:cat'
    meeting.write("long.aite", f'test "Long"\nstep "S"\ngoto "/" on:cat\ntogether\n{lanes}\nend\n')
    command = [*PYTEST, f"--aite-base-url={meeting.site}"]
    with subprocess.Popen(command, cwd=meeting.folder, env=meeting.env, stdout=subprocess.PIPE, text=True) as run:
        assert meeting.has_guest.wait(120)
        run.send_signal(signal.SIGINT)
        output = run.communicate(timeout=120)[0]
    assert run.returncode == 2, output


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ("together; reload", 'this "together" has no "end"'),
        ('together; step "Next"; end', '"end" closes no "together"'),
        ("together; together; end; end", 'the "together" of line 3 is still open'),
        ('cleanup "C"; film', "a cleanup is never filmed"),
        ("together; film; end", 'the "together" of line 3 is still open'),
        ('together; run "block.aite"; end', "inside another together"),
        ('together; run "both.aite" on:ann; end', "a fragment must keep to one profile"),
        ('together; capture url as:at on:ann; goto "${at}" on:bob; end', 'another profile sets "at"'),
        ("together; capture url as:at on:ann; capture url as:at on:bob; end", 'another profile sets "at"'),
        ("reload; together; wait css:p text-changes on:bob; end", "no last action for text-changes"),
        ("together; reload on:ann; end; wait css:p text-changes on:bob", "no last action for text-changes"),
    ],
)
def test_a_block_that_leaves_something_to_chance_is_a_script_error(meeting, lines, error):
    meeting.write("block.aite", 'step "B"\ntogether\nreload\nend\n')
    meeting.write("both.aite", 'step "B"\nreload\nreload on:bob\n')
    meeting.write("bad.aite", 'test "Bad"\nstep "S"\n' + lines.replace("; ", "\n"))
    outcome = meeting.pytest("bad.aite")
    assert (outcome.code, error in outcome.output) == (2, True), outcome.output


def test_a_block_is_printed_indented():
    printed = print_script(parse('test "T"\nstep "S"\ntogether\nreload\nend\nback\n'))
    assert printed.endswith("    together\n      reload\n    end\n    back\n")
