"""After each fault the test at hand gets a true verdict, and the next one a healthy browser."""

import functools

import pytest

from tests.helpers.project import ROOT, SHELL, Project

pytestmark = pytest.mark.slow

INJECTOR = """
import threading

import psutil

from tests.helpers.inside import chrome_of, on_loop, stop_worker


def kill(chrome, is_renderer):
    for process in psutil.Process(chrome.process.watched.pid).children(recursive=True):
        line = " ".join(process.cmdline())
        is_child = "--type=" in line or "-contentproc" in line
        if ("--type=renderer" in line or line.endswith(" tab")) if is_renderer else not is_child:
            process.kill()


async def drop_bridge(chrome):
    chrome.loader.bridge._current.transport.abort()


def pytest_aite_step_finished(item, step):
    aite = item.funcargs["aite"]
    if step.name == "Start" and "killed" in item.name:
        threading.Timer(0.3, kill, (chrome_of(aite), "renderer" in item.name)).start()
    elif step.name == "Start" and item.name in ("worker stopped", "bridge dropped"):
        on_loop(aite, (stop_worker if "worker" in item.name else drop_bridge)(chrome_of(aite)))
"""
GOES_ON = 'click text:"Answer"\nverify role:status text:"Alive"'
WATCHES = 'verifyNot text:"Error" timeout:30s'
FAULTS = {
    "browser killed": (WATCHES, "connection-lost"),
    "renderer killed": (WATCHES, "crashed"),
    "endless loop": ('click text:"Freeze" timeout:1s', "timeout"),
    "endless logging": ('click text:"Drown" timeout:1s', "timeout"),
    "flood of messages": (f'click text:"Log"\nsleep 1s\n{GOES_ON}', None),
    "flood of errors": (f'click text:"Complain"\n{GOES_ON}\nverify no-errors timeout:500ms', "mismatch"),
    "flood of pop-ups": (f'click text:"Open"\nsleep 1s\n{GOES_ON}\nswitchTab new', None),
    "flood of tabs": (f'click text:"Follow"\nsleep 1s\n{GOES_ON}\nswitchTab new', None),
}
OF_EXTENSION = {"bridge dropped": (GOES_ON, None), "worker stopped": (GOES_ON, None)}
# Firefox cannot stop a loop that spends its time in the console's own code.
OF_FIREFOX = {name: fault for name, fault in FAULTS.items() if name != "endless logging"}
OF_BROWSERS = {None: FAULTS | OF_EXTENSION, SHELL: FAULTS, "firefox": OF_FIREFOX}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, site):
    def run(browser):
        project = Project(tmp_path_factory.mktemp("faults"), site)
        project.write("conftest.py", INJECTOR)
        cleanup = f'cleanup "Tidy up"\ngoto "/floods.html"\n{GOES_ON}'
        tests = (
            f'test "{name}"\nstep "Suffer"\n{lines}\n{cleanup}\n'
            f'test "after {name.replace("killed", "lost")}"\nstep "Work"\n{GOES_ON}\n'
            for name, (lines, _) in OF_BROWSERS[browser].items()
        )
        project.write("faults.aite", 'start "/floods.html"\ntimeout 30s\n' + "".join(tests))
        chosen = [f"--aite-{'browser' if browser == 'firefox' else 'chrome'}={browser}"] if browser else []
        return project.pytest("--aite-no-lock", "--aite-shots=failures", *chosen, env={"PYTHONPATH": str(ROOT)})

    return functools.cache(run)


@pytest.mark.parametrize(
    ("browser", "fault"), [(browser, name) for browser, some in OF_BROWSERS.items() for name in some]
)
def test_a_fault(outcomes, browser, fault):
    outcome, (_, reason) = outcomes(browser), (FAULTS | OF_EXTENSION)[fault]
    _, suffering, cleanup = outcome.tests[fault]["steps"]
    assert [one["reason"] for one in suffering["commands"] if "reason" in one] == [reason] * bool(reason), suffering
    assert outcome.statuses[fault] == ("failed" if reason else "passed")
    assert cleanup["status"] == ("failed" if fault == "browser killed" else "passed"), cleanup
    assert outcome.statuses[f"after {fault.replace('killed', 'lost')}"] == "passed"
