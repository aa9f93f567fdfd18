import json
import shlex

import pytest
import typer
import yaml
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from pytest_aite.cli import app
from pytest_aite.config import AiteConfig
from pytest_aite.config.scripts import linker_for
from pytest_aite.language.errors import ScriptError
from pytest_aite.repair.edits import keys_of
from pytest_aite.tools.lint.colours import AiteLexer
from pytest_aite.tools.lint.formatting import formatted
from pytest_aite.tools.lint.linting import lint
from tests.helpers.project import AITE, ROOT

UNTIDY = (
    '# Tea\nTEST "T" # one\nSTART /shop.html\nstep "S"\n\n\n\tDouble-Click   ROLE: button name:"Grüße"   # two\n# end'
)
TIDY = """# Tea
test "T"  # one
  start /shop.html

  step "S"
    doubleClick role:button name:"Grüße"  # two

# end
"""


def aite(project, *arguments, env=None):
    outcome = project.execute([*AITE, *arguments], env)
    assert "Traceback" not in outcome.output, outcome.output
    return outcome


def test_lint_names_each_error_once_and_each_warning(project):
    targets = [
        'css:"li:nth-child(2)"',
        'xpath:"/html/body"',
        "css:.css-1ifl9ym",
        'css:"#save"',
        "xpath:\"//a[.='[1]']\"",
    ]
    project.write("a/doubts.aite", 'test "T"\nstep "S"\nsleep 1s\n' + "".join(f"click {one}\n" for one in targets))
    project.write("a/old.draft.aite", "clik")
    outcome = aite(project, "lint", "--json", "a")
    found = [(one["line"], one["column"], one["code"]) for one in json.loads(outcome.output)["remarks"]]
    assert (outcome.code, found) == (
        0,
        [(1, 1, "W002"), (3, 1, "W001"), (4, 7, "W003"), (5, 7, "W003"), (6, 7, "W003")],
    )
    assert aite(project, "lint", "--strict").code == 1
    project.write("b/part.aite", 'step "P"\n  clik css:a\n')
    project.write("b/uses.aite", 'test "T"\nstep "S"\nrun "part.aite"\n')
    outcome = aite(project, "lint", "b")
    assert (outcome.code, outcome.output.splitlines()) == (
        1,
        ['b/part.aite:2:3: E002 unknown command "clik": did you mean "click"?', "2 scripts: 1 error, 0 warnings."],
    )
    assert [aite(project, "lint", path).code for path in ("none", "pytest.ini")] == [2, 2]


@pytest.mark.slow
def test_lint_finds_stale_and_broken_locks(project):
    project.write("page.html", "<h1>Tea</h1><button>Go</button>")
    script = 'test "T"\nstart "file:page.html"\nstep "S"\nclick role:button\nverify role:heading text:"Tea"\n'
    project.write("t.aite", script)
    assert (project.pytest().code, aite(project, "lint", "--strict").code) == (0, 0)
    project.write("t.aite", script.replace("click role:button\n", ""))
    assert "W004 its lock has an entry that no line uses" in aite(project, "lint").output
    next(project.folder.glob("t.aite.*")).write_text("{")
    assert "W005" in aite(project, "lint").output


def test_lint_reads_what_pytest_collects(project, tmp_path):
    for name in ("scripts/results/a.aite", "../linked/b.aite", "results/run/c.aite", "env/d.aite"):
        project.write(name, "clik")
    project.write("env/pyvenv.cfg", "")
    project.write("empty.aite", 'test "T"\nstep "Later"\nstep "S"\nverify title:"x"\n')
    project.write("gone.aite.lock.json", "{}")
    for name, target in {"link": tmp_path / "linked", "dangling.aite": "none", "scripts/round": ".."}.items():
        (project.folder / name).symlink_to(target)
    remarks = json.loads(aite(project, "lint", "--json").output)["remarks"]
    assert {one["file"]: one["code"] for one in remarks} == {
        "scripts/results/a.aite": "E002",
        "link/b.aite": "E002",
        "empty.aite": "W002",
        "gone.aite.lock.json": "W004",
    }


def test_a_brittle_target_is_told_from_a_sound_one(tmp_path):
    brittle = ["css:.sc-bdVaJa", "css:#ember12", "xpath:(//a)[last()]", "xpath://div/div/span/a", "css:.css-1if9ym"]
    sound = ["css:.score2", "css:#screen1", "css:#schedule-2024", "css:.sc-header", "xpath://nav/a"]
    lines = "".join('verify {}:"{}"\n'.format(*one.split(":")) for one in brittle + sound)
    remarks = lint(tmp_path, AiteConfig(), "t.aite", {"t.aite": f'test "T"\nstep "S"\n{lines}'.encode()})
    assert [(one.code, one.span.line) for one in remarks] == [("W003", line) for line in range(3, 8)]


def test_fmt_leaves_each_comment_with_its_block_and_lines_up_tables():
    tidy = """# Of the file

# Of the test
test "T"
  examples
    | way     | n |
    |#1       |   |
    | Courier | 2 |

  step "S"
    reload
    # back

  # Of the step
  step "U"
    reload
    # forward

test "V"

  step "S"
    reload
    # The last
"""
    untidy = tidy.replace("   |", " |").replace("back\n\n", "back\n").replace("file\n", "file\n\n")
    assert formatted(untidy.encode(), "t.aite") == formatted(tidy.encode(), "t.aite") == tidy.encode()


def test_fmt_leaves_a_read_only_script(project):
    script = project.write("t.aite", UNTIDY)
    script.chmod(0o444)
    outcome = aite(project, "fmt")
    assert (outcome.code, "read-only" in outcome.output, script.read_text()) == (2, True, UNTIDY)


@pytest.mark.parametrize(
    ("codec", "mark", "ending"),
    [("utf-8", "", "\n"), ("utf-8", "\ufeff", "\r\n"), ("utf-16-le", "\ufeff", "\r\n"), ("utf-16-be", "\ufeff", "\r")],
)
def test_fmt_keeps_comments_encoding_and_line_ends(codec, mark, ending):
    untidy, tidy = ((mark + text.replace("\n", ending)).encode(codec) for text in (UNTIDY, TIDY))
    assert formatted(untidy, "t.aite") == formatted(tidy, "t.aite") == tidy


def test_fmt_changes_no_lock_key_of_any_script_here():
    compared = 0
    for path in ROOT.glob("[ts]*/**/*.aite"):
        file, config = (
            str(path.relative_to(ROOT)),
            AiteConfig.model_validate_json((ROOT / "aite.config.json").read_bytes()),
        )
        try:
            keys = keys_of(linker_for(ROOT, config), file)
        except ScriptError:
            continue
        tidy = formatted(path.read_bytes(), file)
        assert (keys_of(linker_for(ROOT, config, {file: tidy}), file), formatted(tidy, file)) == (keys, tidy)
        compared += len(keys)
    assert compared > 300


def test_the_hooks_commands_check_and_write(project):
    hooks = {
        one["id"]: shlex.split(one["entry"])[1:]
        for one in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    }
    script, broken = project.write("t.aite", UNTIDY), project.write("bad.aite", "  clik")
    assert (aite(project, "fmt", "--check", "t.aite").code, script.read_text()) == (1, UNTIDY)
    outcome = aite(project, *hooks["aite-fmt"], "bad.aite", "t.aite")
    assert (outcome.code, script.read_text(), broken.read_text()) == (2, TIDY, "clik")
    assert [aite(project, *command, "t.aite").code for command in (hooks["aite-lint"], ["fmt", "--check"])] == [0, 0]


def test_the_lexer_colours_each_part_and_loses_no_text():
    text = 'step "a\n  double-click name:"#${x}\\"" in css:a#b timeout:2s # why\n'
    tokens = list(AiteLexer().get_tokens(text))
    assert "".join(value for _, value in tokens) == text
    kinds = {value: kind for kind, value in tokens}
    assert [kinds[value] for value in ("step", "double-click", "name:", "${x}", '\\"', "in", "2s", "# why")] == [
        Keyword,
        Name.Builtin,
        Name.Attribute,
        String.Interpol,
        String.Escape,
        Operator.Word,
        Number,
        Comment.Single,
    ]


def test_each_command_has_an_example_and_the_shell_completes(project):
    def leaves(command):
        return (
            [one for inner in command.commands.values() for one in leaves(inner)]
            if hasattr(command, "commands")
            else [command]
        )

    assert [one.name for one in leaves(typer.main.get_command(app)) if "Example: " not in one.help] == []
    asking = {"_AITE_COMPLETE": "complete_bash", "COMP_WORDS": "aite doc", "COMP_CWORD": "1"}
    command = [*AITE[:2], "from pytest_aite.cli import app; app(prog_name='aite')"]
    assert project.execute(command, asking).output.split() == ["doctor"]


@pytest.mark.slow
def test_doctor_names_what_is_wrong_and_its_fix(project):
    outcome = aite(project, "doctor")
    parts = [line.partition(":")[0].split(maxsplit=1) for line in outcome.output.splitlines()]
    browsers = "Chrome", "extension", "bridge", "a click", "Firefox", "a click in Firefox"
    assert parts == [["ok", part] for part in ("config", *browsers, "FFmpeg")]
    profiles = {"ann": {"account": "ann"}, "bob": {"login": "none.aite"}, "cy": {"login": "in.aite"}}
    project.write("in.aite", 'step "S"\ntype role:textbox "${secret.NOT_SET}"\n')
    project.write("results", "")
    config = {"profiles": profiles, "demo": {"ffmpeg": "none"}, "connect": "127.0.0.1:1"}
    project.write("aite.config.json", json.dumps(config))
    outcome = aite(project, "doctor", "--chrome=false")
    assert outcome.code == 1
    for said in (
        "FAIL  Chrome",
        "FAIL  app",
        "FAIL  results",
        "its login needs NOT_SET",
        "aite profile open ann",
        "FAIL  profile bob",
        "warn  FFmpeg",
        "install ffmpeg",
    ):
        assert said in outcome.output
    project.write("aite.config.json", '{"base_urls": 1}')
    assert 'did you mean "base_url"' in aite(project, "doctor", "--chrome=false").output
