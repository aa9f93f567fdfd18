"""Pages on which a person and the product could disagree. They and their outcomes are model-written.

A case is a page's markup and commands. The one that must fail ends in `# REASON: words of its message`. Where
browsers use different words, `|` stands between them.
"""

import re
from urllib.parse import quote

import pytest

HELPERS = """<script>
const api = (query, init) => fetch("/answer?" + query, init).then((response) => response.text());
const code = (source) => "/answer?h=Content-Type: text/javascript&body=" + encodeURIComponent(source);
</script>"""


@pytest.fixture
def aite_chrome(each_browser):
    return each_browser


def url_of(markup):
    return f"/answer?body={quote(f'<!doctype html><meta charset=utf-8>{HELPERS}{markup}', safe='')}"


@pytest.fixture
def judge(each_browser, aite, tmp_path):
    def judge(markup, *commands, url=None):
        lines = [one if "timeout:" in one else one.replace("  # ", " timeout:300ms  # ") for one in commands]
        script = tmp_path / "case.aite"
        script.write_text('test "T"\nstart "${page}"\nstep "S"\n' + "\n".join(lines), encoding="utf-8")
        wanted = [
            (number, *found.groups())
            for number, line in enumerate(lines, 4)
            if (found := re.search(r"  # ([\w-]+): (.*)", line))
        ]
        first = len(aite.result.steps)
        try:
            aite.run(script, page=url or url_of(markup))
            failures = []
        except AssertionError as error:
            failures, told = [error.command], str(error)
        steps = aite.result.steps[first:]
        # These failures are no part of the project's own run.
        aite.result.steps.clear()
        aite.result.warnings.clear()
        assert [(one.line, one.reason) for one in failures] == [one[:2] for one in wanted], failures and told
        for failure, (_, _, words) in zip(failures, wanted, strict=True):
            assert any(one in f"{failure.message} {failure.found}" for one in words.split("|")), told
        return steps

    return judge
