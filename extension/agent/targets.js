// Finds targets for an element in one reading of the page, which may be gone a moment later. Snapshots, recordings and
// the explorer all use these, so none holds words that may differ in the next run unless nothing else will do.

const MAX_TARGET_WORDS = 100;
const MAX_TARGETS = 6;
const MAX_SCOPES = 16;
const MAX_CAPTIONS = 4;
const CHOICE_ROLES = wordSet("option radio menuitemradio gridcell");

/**
 * @typedef {[string, string | number][]} Pairs One level's selectors.
 * @typedef {Pairs[]} Levels The outermost scope first.
 *
 * @typedef {object} Purpose
 * @property {boolean} [isCheck]
 * @property {boolean} [avoidsText] Its text is what is checked or typed, and so must not be what finds it.
 * @property {boolean} [isPlain] Only its own words may name it.
 * @property {number} [most] How many targets are wanted.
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
      selectors: pairs.filter(([key]) => key !== "index").map(([key, value]) => ({ key, value: String(value) })),
      index: pairs.find(([key]) => key === "index")?.[1] ?? null,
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

const matchesByKey = memo((/** @type {string} */ key) =>
  matchesOf(.../** @type {[Levels, Rules]} */ (JSON.parse(key))),
);

/**
 * The words by which a person would name a field: its labels, or else what stands before it.
 * @param {Element} field
 */
function captionsOf(field) {
  const own = [...labelsOf(field), ...labellers(field)].filter((label) => !isWithin(label, field));
  const shown = own.filter(isVisible).map((label) => (isWithin(field, label) ? "" : textOf(label)));
  // A drop-down's name often ends in its value, or is nothing else.
  const value = roleOf(field) === "combobox" && !is(field, "input, select") ? textOf(field) : "";
  const spoken = labelTexts(field).filter((text) => !value || !tidy(text).endsWith(value));
  const labels = [...shown, ...spoken.sort((one, other) => one.length - other.length)].map(tidy).filter(Boolean);
  if (!isField(field) || hasOwnLabel(field)) return labels;
  const group = closest(parentOf(field), (above) => partsOf(above).findIndex((part) => part.field === field) > 0);
  const section = closest(field, (above) => GROUP_ROLES.has(roleOf(above)) || is(above, "section, fieldset"));
  const before = (/** @type {Element?} */ box) => {
    const parts = box ? partsOf(box) : [];
    return parts
      .slice(
        0,
        Math.max(
          0,
          parts.findIndex((part) => part.field === field),
        ),
      )
      .reverse();
  };
  const near = [...before(group), ...before(section)].flatMap(({ holder }) => (holder ? [ownTextOf(holder)] : []));
  return [...[...new Set(near)].slice(0, MAX_CAPTIONS), ...labels];
}

/**
 * An element's selectors by its words, the best first.
 * @param {Element} element
 * @param {boolean} avoidsText
 * @returns {{stable: Pairs[], counting: Pairs[]}}
 */
function wordedSelectors(element, avoidsText) {
  const role = isReachable(element) && !/^(generic|none)$/.test(roleOf(element)) ? roleOf(element) : "";
  const [name, text, holdsValue] = [tidy(nameOf(element)), textOf(element), isField(element)];
  const isProse = !isControl(element) && !/^(heading|image|dialog|alertdialog|meter|progressbar)$/.test(role);
  const isNamedByValue = holdsValue && !isCheckField(element) && text !== "" && name.endsWith(text);
  const testid = element.getAttribute(testidAttribute);
  const found = { stable: /** @type {Pairs[]} */ ([]), counting: /** @type {Pairs[]} */ ([]) };
  const add = (/** @type {string} */ key, /** @type {string} */ given, /** @type {Pairs} */ before = []) => {
    const words = key === "text" ? given : given.replace(/(?<=[^\s:*])[\s:*]+$/, "");
    if (!words || words.length > MAX_WORDS_LENGTH || (avoidsText && given === text)) return;
    // A day in a calendar, or a time in a list, is what a person chooses.
    const isChoice = closest(element, (above) => CHOICE_ROLES.has(roleOf(above))) !== null && text.length < 30;
    const { kind, parts } = isChoice ? { kind: "stable", parts: [words] } : stabilityOf(words);
    const isShort = words.length <= MAX_TARGET_WORDS;
    for (const part of parts.slice(0, 2)) {
      const start = part.length > MAX_TARGET_WORDS ? part.slice(0, MAX_TARGET_WORDS / 2).replace(/ \S*$/, "") : part;
      found.stable.push([...before, [start === words ? key : `${key}~`, start]]);
    }
    if (kind === "counting" && isShort) found.counting.push([...before, [key, words]]);
  };
  const addTestid = () => {
    const { kind } = stabilityOf(testid ?? "");
    if (testid && kind !== "changing") found[/\d/.test(testid) ? "counting" : "stable"].push([["testid", testid]]);
  };
  if (holdsValue) for (const caption of new Set(captionsOf(element))) add("label", caption);
  if (isProse) addTestid();
  if (role && (!isProse || !isNamedByContent(element)) && !isNamedByValue) add("name", name, [["role", role]]);
  add("placeholder", tidy(placeholderOf(element)) || (holdsValue ? drawnPlaceholderOf(element) : ""));
  if (!holdsValue && isControl(element)) for (const label of labelTexts(element)) add("label", tidy(label));
  if (!isProse) addTestid();
  if (/^(alert|status|tooltip)$/.test(role)) found.stable.push([["role", role]]);
  const holdsMuch = isPageRoot(element) || /^((alert)?dialog|main|form|navigation|table)$/.test(role);
  if ((!holdsValue || isCheckField(element)) && !holdsMuch) add("text", text);
  if (isFrame(element) && name && stabilityOf(name).kind === "stable")
    found.stable.push([["css", `iframe[title=${JSON.stringify(name)}]`]]);
  return found;
}

/**
 * CSS selectors from what a person has written into the markup.
 * @param {Element} element
 * @returns {Pairs[]}
 */
function markedSelectors(element) {
  const [tag, own] = [CSS.escape(element.localName), element.getAttribute("id") ?? ""];
  const attributes = ["name", "href", "title", "type"].flatMap((key) => {
    const value = element.getAttribute(key);
    const isFit = value && value.length <= MAX_TARGET_WORDS && !/[\d'\\\n]|^#?$/.test(value);
    return isFit && (key !== "type" || is(element, "input")) ? [`${tag}[${key}='${value}']`] : [];
  });
  const classes = [...element.classList].filter(isWrittenMark).map((word) => `${tag}.${CSS.escape(word)}`);
  const all = [...(isWrittenMark(own) ? [`#${own}`] : []), ...attributes, ...classes.slice(0, 3)];
  if (is(element, "iframe, canvas, video")) all.push(tag);
  return all.map((css) => [["css", css]]);
}

/**
 * The nearest first.
 * @param {Element} element
 * @returns {{worded: Pairs[], marked: Pairs[]}}
 */
function scopeSelectors(element) {
  const [worded, marked] = /** @type {Pairs[][]} */ ([[], []]);
  // The row's other words are then only its values, such as a status.
  const namesItsRow = (/** @type {Element} */ row) =>
    roleOf(row) === "row" && isWithin(elementsBelow(row).find(holdsText) ?? row, element);
  for (let above = parentOf(element); above && !isPageRoot(above); above = parentOf(above)) {
    const [role, testid] = [roleOf(above), above.getAttribute(testidAttribute)];
    const stays = (/** @type {string} */ words) =>
      words !== "" && words.length <= MAX_TARGET_WORDS && stabilityOf(words).kind === "stable";
    if (SCOPE_ROLES.has(role)) {
      const name = isNamedByContent(above) ? "" : tidy(nameOf(above));
      const leading = leadingWords(above, element);
      // A number alone is more likely a value or a generated id than a row's name.
      const names = leading.filter((words) => stays(words) && /\p{L}/u.test(words) && !namesItsRow(above));
      const others = leading.filter(
        (words) => words && !names.includes(words) && stabilityOf(words).kind !== "changing",
      );
      worded.push(...names.map((has) => Object.entries({ role, has })));
      worded.push(Object.entries(stays(name) ? { role, name } : { role }));
      marked.push(...others.map((has) => Object.entries({ role, has })));
    }
    if (testid && stays(testid)) (/\d/.test(testid) ? marked : worded).push([["testid", testid]]);
    if (marked.length < MAX_SCOPES) marked.push(...markedSelectors(above));
  }
  return { worded: worded.slice(0, MAX_SCOPES), marked };
}

/**
 * Targets that may lead to the element, the best first.
 * @param {Element} element
 * @param {Rules} rules
 * @param {Purpose} purpose
 * @returns {Generator<Levels>}
 */
function* possibleTargets(element, rules, { avoidsText = false, isPlain = false }) {
  const { stable, counting } = wordedSelectors(element, avoidsText);
  yield* stable.map((pairs) => [pairs]);
  if (isPlain) return;
  const scopes = scopeSelectors(element);
  const matching = (/** @type {Levels} */ levels) => matchesByKey(JSON.stringify([levels, rules]));
  // In `role:row has:"Add"`, which each row has, a link would be alone only by luck.
  const size = (/** @type {Pairs} */ scope) => innermost(matching([scope])).length;
  const worded = scopes.worded.toSorted((one, other) => size(one) - size(other));
  const within = (/** @type {Pairs[]} */ some, /** @type {Pairs[]} */ selectors) =>
    selectors.flatMap((pairs) => some.map((scope) => [scope, pairs]));
  const role = roleOf(element);
  const byRole = /** @type {Pairs[]} */ (/^(generic|none|)$/.test(role) ? [] : [[["role", role]]]);
  const bare = isControl(element) || NOTABLE_ROLES.has(role) ? byRole : [];
  const named = worded.filter((scope) => scope.length > 1 || scope[0][0] === "testid");
  const marks = markedSelectors(element);
  yield* within(worded, stable);
  yield* counting.map((pairs) => [pairs]);
  yield* within(worded, counting);
  yield* within(named.filter((scope) => size(scope) === 1).slice(0, 2), bare);
  yield* within(scopes.marked, stable.slice(0, 1));
  yield* marks.map((pairs) => [pairs]);
  yield* within([...worded, ...scopes.marked], bare);
  yield* within(worded, marks);
  yield* bare.map((pairs) => [pairs]);
  const counted = [...stable.slice(0, 1), ...byRole, ...marks.slice(0, 1)];
  // The less there is to count, the longer the count holds.
  const row = named.find((scope) => scope[1]?.[0] === "has");
  const nearest = row ?? [...scopes.marked, ...worded].find((scope) => size(scope) === 1);
  const inNearest = within(nearest ? [nearest] : [], counted);
  for (const levels of [...inNearest, ...counted.map((pairs) => [pairs])]) {
    const place = matching(levels).indexOf(element) + 1;
    if (place) yield [...levels.slice(0, -1), [...levels[levels.length - 1], ["index", place]]];
  }
  yield [[["css", selectorsFor(idOf(element)).at(-1) ?? "*"]]];
}

/**
 * Whether it goes by the element's place among others.
 * @param {Levels} levels
 */
function isCounted(levels) {
  return levels.flat().some(([key, value]) => key === "index" || (key === "css" && /nth-of-type/.test(String(value))));
}

/**
 * Targets that lead to this element alone in its frame. The runner tries them on the other frames.
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Levels[]}
 */
function targetsOf(element, purpose = {}) {
  const rules = recordingRules(purpose.isCheck ?? false);
  /** @type {Levels[]} */
  const found = [];
  for (const levels of possibleTargets(element, rules, purpose)) {
    if (isCounted(levels) && found.length) break;
    const matches = matchesByKey(JSON.stringify([levels, rules]));
    if (matches.length === 1 && matches[0] === element) found.push(levels);
    if (found.length >= (purpose.most ?? MAX_TARGETS)) break;
  }
  return found;
}

/**
 * `text:` finds the innermost element with the words, such as the heading in a `summary`. A click on that does the same.
 * @param {Element} element
 * @param {Purpose} purpose
 * @returns {Levels[]}
 */
function targetsToClick(element, purpose = {}) {
  const [own, text] = [targetsOf(element, purpose), textOf(element)];
  const isWorded = (/** @type {Levels} */ levels) =>
    levels.every((pairs) => pairs.every(([key]) => key !== "css" && key !== "index"));
  if (own.some(isWorded) || isField(element) || !isOperable(element)) return own;
  const isOwn = (/** @type {Element} */ inner) =>
    closest(inner, (one) => one === element || isControl(one)) === element;
  const inner = elementsBelow(element).filter(isOwn);
  const icon = inner.find((one) => one.getAttribute("title") && isVisible(one));
  const holder = text ? (innermost(inner, (one) => textOf(one) === text)[0] ?? inner.find(holdsText)) : icon;
  const isBetter = (/** @type {Levels} */ levels) =>
    text ? isWorded(levels) : !isCounted(levels) && own.every(isCounted);
  return [...(holder ? targetsOf(holder, purpose).filter(isBetter) : []), ...own];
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
  // A page's main heading may be for screen readers only.
  const main = elementsBelow(dialog ?? document).find((other) => other.localName === "h1" && isRendered(other));
  const heading = headings.find((other) => other.localName === "h1") ?? main ?? headings[0];
  const name = (dialog && tidy(nameOf(dialog))) || (heading && (textOf(heading) || tidy(nameOf(heading))));
  return name && name.length <= MAX_TARGET_WORDS ? name : location.protocol.startsWith("http") ? location.pathname : "";
}
