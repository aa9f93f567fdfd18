// Follows what changes in the page, from the first search on. Snapshots, notices and the list of names build on it.

/** @typedef {"names" | "changes" | "whole"} Recording How much of the page an answer tells of. */

const REACTION_EVENTS = wordSet("input change toggle play pause hashchange copy");
const SCROLL_AFTER_INPUT_MS = 500;
/** The runner's clock and this one are compared through a message. */
const CLOCK_SLACK_MS = 100;

/** @type {Set<Document | ShadowRoot>} */
const followedRoots = new Set();
const changeObserver = new MutationObserver(noteChanges);
let reactedAt = -Infinity;
/**
 * What the last click or key went to, and how that and the fields were then.
 * @type {{at: number, element: Element, key: string, left: Element | null, state: string, shown: Set<Element>} | null}
 */
let lastInput = null;

/** @param {Recording} recording */
function recordOfPage(recording) {
  followRoots();
  noteChanges(changeObserver.takeRecords());
  reportNotices();
  return { names: changedNames(), ...(recording !== "names" && takeSnapshot(recording === "whole")) };
}

/** Attaching a shadow root causes no mutation. */
function followRoots() {
  for (const root of followedRoots) if (!root.isConnected) followedRoots.delete(root);
  for (const root of allRoots().filter((one) => !followedRoots.has(one))) {
    followedRoots.add(root);
    changeObserver.observe(root, MUTATIONS);
    if (root instanceof ShadowRoot) {
      listenForChanges(root);
      for (const node of [root.host, root]) noteForSnapshot(node);
    }
    areNamesStale = areNoticesStale = true;
  }
}

/**
 * These events do not leave a shadow root.
 * @param {EventTarget} root
 */
function listenForChanges(root) {
  for (const type of REACTION_EVENTS) root.addEventListener(type, noteReaction, true);
  root.addEventListener("scroll", noteScroll, { capture: true, passive: true });
  root.addEventListener("invalid", noteInvalid, true);
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  if (!records.length) return;
  for (const { type, target, addedNodes } of records) {
    noteForSnapshot(type === "characterData" ? target.parentNode : target);
    for (const node of addedNodes) if (node instanceof Element) noteAdded(node);
  }
  if (!records.every(isMereFocusChange)) reactedAt = performance.now();
  areNamesStale = true;
  lookForNoticesSoon();
}

/** @param {Element} element */
function noteAdded(element) {
  noteMovedForSnapshot(element);
  if (lastInput && addedElements.length < MAX_ADDED) addedElements.push(element);
}

/**
 * A ripple in the clicked button, or another style on the field that has lost the focus.
 * @param {MutationRecord} record
 */
function isMereFocusChange({ target, attributeName }) {
  if (!lastInput) return false;
  // React removes and sets these again whenever it renders a field.
  if (target instanceof HTMLInputElement && (attributeName === "name" || attributeName === "type")) return true;
  const holds = (/** @type {Element | null} */ element) => element && Node.prototype.contains.call(element, target);
  return holds(lastInput.element) || (/^(class|data-focus.*)$/.test(attributeName ?? "") && holds(lastInput.left));
}

function noteReaction() {
  reactedAt = performance.now();
  areNamesStale = true;
}

/** @param {Event} event */
function noteScroll({ target }) {
  if (target instanceof Element) noteScrolled(target);
  if (lastInput && performance.now() - lastInput.at < SCROLL_AFTER_INPUT_MS) reactedAt = performance.now();
}

/**
 * @param {Element | null} target
 * @param {string} key Empty for a click.
 */
function noteInput(target, key) {
  if (!target || !followedRoots.size) return;
  const element = closest(target, isControl) ?? target;
  let left = focusedElement();
  for (let level = 0; left && level < 3 && !isWithin(element, parentOf(left) ?? element); level++)
    left = parentOf(left);
  left = left && isPageRoot(left) ? null : left;
  const mayActivate = /^(Enter| |)$/.test(key);
  const [state, shown] = mayActivate ? [stateAround(element), shownControls()] : ["", []];
  lastInput = { at: performance.now(), element, key, left, state, shown: new Set(shown) };
}

/**
 * What can change with no mutation, or with one inside the element.
 * @param {Element} element
 */
function stateAround(element) {
  const fields = /** @type {HTMLInputElement[]} */ (selectInRoots("input, textarea, select"));
  const own = isControl(element)
    ? [...element.attributes].map(({ name, value }) => `${name} ${value.replace(/\S*(focus|hover)\S*/gi, "").trim()}`)
    : [element.outerHTML];
  const icons = [...element.querySelectorAll("svg, img, i")].map((icon) => icon.outerHTML);
  const values = fields.map(({ type, value, checked }) => `${type} ${value} ${checked}`);
  const rules = [...document.styleSheets].map((sheet) => `${sheet.disabled} ${readableRules(sheet)?.length}`);
  const animations = scriptedAnimations().filter(({ target }) => target && !isWithin(target, element));
  return [...own, element.textContent, ...icons, ...values, ...rules, animations.length, scrollX, scrollY].join();
}

/** A style such as `:focus` can show a menu with no mutation. */
function shownControls() {
  return selectInRoots(NAMED_ELEMENTS)
    .slice(0, MAX_NAMED)
    .filter((element) => element.checkVisibility({ visibilityProperty: true }));
}

/** The effects of `animate()`, which leave no sign in the DOM. */
function scriptedAnimations() {
  return [...followedRoots]
    .flatMap((root) => root.getAnimations())
    .filter((one) => !(one instanceof CSSAnimation || one instanceof CSSTransition))
    .map((one) => /** @type {KeyframeEffect} */ (one.effect));
}

/** @param {string} selector */
function selectInRoots(selector) {
  return [...followedRoots].flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * Whether anything may have changed since an input that was sent so long ago, to this frame or to another.
 * @param {number} ms
 */
function hasReacted(ms) {
  const since = performance.now() - ms - CLOCK_SLACK_MS;
  // Nothing tells when a canvas is drawn on.
  if (selectInRoots("canvas").some(isVisible)) return true;
  if (!lastInput || lastInput.at < since) return reactedAt >= since;
  const { at, element, state, shown } = lastInput;
  if (shownControls().length !== shown.size) return true;
  const focused = focusedElement();
  const hasMovedFocus = focused && !isPageRoot(focused) && !isWithin(element, focused) && !isWithin(focused, element);
  return Boolean(reactedAt >= at || hasMovedFocus || !element.isConnected || stateAround(element) !== state);
}
