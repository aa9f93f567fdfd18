// What the page shows at one moment, so that the moments before and after an action can be compared.

const MAX_LINES = 4000;
const MAX_LISTS = 150;
const MAX_ITEMS = 300;
const BUSY_MARK = /(^|[\s_-])(spinner|loader|skeleton)($|[\s_-])|(^|\s)(is-)?loading($|\s)/i;
const ERROR_MARK = /(^|[\s_-])(errors?|errorlist|errornote|invalid|danger)($|[\s_-])/i;
const FEEDBACK_MARK = /(^|[\s_-])(toast|snackbar|flash|notification|alert)($|[\s_-])/i;
const ITEM_MARK = /card|item|product|result|row|tile|entry|hit/i;
const CODE = "code, pre, kbd, samp, textarea, [contenteditable]";
const NEVER_ITEMS = "option, optgroup, td, th, br, span, label, input, button, h1, h2, h3, h4, h5, h6, svg *, form";

let changedAt = 0;
let textsAdded = 0;
/** @type {MutationObserver | null} */
let changeWatcher = null;
/** @type {PerformanceEntry[]} */
const longTasks = [];
/** When the audit itself kept the page busy. @type {{from: number, to: number}[]} */
const ownWork = [];

/** Seconds of the page's longest task since this was last asked. */
function longestTask() {
  const isOurs = (/** @type {PerformanceEntry} */ { startTime, duration }) =>
    ownWork.some(({ from, to }) => startTime <= to && startTime + duration > from + 1);
  const tasks = longTasks.splice(0).filter((task) => !isOurs(task));
  return Math.max(0, ...tasks.map((task) => task.duration)) / 1000;
}

/** A clock ticks whatever is pressed. @param {string} text */
function withoutClocks(text) {
  const now = new Date().getSeconds();
  return text.replace(/\d\d?:\d\d:(\d\d)/g, (time, seconds) => ((now - seconds + 61) % 60 <= 3 ? "" : time));
}

/** @param {Node} node */
function isClock(node) {
  const text = node.textContent ?? "";
  return text.length < 60 && withoutClocks(text) !== text;
}

function watchChanges() {
  if (!changeWatcher) {
    changedAt = performance.now();
    changeWatcher = new MutationObserver((changes) => {
      changedAt = performance.now();
      const addsText = (/** @type {MutationRecord} */ change) =>
        change.type === "characterData" || [...change.addedNodes].some((node) => node.textContent?.trim());
      textsAdded += Number(changes.some((change) => addsText(change) && !isClock(change.target)));
    });
    new PerformanceObserver((tasks) => longTasks.push(...tasks.getEntries())).observe({
      type: "longtask",
      buffered: true,
    });
  }
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  for (const root of allRoots()) changeWatcher.observe(root, everything);
}

/** How long the page has been still, in seconds. An animation that never ends is no change. */
function stillFor() {
  if (!changeWatcher) watchChanges();
  const willEnd = (/** @type {Animation} */ animation) =>
    animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) < 1500;
  return document.getAnimations().some(willEnd) ? 0 : (performance.now() - changedAt) / 1000;
}

/** @param {Element} element */
function mentionOf(element, text = textOf(element)) {
  return { id: idOf(element), text: brief(text) };
}

/** @param {Element} element */
function isBusySign(element) {
  const isEndless = roleOf(element) === "progressbar" && !is(element, "[aria-valuenow], [value]");
  const saysSo = holdsText(element) && /^(loading|please wait)( \w+){0,2} ?(…|\.{3})$/i.test(textOf(element));
  const isMarked = BUSY_MARK.test(marksOf(element)) && textOf(element).length < 30 && !is(element, "img, input");
  return (isEndless || saysSo || isMarked || element.getAttribute("aria-busy") === "true") && !isPageRoot(element);
}

/** The field that an error is about. @param {Element} message */
function fieldInError(message) {
  const fields = operableElements(document).filter((element) => is(element, "input, select, textarea"));
  const described = fields.find((field) =>
    ["aria-describedby", "aria-errormessage"].some((name) =>
      referredBy(field, name).some((one) => isWithin(message, one)),
    ),
  );
  const holder = closest(message, (above) => fields.some((field) => isWithin(field, above)));
  const beside = fields.filter((field) => holder && isWithin(field, holder));
  return described ?? (beside.length === 1 ? beside[0] : null);
}

/** @param {Element[]} shown */
function messagesIn(shown) {
  const speaks = (/** @type {Element} */ element) =>
    (/^(alert|status)$/.test(roleOf(element)) ||
      [ERROR_MARK, FEEDBACK_MARK].some((mark) => mark.test(marksOf(element)))) &&
    !is(element, "input, select, textarea, label, button, a, output") &&
    !element.querySelector("input, select, textarea") &&
    textOf(element) !== "" &&
    textOf(element).length <= MAX_FACT_TEXT;
  return innermost(shown.filter(speaks))
    .slice(0, MAX_OPTIONS)
    .map((element) => {
      const subject = fieldInError(element);
      return {
        ...mentionOf(element),
        is_error: closest(element, (above) => speaks(above) && ERROR_MARK.test(marksOf(above))) !== null,
        is_alert: closest(element, (above) => roleOf(above) === "alert") !== null,
        is_in_item: closest(element, (above) => /^(row|article)$/.test(roleOf(above))) !== null,
        field: subject ? idOf(subject) : 0,
      };
    });
}

/** @param {Element} item */
function itemFacts(item) {
  const { top, width, height } = item.getBoundingClientRect();
  const inner = elementsBelow(item).filter(isVisible);
  const counter = inner.find((other) => is(other, "input:not([type=checkbox], [type=radio]), select"));
  return {
    ...mentionOf(item),
    top: Math.round(top),
    width: Math.round(width),
    height: Math.round(height),
    is_card: inner.some((other) => is(other, "img, h2, h3, h4, h5, button")),
    quantity: (counter && fieldValue(counter)?.match(/^\d{1,6}$/)?.[0]) || null,
  };
}

/** Runs of like siblings: rows, cards and results. @param {Element[]} shown */
function listsIn(shown) {
  const lists = [];
  const isItem = (/** @type {Element} */ element) =>
    !is(element, `${NEVER_ITEMS}, thead tr, tfoot tr, tr:not(:has(td)), [role=tab]`) &&
    (ITEM_ROLES.has(roleOf(element)) || element.classList.length > 0) &&
    !chromeOf(element) &&
    textOf(element) !== "";
  for (const [parent, children] of Map.groupBy(shown.filter(isItem), parentOf)) {
    const kindOf = (/** @type {Element} */ item) =>
      (ITEM_ROLES.has(roleOf(item)) ? "" : item.classList[0]) + item.localName;
    for (const items of Map.groupBy(children, kindOf).values()) {
      const isNamedSo = ITEM_ROLES.has(roleOf(items[0])) || ITEM_MARK.test(items[0].classList[0]);
      if (!parent || (items.length < 2 && !isNamedSo) || lists.length >= MAX_LISTS) continue;
      const { display, flexWrap } = styleOf(parent);
      lists.push({
        id: idOf(parent),
        size: items.length,
        is_named_so: isNamedSo,
        is_grid: display.includes("grid") || (display.includes("flex") && flexWrap !== "nowrap"),
        items: items.slice(0, MAX_ITEMS).map(itemFacts),
      });
    }
  }
  return lists;
}

/** @param {Element} dialog */
function dialogFacts(dialog) {
  const heading = elementsBelow(dialog).find((other) => roleOf(other) === "heading");
  return {
    ...mentionOf(dialog),
    name: brief(tidy(nameOf(dialog)) || (heading ? textOf(heading) : "")),
    is_modal: is(dialog, ":modal, [aria-modal=true]"),
  };
}

function storedDigest() {
  try {
    return digestOf(JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie]));
  } catch {
    // A sandboxed page has no storage.
    return 0;
  }
}

/** All that an action could change in an element. @param {Element} element */
function lookOf(element) {
  const { value, checked, paused } = /** @type {HTMLInputElement & HTMLMediaElement} */ (element);
  const attributes = Array.from(element.attributes, (attribute) => attribute.value).join();
  return [
    element.localName,
    attributes,
    typeof value === "string" && value,
    checked,
    paused,
    element.scrollLeft,
  ].join();
}

function pageSnapshot() {
  ownWork.push({ from: performance.now(), to: performance.now() });
  watchChanges();
  const elements = elementsBelow(document);
  const shown = elements.filter(isVisible);
  const holders = shown.filter(holdsText);
  const text = document.body ? textOf(document.body) : "";
  const [controls, focused] = [operableElements(document), focusedElement()];
  const headings = shown.filter((element) => roleOf(element) === "heading" && textOf(element));
  const entry = /** @type {any} */ (globalThis).navigation?.currentEntry;
  return {
    url: location.href,
    title: brief(tidy(document.title)),
    text: text.slice(0, MAX_LINES * 50),
    is_cut_short: holders.length > MAX_LINES || controls.length > MAX_CONTROLS,
    entry: entry?.key ?? "",
    look: digestOf([withoutClocks(text), shown.length, ...elements.map(lookOf)].join()),
    shown: shown.length,
    scroll: Math.round(shown.reduce((sum, element) => sum + element.scrollTop, 0)),
    texts_added: textsAdded,
    stored: storedDigest(),
    frozen_for: longestTask(),
    focus: focused && !isPageRoot(focused) && isVisible(focused) ? idOf(focused) : 0,
    has_unread_parts: shown.some((element) => isFrame(element) || element.localName === "canvas"),
    lines: holders.slice(0, MAX_LINES).map((element) => ({
      ...mentionOf(element),
      is_code: closest(element, (above) => is(above, CODE)) !== null || element.querySelector(CODE) !== null,
      is_in_chrome: chromeOf(element) !== null,
      is_in_control: closest(element, (above) => isControl(above) || is(above, "label")) !== null,
    })),
    headings: headings.slice(0, MAX_ITEMS).map((element) => ({
      ...mentionOf(element),
      level: Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2,
      is_in_chrome: chromeOf(element) !== null,
      is_in_dialog: closest(element, isDialog) !== null,
    })),
    controls: controls.slice(0, MAX_CONTROLS).map(controlFacts),
    lists: listsIn(shown),
    messages: messagesIn(shown),
    dialogs: innermost(shown.filter(isDialog)).map(dialogFacts),
    busy: innermost(shown.filter(isBusySign)).map((element) =>
      mentionOf(element, textOf(element) || openingTag(element)),
    ),
  };
}

/** Each store's keys. A value is given only if it is short, as that of a setting is. */
function readStorage() {
  const shortened = (/** @type {[string, string]} */ [key, value]) => [key, value.length < 24 ? value : null];
  return [localStorage, sessionStorage].map((store) => Object.fromEntries(Object.entries(store).map(shortened)));
}

/** @param {Record<string, string | null>[]} stores As `readStorage` gives them. Null leaves a value as it is. */
function resetStorage(stores) {
  [localStorage, sessionStorage].forEach((store, at) => {
    for (const key of Object.keys(store)) if (!Object.hasOwn(stores[at], key)) store.removeItem(key);
    for (const [key, value] of Object.entries(stores[at])) if (value !== null) store.setItem(key, value);
  });
}
