"""How long a repair takes on a page of 5,000 elements: pytest tests/benchmarks/repair_time.py -s"""

import statistics

import pytest

ROW = "<tr><td>Person {0}<td>Team<td><a href='/people/{0}'>Profile</a><td><button>Remove</button>"
TABLE = (
    "<table>" + "".join(ROW.format("".join(chr(97 + int(digit)) for digit in str(n))) for n in range(715)) + "</table>"
)
PAGES = {
    "a unique button": ("<button class={}>Invite people</button>" + TABLE),
    "one of 715 equal buttons": (TABLE.replace("<button>", "<button class={}>", 1)),
}


@pytest.mark.parametrize("page", PAGES)
def test_time(aite, tmp_path, page):
    script = tmp_path / "a.aite"
    script.write_text(
        'test "T"\nstart "file:page.html?${version}"\nstep "S"\ncapture css:.old attr:class as:x timeout:0s\n'
        "verify css:body\n"
    )
    seconds = []
    for version, name in enumerate(["old", *["new"] * 5]):
        (tmp_path / "page.html").write_text(PAGES[page].format(name))
        (command,) = aite.run(script, version=version).steps[-1].commands[:1]
        seconds.append(command.duration_ms / 1000)
    assert command.status == "repaired"
    print(f"\n{page}: locked in {seconds[0]:.2f} s, repaired in {statistics.median(seconds[1:]):.2f} s")
