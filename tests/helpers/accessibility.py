"""Sets the agent's roles and names beside those in Chrome's own accessibility tree."""

import asyncio
from dataclasses import dataclass

from mycdp import accessibility, runtime

from pytest_aite.language.aria import ROLE_SYNONYMS, ROLES
from tests.helpers.inside import context_of, on_loop

ELEMENTS = """(() => {
  const shadowOf = (element) => element.localName.includes("-") && chrome.dom.openOrClosedShadowRoot(element);
  const below = (root) => [...root.querySelectorAll("*")].flatMap((element) => {
    const shadow = element.shadowRoot ?? shadowOf(element);
    return [element, ...(shadow ? below(shadow) : [])];
  });
  return below(document.body);
})()"""
OURS = """function () {
  return this.map((element) => [
    ...aite.roleAndName(element),
    ((element.labels?.[0]?.outerHTML ?? "") + element.outerHTML).slice(0, 400),
    {...element.dataset},
    element.getAttribute("class"),
  ]);
}"""


@dataclass
class Reading:
    markup: str
    data: dict
    classes: str
    role: str
    name: str
    chrome_role: str | None
    """None if Chrome leaves the element out of its tree."""
    chrome_name: str

    @property
    def differs(self):
        if self.chrome_role is None:
            return False
        # Chrome's own words, such as LabelText or LayoutTableCell, are no role that a script could name.
        if self.chrome_role not in ROLES:
            return False
        # By design a row is named by its content, as ARIA has it. Chrome does so only in grids.
        if self.role == self.chrome_role == "row" and not self.chrome_name:
            return False
        roles = {"generic" if role in ("", "none") else role for role in (self.role, self.chrome_role)}
        return len(roles) > 1 or self.name.split() != self.chrome_name.split()

    def __str__(self):
        return f"ours {self.role} {self.name!r}, Chrome's {self.chrome_role} {self.chrome_name!r}: {self.markup}"


def read_page(aite):
    return on_loop(aite, _read(context_of(aite).page.frames.main.agent))


async def _read(agent):
    send = agent.driver.session.send
    found = await send(runtime.evaluate(ELEMENTS, context_id=agent.driver.context))
    array = runtime.RemoteObjectId(found["result"]["objectId"])
    ours = (await send(runtime.call_function_on(OURS, array, return_by_value=True)))["result"]["value"]
    await send(accessibility.enable())
    properties = (await send(runtime.get_properties(array, own_properties=True)))["result"]
    handles = [runtime.RemoteObjectId(one["value"]["objectId"]) for one in properties if one["name"].isdigit()]
    trees = await asyncio.gather(
        *(send(accessibility.get_partial_ax_tree(object_id=one, fetch_relatives=False)) for one in handles)
    )
    readings = []
    for (role, name, markup, data, classes), tree in zip(ours, trees, strict=True):
        node = tree["nodes"][0]
        theirs = None if node["ignored"] else ROLE_SYNONYMS.get(node["role"]["value"], node["role"]["value"])
        readings.append(Reading(markup, data, classes or "", role, name, theirs, node.get("name", {}).get("value", "")))
    return readings
