import pytest

from pytest_aite.tools.watch import loop
from pytest_aite.tools.watch.dependencies import Dependencies


def test_runs_that_keep_changing_the_app_stop_and_the_next_save_makes_up_for_it(tmp_path, monkeypatch, capsys):
    app, script, runs = tmp_path / "app" / "cache.json", tmp_path / "a.aite", []
    script.touch()
    monkeypatch.setattr(loop, "saves_under", lambda _: iter([set(), *[{app}] * 6, set(), {script}, set(), {script}]))
    loop.Watcher(tmp_path, [app.parent], Dependencies(tmp_path), runs.append).watch()
    assert runs[1:] == [*[loop.NextRun(None, is_app_changed=True)] * 6, loop.NextRun({script})]
    assert capsys.readouterr().out.count("NOT TESTED") == 1


@pytest.mark.parametrize("name", ["db.sqlite3", "db.sqlite3-wal", "x.log", ".a.py.swp", "a.py~", "__pycache__/a.pyc"])
def test_what_runs_and_editors_write_starts_no_run(tmp_path, monkeypatch, name):
    monkeypatch.setattr(loop, "saves_under", lambda _: iter([set(), {tmp_path / name}]))
    loop.Watcher(tmp_path, [tmp_path], Dependencies(tmp_path), (runs := []).append).watch()
    assert runs == [loop.NextRun(None)]
