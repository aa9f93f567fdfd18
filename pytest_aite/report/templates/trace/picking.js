// Finds a target for an element of a rebuilt page, with the page agent's own rules.

const PICKED_OUTLINE = { outline: "3px solid #0b57d0", outlineOffset: "-1px" };
const MASKED_WORDS = /\[(secret|hidden)\]|••••|data-aite-/;

/** @type {WeakMap<RenderedPage, any>} */
const agentsByPage = new WeakMap();

/** @param {RenderedPage} page */
function agentOf(page) {
  if (!agentsByPage.has(page))
    agentsByPage.set(page, /** @type {any} */ (globalThis).agentIn(page.window, TRACE.testid));
  return agentsByPage.get(page);
}

/**
 * A click on a button's icon means the button.
 * @param {RenderedPage} page
 * @param {Element} element
 * @returns {Element}
 */
function controlAround(page, element) {
  const agent = agentOf(page);
  return agent.afresh(() => agent.closest(element, agent.isControl)) ?? element;
}

/**
 * A checkbox that the page draws in its own style is itself not seen.
 * @param {RenderedPage} page
 * @param {Element} element
 * @returns {Element}
 */
function visiblePartAround(page, element) {
  if (element.checkVisibility({ opacityProperty: true }) && element.getBoundingClientRect().width > 2) return element;
  const agent = agentOf(page);
  return (
    (element.checkVisibility() && agent.afresh(() => agent.closest(agent.parentOf(element), agent.isVisible))) ||
    element
  );
}

/**
 * One that leads to the element alone, in all frames.
 * @param {RenderedPage} top
 * @param {RenderedPage} page
 * @param {Element} element
 * @returns {Levels | null}
 */
function findTarget(top, page, element) {
  const agent = agentOf(page);
  const countIn = (/** @type {RenderedPage} */ other, /** @type {Levels} */ levels) => {
    const its = agentOf(other);
    return its.afresh(() => its.matchesOf(levels, its.recordingRules(false)).length);
  };
  /** @type {Levels[]} */
  const options = agent.afresh(() => [
    ...agent.targetsToClick(element),
    ...agent.targetsOf(element, { avoidsText: true }),
  ]);
  const usable = options.filter((levels) => !MASKED_WORDS.test(JSON.stringify(levels)));
  const others = top.all().filter((other) => other !== page);
  const unindexed = (/** @type {Levels} */ levels) => levels.map((pairs) => pairs.filter(([key]) => key !== "index"));
  const alone = usable.find((levels) => others.every((other) => !countIn(other, unindexed(levels))));
  if (alone || !usable.length) return alone ?? null;
  if (page.parent) {
    const holder = findTarget(top, page.parent, page.frame);
    return holder && [...holder, ...usable[0]];
  }
  // The top page cannot be named as a scope, so the element is counted among those of all frames.
  const levels = unindexed(usable[0]);
  const own = agent.afresh(() => agent.matchesOf(levels, agent.recordingRules(false)).indexOf(element));
  const isEarlier = (/** @type {RenderedPage} */ child) =>
    element.compareDocumentPosition(child.frame) & Node.DOCUMENT_POSITION_PRECEDING;
  const earlier = top.children.filter(isEarlier).flatMap((child) => child.all());
  const index = earlier.reduce((sum, other) => sum + countIn(other, levels), own + 1);
  return [...levels.slice(0, -1), [...levels[levels.length - 1], ["index", index]]];
}

/** @param {Levels} levels */
function spelledTarget(levels) {
  const escapes = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "${": "\\${" };
  const selector = (/** @type {[string, string | number]} */ [key, value]) => {
    const isBare = key === "role" || key === "index" || (key === "testid" && /^[a-z_][\w-]*$/i.test(`${value}`));
    const escaped = `${value}`.replace(/[\\"\n\t]|\$\{/g, (mark) => escapes[/** @type {'"'} */ (mark)]);
    return `${key}:${isBare ? value : `"${escaped}"`}`;
  };
  return levels
    .map((pairs) => pairs.map(selector).join(" "))
    .reverse()
    .join(" in ");
}
