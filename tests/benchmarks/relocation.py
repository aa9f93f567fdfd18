"""Measures repair on pairs of real pages, years apart.

    pytest tests/benchmarks/relocation.py -s     with AITE_REPAIR_DATA naming the data's folder

Each case runs twice: as it is, and with the true element deleted, when the only right answer is a refusal. Saved
pages are read in Chrome by the page agent. A dump has no page, so its fields are mapped onto the agent's facts,
and the look-alikes that stood on the old page are not known. Exact matching is counted beside repair: it takes the
only element that has the same tag and the same text.
"""

import gzip
import json
import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from mycdp import runtime

from pytest_aite.engine.locators.fingerprinting import hints_for
from pytest_aite.repair.choice import Candidate, RepairOutcome, decide, remember, with_addresses_counted
from pytest_aite.repair.normalize import Normalizer
from pytest_aite.repair.scoring import own_words
from pytest_aite.results.fingerprints import ElementKind
from tests.helpers.inside import context_of, on_loop

DATA = Path(os.environ.get("AITE_REPAIR_DATA", Path(__file__).parents[3] / "shared" / "repair"))
RULES = {"testid": "data-testid", "ignoresCase": True}
WHOLE_PAGE = {"levels": [], "inside": [True], "picks": {}, "rules": RULES, "read": [], "limit": 1}
REGIONS = {"header": "banner", "footer": "contentinfo", "nav": "navigation", "main": "main", "form": "form"}


def pairs(*, saved):
    every = (json.loads(gzip.decompress(path.read_bytes())) for path in sorted((DATA / "pairs").glob("*.json.gz")))
    return [pair for pair in every if bool(pair["old_html"]) == saved]


def exact_match(old, page):
    same = [one for one in page if (one.element.tag, own_words(one.element)) == (old.tag, own_words(old))]
    innermost = [one for one in same if not any(one.key in other.ancestors for other in same)]
    return innermost[0] if own_words(old) and len(innermost) == 1 else None


class Tally:
    def __init__(self):
        self.counts = defaultdict(Counter)
        self.exact = defaultdict(Counter)
        self.sites = defaultdict(Counter)
        self.wrong = []

    def add(self, group, site, case, old, page, is_right):
        decision = decide(old, page)
        if exact := exact_match(old, page):
            self.exact[group]["right" if is_right(exact) else "wrong"] += 1
        if group.endswith("pairs"):
            self.sites[site][decision.outcome.value] += 1
        is_wrong = decision.outcome is RepairOutcome.REPAIRED and not is_right(decision.best.candidate)
        self.counts[group]["WRONG" if is_wrong else decision.outcome.value] += 1
        if is_wrong:
            self.wrong.append(f"{group}: {case['id']} ({decision.best.score:.2f})")
        if (
            os.environ.get("AITE_REPAIR_MISSES")
            and decision.outcome is not RepairOutcome.REPAIRED
            and group == "human pairs"
        ):
            print(case["id"], decision.outcome, decision.why, decision.best and round(decision.best.score, 2))

    def report(self):
        for group, counts in sorted(self.counts.items()):
            print(f"{group}: {counts['repaired']} of {counts.total()} repaired; {dict(sorted(counts.items()))}")
            print(f"  exact matching: {self.exact[group]['right']} right, {self.exact[group]['wrong']} wrong")
        print(", ".join(f"{site} {one['repaired']} of {one.total()}" for site, one in sorted(self.sites.items())))
        assert not self.wrong, "\n".join(self.wrong)


def group_of(case, *, deleted=False):
    return f"{case['label']} {'removals' if case['new'] is None else 'pairs'}{', deleted' * deleted}"


def are_nested(one, other):
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def facts_of(element):
    tags = re.findall(r"/([\w-]+)", element["xpath"])[2:-1]
    is_field = element["tag"] in ("input", "textarea") and not element["is_button"]
    kinds = {
        "a": ElementKind.LINK,
        "button": ElementKind.BUTTON,
        "select": ElementKind.SELECT,
        "input": ElementKind.BUTTON,
    }
    other = ElementKind.HEADING if re.fullmatch(r"h\d", element["tag"]) else ElementKind.OTHER
    return {
        **{name: element[name] for name in ("tag", "id", "name", "href")},
        **dict.fromkeys(("testid", "beside", "row", "heading"), ""),
        "kind": ElementKind.TEXT_FIELD if is_field else kinds.get(element["tag"], other),
        "words": "" if is_field else element["text"] or element["alt"],
        "placeholder": element["text"] if is_field else "",
        "classes": element["class"],
        "around": [element["neighbor_text"]],
        "regions": " ".join(REGIONS[tag] for tag in tags if tag in REGIONS),
        "path": "/".join(tags[-12:]),
        # The dump's path starts at the nearest id, which tells nothing of the ancestors if it is the element's own.
        "section": "".join(re.findall(r"^//\*\[@id='([^']*)'\]/", element["idxpath"])),
        "top": element["box"][1],
        "is_in_list": False,
    }


def test_dumps():
    tally = Tally()
    for pair in pairs(saved=False):
        normalizer = Normalizer(re.sub(r"^https://web.archive.org/web/\w+/", "", pair["new_url"]))
        olds = {element["xpath"]: element for element in pair["old_elements"]}

        def candidate(element, normalizer=normalizer):
            above = frozenset(element["xpath"][: slash.start()] for slash in re.finditer("/", element["xpath"]))
            return Candidate(normalizer.describe(facts_of(element)), element["xpath"], above)

        page = [candidate(element) for element in pair["new_elements"]]
        for case in pair["cases"]:
            old, answers = candidate(olds[case["old"]]).element, [case["new"], *filter(None, [case.get("also_new")])]
            words = {one.element.words for one in page if one.key in answers}

            def is_right(one, answers=answers, words=words):
                return any(are_nested(one.key, answer) for answer in answers) and one.element.words in words

            tally.add(group_of(case), pair["site"], case, old, with_addresses_counted(page), is_right)
            # Its words go with it, out of the wrappers round it too.
            rest = [
                one for one in page if not is_right(one) and not any(f"{one.key}/".startswith(f"{x}/") for x in answers)
            ]
            tally.add(
                group_of(case, deleted=True), pair["site"], case, old, with_addresses_counted(rest), lambda _: False
            )
    tally.report()


class Page:
    def __init__(self, aite, folder, name):
        path = folder / Path(name).stem
        path.write_bytes(gzip.decompress((DATA / name).read_bytes()))
        aite.do('goto "file:${path}"', path=path)
        self._aite, self._agent = aite, context_of(aite).page.frames.main.agent
        self._steadier = Normalizer("http://127.0.0.1/")

    def _ask(self, method, params):
        async def ask():
            return await self._agent._ask(method, params)

        return on_loop(self._aite, ask())

    def _candidate(self, seen):
        element = self._steadier.describe({**seen["facts"], "kind": ElementKind(seen["facts"]["kind"])})
        near = seen.get("neighbours")
        neighbours = None if near is None else tuple(self._candidate(other).element for other in near)
        return Candidate(element, seen["key"], frozenset(seen["ancestors"]), seen["is_enabled"], neighbours)

    def at(self, xpath):
        """The element, if a script could name it."""
        level = {"selectors": [{"key": "xpath", "value": xpath}], "index": None, "pinned": None}
        matches = self._ask("query", {"search": {**WHOLE_PAGE, "levels": [level], "inside": [True, False]}})["matches"]
        return matches and self._candidate(
            self._ask("fingerprintOne", {"id": matches[0]["id"], "rules": RULES, "isForInput": True})
        )

    def like(self, element):
        seen = self._ask("fingerprintCandidates", {"search": WHOLE_PAGE, "omitsWords": False, **hints_for(element)})
        return with_addresses_counted([self._candidate(one) for one in seen])

    def evaluate(self, script):
        async def run():
            return await self._agent.driver.session.send(
                runtime.evaluate(script, context_id=self._agent.driver.context)
            )

        assert "exceptionDetails" not in on_loop(self._aite, run())


def test_saved_pages(aite, tmp_path):
    tally = Tally()
    for pair in pairs(saved=True):
        before, locked = Page(aite, tmp_path, pair["old_html"]), {}
        for case in pair["cases"]:
            if chosen := before.at(case["old"]):
                page = before.like(chosen.element)
                locked[case["id"]] = remember(chosen, page)
            else:
                tally.counts[group_of(case)]["not visible on the old page"] += 1
        after = Page(aite, tmp_path, pair["new_html"])
        for case in (case for case in pair["cases"] if case["id"] in locked):
            old = locked[case["id"]]
            answers = [one for xpath in (case["new"], case.get("also_new")) if xpath and (one := after.at(xpath))]

            def is_right(one, answers=answers):
                return any(
                    one.key == x.key or (one.is_nested_with(x) and one.element.words == x.element.words)
                    for x in answers
                )

            tally.add(group_of(case), pair["site"], case, old, after.like(old), is_right)
            if answers:
                elements = json.dumps([one.key for one in answers])
                after.evaluate(f"globalThis.gone = {elements}.map(aite.element).map((one) => [one, new Comment()])")
                after.evaluate("for (const [one, gap] of gone) one.replaceWith(gap)")
                tally.add(group_of(case, deleted=True), pair["site"], case, old, after.like(old), lambda _: False)
                after.evaluate("for (const [one, gap] of gone.reverse()) gap.replaceWith(one)")
    tally.report()
