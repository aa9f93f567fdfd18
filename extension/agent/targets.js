// Finds targets for an element in one reading of the page, which may be gone a moment later.

const MAX_TARGET_WORDS = 100;
const MAX_TARGETS = 6;

/**
 * @typedef {[string, string | number][]} Pairs One level's selectors.
 * @typedef {Pairs[]} Levels The outermost scope first.
 */

let testidAttribute = "data-testid";

/** @param {boolean} isCheck */
function recordingRules(isCheck) {
  return { testid: testidAttribute, ignoresCase: !isCheck, takesRestyled: true };
}

/**
 * @param {Levels} levels
 * @param {Rules} rules
 */
function matchesOf(levels, rules) {
  const search = {
    levels: levels.map((pairs) => ({
      selectors: pairs.map(([key, value]) => ({ key, value: String(value) })),
      index: null,
      pinned: null,
    })),
    rules,
    inside: levels.map((_, depth) => depth === 0),
    picks: {},
    // So that they come in the order in which `index:` counts.
    read: ["text"],
  };
  return runSearch(/** @type {any} */ (search)).at(-1)?.chosen ?? [];
}

/**
 * The best first.
 * @param {ReturnType<typeof describe>} facts
 * @param {boolean} avoidsText Its text is what is checked or typed, and so must not be what finds it.
 * @returns {Pairs[]}
 */
function wordedSelectors(facts, avoidsText) {
  const role = facts.is_reachable ? facts.role : "";
  const usable = (/** @type {string} */ words) =>
    words && words.length <= MAX_TARGET_WORDS && !(avoidsText && words === facts.text);
  const options = [
    role && usable(facts.name) && Object.entries({ role, name: facts.name }),
    usable(facts.label) && [["label", facts.label]],
    usable(facts.placeholder) && [["placeholder", facts.placeholder]],
    usable(facts.text) && [["text", facts.text]],
    facts.testid && [["testid", facts.testid]],
    facts.tag === "iframe" && facts.name && [["css", `iframe[title=${JSON.stringify(facts.name)}]`]],
    role && (facts.is_control || NOTABLE_ROLES.has(role)) && [["role", role]],
  ];
  return /** @type {Pairs[]} */ (options.filter(Boolean));
}

/**
 * The nearest first.
 * @param {Element} element
 * @returns {Pairs[]}
 */
function scopeSelectors(element) {
  /** @type {Pairs[]} */
  const scopes = [];
  for (let above = parentOf(element); above; above = parentOf(above)) {
    const [role, testid] = [roleOf(above), above.getAttribute(testidAttribute)];
    if (SCOPE_ROLES.has(role)) {
      const name = isNamedByContent(above) ? "" : tidy(nameOf(above));
      const words = leadingWords(above, element).filter((text) => text && text.length <= MAX_TARGET_WORDS);
      scopes.push(
        ...words.map((has) => Object.entries({ role, has })),
        Object.entries(name ? { role, name } : { role }),
      );
    }
    if (testid) scopes.push([["testid", testid]]);
  }
  return scopes.slice(0, 12);
}

/**
 * Targets that lead to this element alone in its frame. The runner tries them on the other frames.
 * @param {Element} element
 * @param {{isCheck?: boolean, avoidsText?: boolean}} purpose
 * @returns {Levels[]}
 */
function targetsOf(element, { isCheck = false, avoidsText = false } = {}) {
  const rules = recordingRules(isCheck);
  const worded = wordedSelectors(describe(element, rules), avoidsText);
  const marks = selectorsFor(idOf(element)).map((css) => /** @type {Pairs} */ ([["css", css]]));
  // Numbers in an id or a class are mostly made anew at each load or build.
  const steady = marks.slice(0, -1).filter(([[, css]]) => !/\d\d|\d[a-z]|\\:/i.test(String(css)));
  const scopes = scopeSelectors(element);
  const isAlone = (/** @type {Levels} */ levels) => {
    const matches = matchesOf(levels, rules);
    return matches.length === 1 && matches[0] === element;
  };
  /** @type {Levels[]} */
  const found = [];
  for (const pairs of [...worded, ...steady]) {
    // Another frame may hold the same, and then the scope tells them apart.
    const variants = found.length < MAX_TARGETS ? [[[pairs]], scopes.map((scope) => [scope, pairs])] : [];
    for (const levels of variants.map((group) => group.find(isAlone))) if (levels) found.push(levels);
  }
  if (found.length) return found;
  const role = roleOf(element);
  for (const scope of /^(generic|none|)$/.test(role) ? [] : scopes.filter((pairs) => pairs[1]?.[0] === "has")) {
    const place = matchesOf([scope, [["role", role]]], rules).indexOf(element) + 1;
    if (place && matchesOf([scope], rules).length === 1) return [[scope, Object.entries({ role, index: place })]];
  }
  for (const pairs of [...worded, ...marks.slice(-1)]) {
    const matches = matchesOf([pairs], rules);
    if (matches.includes(element))
      return [[matches.length > 1 ? [...pairs, ["index", matches.indexOf(element) + 1]] : pairs]];
  }
  return [];
}

/**
 * `text:` finds the innermost element with the words, such as the heading in a `summary`. A click on that does the same.
 * @param {Element} element
 * @returns {Levels[]}
 */
function targetsToClick(element) {
  const [own, text] = [targetsOf(element), textOf(element)];
  const isWorded = (/** @type {Levels} */ levels) => levels.at(-1)?.[0][0] !== "css";
  if (own.some(isWorded) || !text || !isControl(element)) return own;
  const [holder] = innermost(elementsBelow(element), (inner) => textOf(inner) === text);
  return [...(holder ? targetsOf(holder).filter(isWorded) : []), ...own];
}

/**
 * What a person would call the part of the app that an element is in.
 * @param {Element} element
 */
function placeName(element) {
  // A list of options is often drawn outside the dialog that it belongs to.
  if (closest(element, (above) => /^(listbox|menu)$/.test(roleOf(above)))) return "";
  const dialog = closest(element, (above) => /^(alert)?dialog$/.test(roleOf(above)));
  const isHeading = (/** @type {Element} */ other) => roleOf(other) === "heading" && isVisible(other);
  const headings = elementsBelow(dialog ?? document).filter(isHeading);
  const heading = headings.find((other) => other.localName === "h1") ?? headings[0];
  const name = (dialog && tidy(nameOf(dialog))) || (heading && textOf(heading));
  return name && name.length <= MAX_TARGET_WORDS ? name : location.protocol.startsWith("http") ? location.pathname : "";
}
