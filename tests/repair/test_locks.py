import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_aite.language.linker import Linker
from pytest_aite.repair.buffer import LockBuffer
from pytest_aite.repair.edits import Edit, StaleEdit, edited, keys_of
from pytest_aite.repair.locks import LockError, LockStore
from pytest_aite.results.fingerprints import Descriptor, ElementKind, Entry
from pytest_aite.support.system.host import IS_WINDOWS

ENTRY = Entry(target="testid:a", element=Descriptor(kind=ElementKind.BUTTON, words="Zoë"))
BASE = 'test "T"\nstep "S"\nclick testid:a\n'


def keys(text, fragment='step "F"\nclick testid:a\n'):
    files = {"a.aite": text, "f.aite": fragment}
    return list(keys_of(Linker(lambda name: files[name].encode(), ["ann"]), "a.aite").values())


@pytest.mark.parametrize(
    "text",
    [
        '# note\n\ntest "T"\nstep "Before"\nreload\nstep "S"\nreload\nCLICK TestId: "a" timeout:9s\n',
        BASE.replace("click", "hover"),
    ],
)
def test_a_key_outlives_edits_round_its_target(text):
    assert keys(text) == keys(BASE)


def test_each_part_of_a_use_is_in_its_key():
    variants = [
        BASE + "click testid:a\n",
        BASE.replace('"T"', '"U"'),
        BASE.replace('"S"', '"R"'),
        BASE.replace("testid:a", "testid:a in role:dialog"),
        BASE.replace("testid:a", "testid:a on:ann"),
        BASE.replace("step", "examples\n| x |\n| 1 |\n| 2 |\nstep"),
        BASE.replace("click testid:a", 'run "f.aite"\nrun "f.aite" x:"1"\nrun "f.aite" x:"1"'),
    ]
    found = [key for text in variants for key in keys(text)]
    assert len(set(found)) == len(found) == 11


@pytest.mark.parametrize(
    "line",
    [
        "click testid:a index:1",
        'click testid:a in role:row has:"${unique}"',
        "click testid:a optional",
        "verify testid:a gone",
        "verify testid:a count:1",
        'verify testid:a texts:"x"',
        'verifyNot testid:a text:"x"',
        'verify text:"x"',
        'verify role:heading name:"x"',
        "verify xpath:\"//h1[text()='x']\"",
        "capture testid:a count as:n",
    ],
)
def test_some_targets_are_never_repaired(line):
    assert keys(BASE.replace("click testid:a", line)) == []


def test_writers_at_once_lose_nothing(tmp_path):
    def add(number):
        LockStore().update(tmp_path / "a.aite", lambda entries: {**entries, str(number): ENTRY})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(40)))
    assert len(LockStore().read(tmp_path / "a.aite")) == 40
    assert [path.name for path in tmp_path.iterdir()] == ["a.aite.lock.json"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lock_of_version_1_reads_however_it_was_saved(tmp_path, encoding):
    text = '{"version": 1,\r\n"targets": {"k": {"target": "testid:a", "element": {"kind": "button", "words": "Zoë"}}}}'
    (tmp_path / "a.aite.lock.json").write_bytes(text.encode(encoding))
    assert LockStore().read(tmp_path / "a.aite") == {"k": ENTRY}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n<<<<<<< HEAD\n", "merge conflict at line 2"),
        (json.dumps({"version": 2, "other": 1}), "a newer release wrote it"),
        ('{"version": 1, "targets": {', "line 1"),
        ('{"version": 1, "targets": {"k": 5}}', "targets.k"),
        ('{"version": 1, "targets": {"k": {"target": "\\ud800"}}}', "ud800, which is half of a character"),
        ("", "empty"),
    ],
)
def test_a_lock_that_cannot_be_read_is_never_overwritten(tmp_path, text, cause):
    (tmp_path / "a.aite.lock.json").write_text(text)
    with pytest.raises(LockError, match=cause):
        LockStore().update(tmp_path / "a.aite", lambda entries: {"k": ENTRY})
    assert (tmp_path / "a.aite.lock.json").read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_an_edit_changes_its_targets_span_and_no_other_byte(encoding):
    text = 'test "Zoë"\r\n\tstep "S"\r\n\t\tDRAG  testid: a   to css:b  # é\r\n  click css:b'
    source = "DRAG  testid: a   to css:b"
    edits = [Edit(3, source, 0, 'text:"Ünï"'), Edit(3, source, 1, "testid:c")]
    wanted = text.replace("testid: a   to css:b", 'text:"Ünï"   to testid:c')
    assert edited(text.encode(encoding), edits) == wanted.encode(encoding)
    with pytest.raises(StaleEdit):
        edited(wanted.encode(encoding), edits)


def test_a_writer_that_is_killed_leaves_the_old_lock_whole(tmp_path):
    script, store = tmp_path / "a.aite", LockStore()
    store.update(script, lambda entries: {"old": Entry(target="a")})
    killed = f"""
import os, pathlib
from pytest_aite.repair.locks import LockStore
from pytest_aite.results.fingerprints import Entry
os.fsync = lambda file: (os.ftruncate(file, 9), os.kill(os.getpid(), 9))
LockStore().update(pathlib.Path({str(script)!r}), lambda entries: entries | {{"lost": Entry(target="b")}})
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == (9 if IS_WINDOWS else -9)
    assert list(store.read(script)) == ["old"]
    store.update(script, lambda entries: entries | {"new": Entry(target="c")})
    assert [path.name for path in tmp_path.iterdir()] == ["a.aite.lock.json"]


def test_a_large_lock_is_written_in_batches_and_loses_nothing(tmp_path):
    class Counting(LockStore):
        writes = 0

        def update(self, script, change):
            self.writes += 1
            super().update(script, change)

    script, store = tmp_path / "a.aite", Counting()
    buffer = LockBuffer(store)
    for test in range(300):
        assert len(buffer.read(script)) == 10 * test
        buffer.add(script, {f"{test}-{use}": Entry(target="a") for use in range(10)})
    assert buffer.flush() == []
    assert len(store.read(script)) == 3000
    assert 50 <= store.writes < 65
