// Tells what a person would do first to reach an element: open its menu, or close the dialog over it.

const OPEN_DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";
const CLOSING_WORDS = [
  /^(close|dismiss|×|✕|✖|x)( |$)/i,
  /^(cancel|no|not now|later|skip)\b/i,
  /^(ok(ay)?|got it|(reject|accept)( all)?( cookies)?)$/i,
];
const MAX_LEVELS_TO_OPENER = 3;

/**
 * @param {{id: number, testid: string}} params
 * @returns {{kind: string, name: string, verb: string, targets: Levels[]} | null}
 */
function obstacleTo({ id, testid }) {
  const element = elementOf(id);
  if (!element) return null;
  testidAttribute = testid;
  const told = (/** @type {string} */ kind, /** @type {Element} */ named, verb = "", /** @type {Element?} */ used) => ({
    kind,
    name: clipped(nameOf(named) || (kind === "dialog" ? headingIn(named) : textOf(named))),
    verb: used || verb === "press" ? verb : "",
    targets: used ? targetsToClick(used) : [],
  });
  const select = is(element, "option") && closest(element, (above) => is(above, "select"));
  if (select) return isUsable(select) ? told("option", element, "select", select) : null;
  if (!isVisible(element)) {
    const hidden = outermostHidden(element);
    const opener = openerOf(element, hidden);
    return opener && told("closed", opener, opensOnHover(hidden) ? "hover" : "click", opener);
  }
  const dialog = topDialog();
  if (!dialog || isWithin(element, dialog) || (isReachable(element) && aimAt(element, false)?.points.length))
    return null;
  const buttons = elementsBelow(dialog).filter((other) => roleOf(other) === "button" && isVisible(other));
  const closer = CLOSING_WORDS.map((words) => buttons.find((one) => words.test(tidy(nameOf(one))))).find(Boolean);
  return told("dialog", dialog, closer || !is(dialog, ":modal") ? "click" : "press", closer ?? null);
}

function topDialog() {
  return elementsBelow(document).findLast((element) => is(element, OPEN_DIALOGS) && isVisible(element));
}

/** @param {Element | Document} root */
function headingIn(root) {
  const headings = elementsBelow(root).filter((element) => roleOf(element) === "heading" && isVisible(element));
  const heading = headings.findLast((element) => element.localName === "h1") ?? headings[0];
  return heading ? clipped(textOf(heading)) : "";
}

/** What a person would call the page, or the dialog that lies over it. */
function readHeadings() {
  const dialog = topDialog();
  return {
    page: headingIn(document) || clipped(document.title),
    dialog: dialog ? clipped(nameOf(dialog)) || headingIn(dialog) : "",
  };
}

/** @param {Element} element */
function outermostHidden(element) {
  let hidden = element;
  for (let above = parentOf(element); above && !isVisible(above); above = parentOf(above)) hidden = above;
  return hidden;
}

/**
 * @param {Element} element
 * @param {Element} hidden
 */
function openerOf(element, hidden) {
  const details = closest(hidden, (above) => above instanceof HTMLDetailsElement && !above.open && above !== element);
  if (details) return elementsBelow(details).find((other) => is(other, "summary") && isVisible(other)) ?? null;
  const { width, height } = rectOf(hidden);
  // Words for screen readers, which nothing opens.
  if (width === 1 && height === 1) return null;
  const controls = elementsBelow(document).filter((other) => isControl(other) && isVisible(other));
  const holds = (/** @type {Element} */ part) => isWithin(element, part) && isWithin(part, hidden);
  const tied =
    controls.find((one) =>
      ["aria-controls", "popovertarget", "commandfor"].some((by) => referredBy(one, by).some(holds)),
    ) ?? referredBy(hidden, "aria-labelledby").find((one) => controls.includes(one));
  if (tied) return tied;
  const isList = closest(element, (above) => isWithin(above, hidden) && is(above, "ul, menu, nav, [role=menu]"));
  let group = parentOf(hidden);
  for (let level = 0; group && !isPageRoot(group) && level < MAX_LEVELS_TO_OPENER; level++, group = parentOf(group)) {
    const inside = controls.filter((control) => isWithin(control, /** @type {Element} */ (group)));
    const openers = inside.filter((control) => is(control, "[aria-expanded=false], [aria-haspopup]"));
    if (openers.length === 1) return openers[0];
    if (inside.length) return inside.length === 1 && (isList || opensOnHover(hidden)) ? inside[0] : null;
    if (opensOnHover(hidden) && textOf(group)) return innermost([group, ...elementsBelow(group)], textOf)[0];
  }
  return null;
}

/** @param {Element} hidden */
function opensOnHover(hidden) {
  /** @returns {boolean} */
  const shows = (/** @type {CSSRule} */ rule) => {
    if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule && [...rule.cssRules].some(shows);
    const { selectorText, style } = rule;
    if (!selectorText.includes(":hover") || !(style.display || style.visibility || style.opacity)) return false;
    return is(hidden, `:is(${selectorText.replace(/(?<!\\):hover/g, ":is(*)")})`);
  };
  const { styleSheets } = /** @type {Document} */ (hidden.getRootNode());
  return [...styleSheets].some((sheet) => [...(readableRules(sheet) ?? [])].some(shows));
}
