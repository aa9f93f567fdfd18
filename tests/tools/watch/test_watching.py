"""A real `aite watch`, with files saved beside it."""

import contextlib
import json
import queue
import signal
import subprocess
import threading

import psutil
import pytest

from tests.helpers.project import AITE, PATIENCE

pytestmark = pytest.mark.smoke
WAITING = "aite watch: waiting"
CHECK = "def check(test):\n    assert {}\n"


def script(name, *lines):
    return f'test "{name}"\n  start "/answer?body=Hi"\n  step "S"\n' + "".join(f"    {line}\n" for line in lines)


class RunningWatch:
    def __init__(self, project, process):
        self.project, self.process, self._lines = project, process, queue.Queue()
        self.output = ""

    def read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(None)

    def next_run(self):
        """The outcomes of its tests, by name."""
        self.output = ""
        while WAITING not in self.output:
            line = self._lines.get(timeout=PATIENCE)
            assert line is not None, self.output
            self.output += line
        run = json.loads((self.project.folder / "results/latest/run.json").read_bytes())
        return {test["name"]: test["status"] for test in run["tests"]}

    def after_saving(self, name, content):
        # As editors do, so that no run sees half a file.
        self.project.write(f"{name}~", content).replace(self.project.folder / name)
        return self.next_run()

    def browsers(self):
        children = psutil.Process(self.process.pid).children(recursive=True)
        with contextlib.suppress(psutil.NoSuchProcess):
            return [one for one in children if "--remote-debugging-pipe" in one.cmdline() and "chrom" in one.name()][:1]


@contextlib.contextmanager
def watching(project, *arguments):
    project.use_the_shell()
    command = [*AITE, "watch", "-p", "pytest_aite.plugin", f"--aite-base-url={project.site}", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=project.folder, env=project.env, **pipes) as process:
        watch = RunningWatch(project, process)
        (reader := threading.Thread(target=watch.read)).start()
        try:
            yield watch
        finally:
            process.kill()
            reader.join()


def test_a_save_runs_the_tests_that_it_affects_in_the_same_browser(project):
    project.write("a.aite", script("plain", 'verify text:"Hi"') + script("shared", 'run "parts/greet.aite"'))
    project.write("b.aite", script("checked", 'verify text:"Hi"', "call sane"))
    project.write("parts/greet.aite", 'step "Greet"\n  verify text:"Hi"\n')
    project.write("scripts/checks/sane.py", CHECK.format(True))
    project.write("app/page.html", "1")
    project.execute([*AITE, "checks", "allow", "sane"])
    with watching(project, "--app-path", "app") as watch:
        assert watch.next_run() == {"plain": "passed", "shared": "passed", "checked": "passed"}
        (browser,) = watch.browsers()

        fragment = 'step "Greet"\n  verify text:"Bye" timeout:200ms\n'
        assert watch.after_saving("parts/greet.aite", fragment) == {"shared": "failed"}
        assert "aite watch: parts/greet.aite changed" in watch.output
        assert watch.after_saving("scripts/checks/sane.py", CHECK.format(False)) == {"checked": "failed"}

        watch.after_saving("c.aite", script("new", "verfy"))
        assert "c.aite:4" in watch.output
        assert watch.after_saving("c.aite", script("new", 'verify text:"Hi"')) == {"new": "passed"}

        project.write("notes.txt", "It affects no test.")
        assert set(watch.after_saving("app/page.html", "2")) == {"plain", "shared", "checked", "new"}
        assert watch.browsers() == [browser]

        watch.process.send_signal(signal.SIGINT)
        assert watch.process.wait(PATIENCE) == 0
        assert not psutil.wait_procs([browser], PATIENCE)[1]


def test_the_selection_holds_and_a_saved_conftest_is_read_again(project):
    project.write("a.aite", script("chosen", 'verify text:"Hi"') + script("other", 'verify text:"Hi"'))
    project.write("conftest.py", "")
    with watching(project, "-k", "chosen") as watch:
        assert watch.next_run() == {"chosen": "passed"}
        watch.after_saving("conftest.py", "import (")
        assert "SyntaxError" in watch.output
        assert watch.after_saving("conftest.py", "print('A new conftest')\n") == {"chosen": "passed"}
        assert "Python is started again" in watch.output


def test_an_option_that_pytest_refuses_ends_it(project):
    outcome = project.execute([*AITE, "watch", "--no-such-option"])
    assert outcome.code != 0
    assert "--no-such-option" in outcome.output
