"""On a large page a sieve rules elements out. It must never lose a match."""

import random

import pytest

from tests.helpers.inside import context_of, on_loop
from tests.helpers.markup import Generator

TRAPS = """
<p>Sa<span hidden>x</span>ve<i style="visibility:hidden">no</i> now</p>
<p style="text-transform:uppercase" lang="el">άλφα <span lang="tr">iyi</span> straße</p>
<p>pin <span style="-webkit-text-security:disc">12</span> set</p>
<p>go <input type="submit"> <select><option>one<option selected label="two">2</select> <textarea>x</textarea> on</p>
<select multiple><option>red<option>green</select>
<details><summary>Less</summary>more</details><p>soft&shy;ly &#x1100;&#x1161; 你<b>好</b> ②</p>
<div><template shadowrootmode="closed">in <slot></slot> out</template>side<i slot="none">lost</i></div>
<p>a<b>a</b>a<b>b</b></p><p style="display:contents">x<script>y</script><u style="opacity:0">y</u>z</p>
"""
PADDING = "<br>" * 2001


def request(key, value):
    level = {"selectors": [{"key": key, "value": value}], "index": None, "pinned": None}
    return {"levels": [level], "rules": {}, "inside": [True, False], "picks": {}, "read": ["text"], "limit": 999}


@pytest.mark.parametrize("seed", range(3))
def test_the_same_matches_with_and_without_the_sieve(aite, tmp_path, seed):
    chance = random.Random(seed)

    def found(padding, searches):
        page = tmp_path / f"{len(padding)}.html"
        page.write_text(Generator(seed).page(30) + TRAPS + padding, encoding="utf-8")
        aite.do('goto "file:${page}"', 'verify text~:"in side out"', page=page)

        async def look(batch):
            agent = context_of(aite).page.frames.main.agent
            return await agent._ask("queryEach", {"searches": [request(*search) for search in batch], "ms": 600_000})

        batches = (on_loop(aite, look(searches[at : at + 50])) for at in range(0, len(searches), 50))
        answers = zip(searches, (answer for batch in batches for answer in batch), strict=True)
        return {search: [match["text"] for match in answer["matches"]] for search, answer in answers}

    (texts,) = found("", [("css", "body *")]).values()
    (whole,) = found("", [("css", "body")])[("css", "body")]
    parts = [whole[at : at + chance.randint(2, 25)].strip() for at in chance.choices(range(len(whole) - 3), k=150)]
    searches = [(key, text) for text in texts if text for key in ("text", "text-i")]
    searches += [(key, part) for part in [*parts, "aab"] for key in ("text~", "has")]
    searches = list(dict.fromkeys(searches))
    small = found("", searches)
    assert sum(map(bool, small.values())) > len(small) / 2
    assert found(PADDING, searches) == small
