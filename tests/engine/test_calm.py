"""A calm page gets the shortest wait that shows an element at rest. No other page may get it."""

import pytest
from PIL import Image

SHIFTS = {
    "style": "goal.style.marginLeft = `${3 * at}px`",
    "content": "goal.before('.')",
    "scroll": "scrollTo(0, at)",
}
PAGE = """<!doctype html><body style="height: 200vh; padding-top: 100px"><button id=go>Go</button>
<p><button id=goal>Goal</button></p><script>
let at = 0;
const step = () => {{ if (++at <= 40) {{ {shift}; requestAnimationFrame(step) }} }};
go.onclick = () => requestAnimationFrame(step);
goal.onclick = () => (document.title = at >= 40 ? "at rest" : `moving at ${{at}}`);
</script>"""


@pytest.mark.parametrize("shift", SHIFTS)
def test_what_moves_in_each_frame_is_waited_for(aite, tmp_path, shift):
    (tmp_path / "a.html").write_text(PAGE.format(shift=SHIFTS[shift]))
    aite.do('goto "file:${page}"', "sleep 200ms", 'click text:"Go"', 'click text:"Goal"', page=tmp_path / "a.html")
    aite.do('verify title:"at rest"')


@pytest.mark.parametrize("delay", ["setTimeout", "requestAnimationFrame"])
def test_a_cover_that_the_pointer_brings_up_a_moment_later_is_seen(aite, tmp_path, delay):
    cover = '<div id=cover hidden style="position: fixed; inset: 0">Cover</div>'
    field = f'<input aria-label=Name onmouseover="{delay}(() => (cover.hidden = false))">'
    (tmp_path / "a.html").write_text(f'<!doctype html><p style="margin: 99px">{field}</p>{cover}')
    aite.do('goto "file:${page}"', "sleep 200ms", page=tmp_path / "a.html")
    with pytest.raises(AssertionError, match=r"not-visible: .*Cover"):
        aite.do('type label:"Name" "Mia" timeout:500ms')


def test_a_steps_picture_does_not_show_the_next_steps_click(project):
    paint = "document.documentElement.style.background = `rgb(${(count += 10)} 0 0)`"
    project.write("a.html", f'<script>count = 0</script><button onclick="{paint}">Paint</button>')
    steps = "".join(f'step "{number}"\nclick text:"Paint"\n' for number in range(1, 16))
    project.write("a.aite", f'test "T"\nstart "file:a.html"\n{steps}')
    outcome = project.pytest()
    reds = []
    for step in outcome.tests["T"]["steps"][1:]:
        with Image.open(outcome.results / "latest" / step["picture"]) as picture:
            reds.append(picture.getpixel((600, 400))[0])
    assert reds == list(range(10, 160, 10))
