// Which elements one level of a target matches.

/**
 * @typedef {{key: string, value: string}} Selector
 * @typedef {{selectors: Selector[], index: number | null, pinned: number | null}} Level
 *
 * @typedef {object} Rules How strictly a search reads its selectors.
 * @property {string} testid The attribute behind `testid:`.
 * @property {boolean} ignoresCase For `text:` and `text~:`, which then name an element and assert nothing.
 * @property {boolean} [ignoresScrollLock] A page that stands still under a dialog is searched as if it scrolled.
 * @property {boolean} [takesRestyled] Hidden native controls under a styled label count.
 * @property {boolean} [takesUnreachable] `role:` also counts what assistive technology cannot reach.
 * @property {boolean} [prefersReachable] But only if nothing that it can reach matches.
 * @property {boolean} [isOutOfReach] Assistive technology cannot reach this frame.
 * @property {boolean} [takesHidden] Everything counts.
 * @property {boolean} [readsHidden] And so does all of its text, as `include-hidden` asks.
 * @property {boolean} [ignoresCaptions] `label:` takes only what the markup has labelled.
 */

class BadSelector extends Error {}

const plainName = memo((/** @type {string} */ text) => {
  const straight = tidy(text)
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„‟]/g, '"');
  return foldCase(straight.replace(/(?<=[^\s:*])[\s:*]+$/, ""));
});

/**
 * @param {Selector} selector
 * @param {Rules} rules
 * @returns {(element: Element) => boolean}
 */
function testFor({ key, value }, rules) {
  const compare = (/** @type {(text: string) => string} */ normal) => {
    const wanted = normal(value);
    return (/** @type {string} */ text) =>
      key.includes("~") ? normal(text).includes(wanted) : normal(text) === wanted;
  };
  const onlyNames = rules.ignoresCase || key === "has";
  /** @type {(fits: (text: string) => boolean, isWhole: boolean) => (element: Element) => boolean} */
  const reading = (fits, isWhole) => {
    if (rules.takesHidden)
      return (element) =>
        fits(textOf(element)) ||
        ((rules.readsHidden || !isVisible(element) || hasHiddenText(element)) && fits(textIfShown(element)));
    const maySay = sieveFor(value, isWhole);
    return (element) => maySay(element) && (fits(textOf(element)) || (onlyNames && fitsWithCutLines(element, fits)));
  };
  switch (key.split(/[~-]/)[0]) {
    case "role":
      return (element) =>
        roleOf(element) === value && (rules.takesUnreachable || (!rules.isOutOfReach && isReachable(element)));
    case "name": {
      const fits = compare(plainName);
      return (element) => fits(nameOf(element));
    }
    case "label": {
      const fits = compare(plainName);
      const mayBeLabelled = (/** @type {Element} */ element) =>
        element.hasAttributes() || "labels" in element || element.localName.includes("-");
      return (element) => mayBeLabelled(element) && labelTexts(element).some(fits);
    }
    case "placeholder": {
      const fits = compare(plainName);
      return (element) =>
        fits(placeholderOf(element) || (element.getAttribute("placeholder") ?? drawnPlaceholderOf(element)));
    }
    case "text": {
      const fits = compare(rules.ignoresCase || key.endsWith("i") ? (text) => foldCase(tidy(text)) : tidy);
      return reading(fits, !key.includes("~"));
    }
    case "has": {
      const words = foldCase(tidy(value));
      return reading((text) => hasWords(foldCase(text), words), false);
    }
    case "testid":
      return (element) => element.getAttribute(rules.testid) === value;
    case "css":
      tried(key, value, () => document.createDocumentFragment().querySelector(value));
      return (element) => is(element, value);
    default:
      throw new Error(`no selector is called ${key}`);
  }
}

/**
 * @template T
 * @param {string} key
 * @param {string} value
 * @param {() => T} use
 */
function tried(key, value, use) {
  try {
    return use();
  } catch {
    throw new BadSelector(
      `Chrome cannot read this ${key === "css" ? "CSS selector" : "XPath as one for elements"}: ${value}`,
    );
  }
}

/**
 * @param {string} xpath
 * @param {Node[]} contexts
 * @returns {(element: Element) => boolean}
 */
function xpathTest(xpath, contexts) {
  const found = new Set();
  for (const context of contexts) {
    const type = XPathResult.UNORDERED_NODE_SNAPSHOT_TYPE;
    const nodes = tried("xpath", xpath, () => document.evaluate(xpath, context, null, type));
    for (let at = 0; at < nodes.snapshotLength; at++) found.add(nodes.snapshotItem(at));
  }
  return (element) => found.has(element);
}

// Cheap tests come first, so that few names and texts have to be worked out.
const TEST_ORDER = ["testid", "css", "xpath", "role", "placeholder", "label", "text", "has", "name"];

/**
 * The matches of a level, in order, before its `index:` is applied.
 * @param {Level} level
 * @param {Node[]} scopes
 * @param {Rules} rules
 * @param {boolean} isScope
 */
function matchLevel(level, scopes, rules, isScope) {
  const labelled = matchSelectors(level, scopes, rules, isScope, testFor);
  const label = level.selectors.find(({ key }) => key.startsWith("label"));
  if (!label || rules.ignoresCaptions || !labelled.every(onlyBorrowsName)) return labelled;
  const byCaption = captionTest(label);
  const named = matchSelectors(level, scopes, rules, isScope, (one) =>
    one === label ? byCaption : testFor(one, rules),
  );
  for (const field of named) namedByCaption(document).add(field);
  return named.length ? named : labelled;
}

const namedByCaption = memo((/** @type {Document} */ _page) => /** @type {Set<Element>} */ (new Set()));

/**
 * @param {Level} level
 * @param {Node[]} scopes
 * @param {Rules} rules
 * @param {boolean} isScope
 * @param {typeof testFor} testOf
 */
function matchSelectors({ selectors, pinned }, scopes, rules, isScope, testOf) {
  const rank = (/** @type {Selector} */ { key }) => TEST_ORDER.findIndex((name) => key.startsWith(name));
  const tests = selectors
    .toSorted((one, other) => rank(one) - rank(other))
    .map((selector) => (selector.key === "xpath" ? xpathTest(selector.value, scopes) : testOf(selector, rules)));
  const isWordsOnly = selectors.every(({ key }) => key.startsWith("text") || key === "has");
  // Text that stands directly in a scope is in that scope, though no element below the scope holds it.
  const own = (/** @type {Node} */ scope) => (isWordsOnly && scope instanceof Element ? [scope] : []);
  const pool =
    scopes.length === 1
      ? [...own(scopes[0]), ...elementsBelow(scopes[0])]
      : [...new Set(scopes.flatMap((scope) => [...own(scope), ...elementsBelow(scope)]))];

  const known = pinned && elementOf(pinned);
  const fits = (/** @type {Element} */ element) =>
    element === known || (!(element instanceof HTMLSlotElement) && tests.every((test) => test(element)));
  const counts = (/** @type {Element} */ element) =>
    rules.takesHidden ||
    isVisible(element) ||
    (rules.takesRestyled && isRestyledControl(element)) ||
    // A wrapper of floated or fixed boxes has no box of its own.
    (isScope && isRendered(element) && elementsBelow(element).some(isVisible));
  // Text that spills out of a box with no height is seen all the same.
  if (isWordsOnly) {
    const worded = innermost(pool, (element) => fits(element) && (textOf(element) !== "" || counts(element)));
    return worded.length || !rules.ignoresCase || selectors.length > 1 ? worded : withGeneratedText(pool, selectors[0]);
  }
  const shown = pool.filter((element) => fits(element) && counts(element));
  return withoutHosts(selectors.some(({ key }) => key === "css" || key === "xpath") ? shown : withoutDoubles(shown));
}

/**
 * The elements whose only words a style draws. They name an element for an action, and are no text to check.
 * @param {Element[]} pool
 * @param {Selector} selector
 */
function withGeneratedText(pool, { key, value }) {
  const wanted = foldCase(tidy(value));
  const fits = (/** @type {string} */ text) => (key.includes("~") ? text.includes(wanted) : text === wanted);
  if (key === "has" || pool.length > MAX_UNSIEVED || !/\p{L}{2}/u.test(wanted)) return [];
  return pool.filter(
    (element) =>
      !element.textContent.trim() &&
      isRendered(element) &&
      fits(foldCase(tidy(drawnContent(element, "::before") + drawnContent(element, "::after")))) &&
      isVisible(element),
  );
}

/**
 * A label that is dressed as a button, and the hidden input that it works, are one thing to a person.
 * @param {Element[]} matches
 */
function withoutDoubles(matches) {
  const worked = new Set(matches.map((match) => (match instanceof HTMLLabelElement ? match.control : null)));
  return matches.filter((match) => !(match instanceof HTMLInputElement && worked.has(match)));
}

/**
 * Where a component and the control inside it both match, the control is the one match.
 * @param {Element[]} matches
 */
function withoutHosts(matches) {
  const hosts = new Set();
  for (const match of matches) {
    let root = match.getRootNode();
    for (; root instanceof ShadowRoot && isControl(match); root = root.host.getRootNode()) hosts.add(root.host);
  }
  return matches.filter((match) => !hosts.has(match));
}
