"""One browser and one connection for an hour: pytest tests/benchmarks/test_soak.py -s"""

import time

from tests.helpers.inside import chrome_of

# A command every 2 minutes, with idle gaps of 10.
MINUTES = [minute for minute in range(0, 61, 2) if minute % 20 <= 10]


def test_an_hour(aite):
    aite.do('goto "/travel.html"')
    chrome, began, failures = chrome_of(aite), time.monotonic(), []
    for minute in MINUTES:
        time.sleep(max(0, began + minute * 60 - time.monotonic()))
        try:
            # "Saving" shows while the page is being left, when only the bridge leads there.
            aite.do('click role:link name:"Slow"', 'verify text:"Saving"', 'verify title:"About us"')
            aite.do('goto "/travel.html"')
        except AssertionError as failure:
            failures.append(f"minute {minute}: {failure}")
    reconnects = chrome.loader.bridge.connections - 1
    print(f"\n{len(MINUTES)} rounds in an hour: {len(failures)} failures, {reconnects} reconnects")
    assert not failures
