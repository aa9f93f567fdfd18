import pytest

from tests.tools.record.person import recorded

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("way", ["launch", "connect"])
def test_a_recording_of_the_apps_window_plays_back(desktop, way):
    desktop.use(way)
    with recorded(desktop, None) as person:
        person.click('role:button name:"Add one"')
        person.until(lambda: person.store.draft.lines)
    script = person.store.script.read_text(encoding="utf-8")
    assert ("start" in script, "viewport" in script) == (False, False)
    desktop.use(way)
    outcome = desktop.play(script.replace("TODO", "Count on") + 'verify role:status text:"1"\n')
    assert outcome.code == 0, outcome.output
