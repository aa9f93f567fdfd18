// The facts by which an element can be known again after a redesign. No field's value is among them.

const KINDS = rolesByName({
  button: "button",
  link: "link",
  checkbox: "checkbox switch menuitemcheckbox",
  "radio-button": "radio menuitemradio",
  select: "combobox listbox",
  slider: "slider",
  "tab,-option-or-menu-item": "tab option menuitem treeitem",
  heading: "heading",
});
const REGION_ROLES = wordSet(
  "alertdialog banner complementary contentinfo dialog form main menu navigation search table",
);
// The boxes or buttons of one group share a name, and differ in the value that the page gave each.
const VALUED_BOX = "input:is([type=radio i], [type=checkbox i])[value], button[name][value]";
const ROW_ROLES = wordSet("row listitem article");
const MAX_SKETCHED_TEXT = 1000;
const MAX_SKETCHED_OPTIONS = 500;
const SHAPING = ["type", "size", "maxlength", "inputmode", "autocomplete"];
const NEAR_LEVELS = 3;
const NEIGHBOURS_EACH_WAY = 2;
const PLAIN_FIELD =
  "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";

/**
 * @typedef {object} Reading The page's texts in order, and each element's place among them.
 * @property {{text: string, holder: Element}[]} texts
 * @property {Map<Element, {start: number, end: number, heading: Element | null, afterField: number}>} places
 */

const readingOf = memo((/** @type {Document} */ page) => {
  /** @type {Reading} */
  const { texts, places } = { texts: [], places: new Map() };
  /** @type {Element | null} */
  let heading = null;
  let afterField = 0;
  /** @param {Element} element */
  const read = (element) => {
    const place = { start: texts.length, end: texts.length, heading, afterField };
    places.set(element, place);
    const isField = is(element, "input:not([type=hidden]), select, textarea") || isEditingHost(element);
    if (!isField && !NEVER_TEXT.has(element.localName) && isRendered(element)) {
      for (const child of childrenOf(element)) {
        if (child instanceof Element) read(child);
        else if (child instanceof Text && child.data.trim() && showsOwnText(element) && !skipsChild(element, child)) {
          texts.push({ text: tidy(child.data).slice(0, MAX_SKETCHED_TEXT), holder: element });
        }
      }
    }
    place.end = texts.length;
    if (isField) afterField = texts.length;
    if (place.end > place.start && is(element, "h1, h2, h3, h4, h5, h6, legend, [role=heading]")) heading = element;
  };
  read(page.documentElement);
  return { texts, places };
});

/** @param {Element} element */
function placeInText(element) {
  const { places } = readingOf(document);
  const known = /** @type {Element} */ (closest(element, (above) => places.has(above)));
  return /** @type {NonNullable<ReturnType<typeof places.get>>} */ (places.get(known));
}

/** @param {Element} element */
function kindOf(element) {
  const field = isControl(element) ? fieldKind(element) : "other";
  if (field === "file") return "file input";
  if (is(element, "input[type=password i]")) return "password field";
  if (is(element, "summary")) return "button";
  const isTyped = /^(text|editor|custom|picked)$/.test(field) && roleOf(element) !== "slider";
  return isTyped ? "text field" : (KINDS.get(roleOf(element))?.replaceAll("-", " ") ?? "element");
}

/** @param {Element} element */
function wordsOf(element) {
  const isField = is(element, PLAIN_FIELD);
  const label = labelTexts(element).find((text) => tidy(text)) ?? "";
  if (isField || isEditingHost(element)) return tidy(label || (element.getAttribute("title") ?? ""));
  const words = tidy(nameOf(element)) || (/^(combobox|listbox|textbox)$/.test(roleOf(element)) ? "" : textOf(element));
  const picture = words ? null : element.querySelector("img[alt]");
  return (words || element.getAttribute("title") || picture?.getAttribute("alt") || "").slice(0, MAX_SKETCHED_TEXT);
}

/**
 * The text that introduces an element: its column's heading, or the nearest text with no other field in between.
 * @param {Element} element
 */
function besideOf(element) {
  const { texts } = readingOf(document);
  const { start, end, afterField } = placeInText(element);
  const cell = /** @type {HTMLTableCellElement | null} */ (closest(element, (above) => above.localName === "td"));
  const header = cell?.closest("table")?.rows[0]?.cells[cell.cellIndex];
  if (header?.localName === "th" && header.parentNode !== cell?.parentNode) return textOf(header);
  let box = element;
  for (let level = 0; level < NEAR_LEVELS && !is(box, "form, main, body"); level++) box = parentOf(box) ?? box;
  const follows = is(element, "input[type=checkbox i], input[type=radio i]");
  const at = follows ? end : start - 1;
  const isNear = at >= Math.max(afterField, placeInText(box).start) && at < placeInText(box).end;
  return isNear ? texts[at].text : "";
}

/** @param {Element} element */
function rowOf(element) {
  const { texts } = readingOf(document);
  const own = placeInText(element);
  const wordsIn = (/** @type {Element} */ box) => {
    const { start, end } = placeInText(box);
    const words = [];
    for (let at = start; at < end && at < start + 50 && words.length < 3; at++) {
      const control = closest(texts[at].holder, (above) => above === box || roleOf(above) === "button");
      if ((at < own.start || at >= own.end) && control === box) words.push(texts[at].text);
    }
    return words.join(" ");
  };
  const item = closest(parentOf(element), (above) => ROW_ROLES.has(roleOf(above)));
  if (item) return { row: wordsIn(item), is_in_list: true };
  let box = parentOf(element);
  for (let level = 0; box && level < NEAR_LEVELS && !is(box, "form, main, body"); level++, box = parentOf(box)) {
    if (wordsIn(box)) return { row: wordsIn(box), is_in_list: false };
  }
  return { row: "", is_in_list: false };
}

/**
 * How far down the document it lies, whatever has been scrolled.
 * @param {Element} element
 */
function topOf(element) {
  let top = 0;
  let box = /** @type {HTMLElement | null} */ (
    closest(element, (above) => above instanceof HTMLElement && hasBox(above))
  );
  for (; box; box = /** @type {HTMLElement | null} */ (box.offsetParent)) {
    top += styleOf(box).position === "sticky" ? 0 : box.offsetTop;
  }
  return top;
}

/**
 * @param {Element} element
 * @param {Rules} rules
 */
function sketch(element, rules) {
  const { texts } = readingOf(document);
  const { start, end, heading } = placeInText(element);
  const ancestors = [];
  for (let above = parentOf(element); above && !isPageRoot(above); above = parentOf(above)) ancestors.unshift(above);
  const link = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement ? element.href : "";
  const labels = labelsOf(element);
  const icons = isControl(element) && !textOf(element) ? elementsBelow(element).slice(0, 3) : [];
  const before = texts
    .slice(Math.max(0, start - 4), start)
    .findLast(({ holder }) => !labels.some((label) => isWithin(holder, label)));
  return {
    key: idOf(element),
    ancestors: ancestors.slice(-8).map(idOf),
    is_enabled: isEnabled(element),
    facts: {
      kind: kindOf(element),
      tag: element.localName,
      words: wordsOf(element),
      placeholder: tidy(placeholderOf(element)),
      beside: besideOf(element),
      options:
        element instanceof HTMLSelectElement
          ? [...element.options].slice(1, MAX_SKETCHED_OPTIONS).map(optionLabel)
          : [],
      shape: is(element, PLAIN_FIELD) ? SHAPING.flatMap((name) => element.getAttribute(name) ?? []).join(" ") : "",
      peers: is(element, PLAIN_FIELD) ? peersOf(element).length : 0,
      testid: element.getAttribute(rules.testid) ?? "",
      id: element.getAttribute("id") ?? "",
      name: (element.getAttribute("name") ?? "") + (is(element, VALUED_BOX) ? `=${element.getAttribute("value")}` : ""),
      href: element.getAttribute("href")?.trim() === "#" ? "" : link,
      classes: [element, ...icons].map((part) => part.getAttribute("class") ?? "").join(" "),
      ...rowOf(element),
      heading: heading ? textOf(heading).slice(0, MAX_SKETCHED_TEXT) : "",
      around: [before?.text ?? "", texts[end]?.text ?? ""],
      regions: ancestors
        .map(roleOf)
        .filter((role) => REGION_ROLES.has(role))
        .join(" "),
      path: ancestors
        .slice(-12)
        .map((above) => above.localName)
        .join("/"),
      section: ancestors.findLast((above) => above.getAttribute("id"))?.getAttribute("id") ?? "",
      top: topOf(element),
    },
  };
}

const fieldsByKind = memo((/** @type {Document} */ page) =>
  Map.groupBy(
    elementsBelow(page).filter((element) => is(element, PLAIN_FIELD) && isUsable(element)),
    kindOf,
  ),
);

/**
 * The fields of its kind that share its caption, as the parts of a date do. It is one of them.
 * @param {Element} field
 */
function peersOf(field) {
  const { texts } = readingOf(document);
  const fields = fieldsByKind(document).get(kindOf(field)) ?? [];
  const isParted = (/** @type {Element} */ one, /** @type {Element} */ next) =>
    texts.slice(placeInText(one).end, placeInText(next).start).some(({ text }) => /\p{L}{2}/u.test(text));
  let [first, last] = [fields.indexOf(field), fields.indexOf(field)];
  while (first > 0 && !isParted(fields[first - 1], fields[first])) first--;
  while (last >= 0 && last + 1 < fields.length && !isParted(fields[last], fields[last + 1])) last++;
  return fields.slice(first, last + 1);
}

/**
 * The fields of its kind just before and after it, which would move into its place.
 * @param {Element} field
 */
function neighboursOf(field) {
  const fields = fieldsByKind(document).get(kindOf(field)) ?? [];
  const at = fields.indexOf(field);
  const near = fields.slice(Math.max(0, at - NEIGHBOURS_EACH_WAY), at + NEIGHBOURS_EACH_WAY + 1);
  return near.filter((other) => at >= 0 && other !== field);
}

/**
 * The control whose words these are, since a click on them is a click on it.
 * @param {Element} element
 */
function speakerOf(element) {
  const control = closest(element, isControl);
  return control && textOf(control) === textOf(element) ? control : element;
}

/**
 * Enough to tell whether a lock's entry still fits, at a fraction of a sketch's cost.
 * @param {Element} element
 */
function gistOf(element) {
  return { kind: kindOf(element), words: wordsOf(element), has_neighbours: is(element, PLAIN_FIELD) };
}

/** @param {{id: number, rules: Rules, isForInput: boolean}} params */
function fingerprintOne({ id, rules, isForInput }) {
  const element = elementOf(id);
  if (!element) return null;
  const meant = isForInput ? speakerOf(element) : element;
  const neighbours = is(meant, PLAIN_FIELD) ? neighboursOf(meant).map((other) => sketch(other, rules)) : null;
  return { ...sketch(meant, rules), neighbours };
}

/**
 * Sketches of the visible elements in the scope that have anything in common with a remembered one.
 * @param {{search: Search, tag: string, words: string[], marks: string[], omitsWords: boolean}} params
 */
function fingerprintCandidates({ search, tag, words, marks, omitsWords }) {
  const { rules } = search;
  const shares = (/** @type {string} */ text) => {
    const folded = foldCase(text);
    return words.some((word) => folded.includes(word) || word === "");
  };
  const isWorthIt = (/** @type {Element} */ element) => {
    const attributes = [rules.testid, "id", "name", "href"].map((name) => element.getAttribute(name) ?? "");
    const href = element instanceof HTMLAnchorElement ? element.href : "";
    if (marks.some((mark) => href.includes(mark) || attributes.some((value) => value.includes(mark)))) return true;
    const isThing = element.localName === tag || attributes[0] !== "" || isControl(element);
    if (!isThing && !(holdsText(element) && speakerOf(element) === element)) return false;
    const own = omitsWords ? "" : wordsOf(element);
    return shares(own) || shares(placeholderOf(element)) || (!own && shares(besideOf(element)));
  };
  return elementsInScope(search)
    .filter((element) => !(element instanceof HTMLSlotElement) && isUsable(element) && isWorthIt(element))
    .map((element) => sketch(element, rules));
}

/**
 * CSS selectors for an element, from the plainest to one that spells out its place.
 * @param {number} id
 */
function selectorsFor(id) {
  const element = elementOf(id);
  if (!element) return [];
  const tag = CSS.escape(element.localName);
  const [own, name] = ["id", "name"].map((attribute) => element.getAttribute(attribute));
  const steps = [];
  for (let /** @type {Element?} */ at = element; at && !isPageRoot(at); at = at.parentElement) {
    const peers = [...(at.parentNode?.childNodes ?? [])].filter((node) => node.nodeName === at?.nodeName);
    steps.unshift(`${CSS.escape(at.localName)}:nth-of-type(${peers.indexOf(at) + 1})`);
  }
  return [
    own && `#${CSS.escape(own)}`,
    name && `${tag}[name=${CSS.escape(name)}]`,
    ...[...element.classList].map((word) => `${tag}.${CSS.escape(word)}`),
    steps.length ? `${element.getRootNode() === document ? "body > " : ""}${steps.join(" > ")}` : tag,
  ].filter(Boolean);
}
