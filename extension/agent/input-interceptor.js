// Lets trusted input reach the chosen element and nothing else.
//
// Every frame refuses presses and keys until it is armed, so a cover that is itself a frame gets nothing either.
// These listeners are added before the page's own, and on window, so they run first.

const PRESS_FOLLOWERS = wordSet("mousedown pointerup mouseup click auxclick dblclick contextmenu");
const TOUCH_FOLLOWERS = wordSet("touchstart touchend");
const TAP_MS = 1000;
const MODIFIER_KEYS = wordSet("Shift Control Alt Meta");

/** A person has the controls. */
let isOpen = false;
/** @type {{token: number, choice: Choice, left: number, isFirst: boolean} | null} */
let awaitedPress = null;
let isRefusingPress = false;
/** @type {Event | null} */
let dragStart = null;

/**
 * @typedef {object} AwaitedKeys
 * @property {number} token
 * @property {Element | null} element Null lets them go to whatever has the focus.
 * @property {number} left
 * @property {(() => void) | null} beforeFirst
 * @property {boolean} isText The page must be ready for each key, and only the element may be edited.
 * @property {boolean} isSecret
 * @property {boolean} [hasNoTimers] The whole text is on its way at once.
 */
/** @type {AwaitedKeys | null} */
let awaitedKeys = null;
/** The keys whose key-down was let through. @type {AwaitedKeys | null} */
let heldKey = null;
let isRefusingKey = false;
let unreportedKeys = { token: 0, count: 0 };
let isFirstKey = true;
let isAtWordStart = false;
/** @type {string | null} */
let fieldAsTyped = null;

/** @param {Event} event */
function refuse(event) {
  event.stopImmediatePropagation();
  // Cancelling pointerdown would hide the mousedown, whose default action moves the focus.
  if (event.type !== "pointerdown") event.preventDefault();
}

/**
 * Watches the element, then arms the interceptor if it is stable and under the pointer.
 * @param {{choice: Choice, place: string, point: Point, clicks: number, token: number, needsEnabled: boolean, isLoading: boolean}} params
 */
async function awaitStableAndArm({ choice, place, point, clicks, token, needsEnabled, isLoading }) {
  if (clicks) await awaitEditorSync(choice.id);
  if (isLoading || mayBeRestyling() || afresh(canSomethingMove)) await awaitRest();
  return afresh(() => {
    const element = stillChosen(choice);
    if (!element) return "replaced";
    const face = faceOf(element, choice);
    if (placeOf(face) !== place || isAnimated(face)) return "moving";
    if (!hitQuality(elementAt(point), face) || (needsEnabled && !isEnabled(element))) return "changed";
    if (clicks) awaitedPress = { token, choice, left: clicks, isFirst: true };
    return "ready";
  });
}

/**
 * Said before the page's own listeners run, since they may open a dialog or close the window.
 * @param {number} token
 */
function noteLanding(token) {
  restartTouches();
  if (!heldKey?.isText) forgetPlaces();
  report("landed", { token, count: 1 });
}

/** Keys in the middle of a text are reported together, since a report costs half as much as its key. */
function reportKeys() {
  if (unreportedKeys.count) report("landed", unreportedKeys);
  unreportedKeys = { token: 0, count: 0 };
}

/** @param {PointerEvent} event */
function guardPress(event) {
  const awaited = awaitedPress;
  isRefusingPress = !afresh(() => {
    if (!awaited) return false;
    // The first click of a double click may change what the search asks for.
    const { choice, isFirst } = awaited;
    const element = isFirst ? stillChosen(choice) : (elementOf(choice.id) ?? successorOf(choice, "resume"));
    return element !== null && isEnabled(element) && hitQuality(pressedElement(event), element) > 0;
  });
  if (isRefusingPress || !awaited) {
    awaitedPress = null;
    refuse(event);
    return report("refused", { cause: "elsewhere" });
  }
  awaited.isFirst = false;
  dragStart = null;
  if (--awaited.left === 0) awaitedPress = null;
  afresh(() => noteInput(elementOf(awaited.choice.id), ""));
  noteLanding(awaited.token);
}

/**
 * An event from a closed root names only the host, so the rest of the way is found by position.
 * @param {PointerEvent} event
 */
function pressedElement(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  const hit = shadowOf(target) ? elementAt([event.clientX, event.clientY]) : null;
  return hit && isWithin(hit, target) ? hit : target;
}

/** @param {Event} event */
function guardKey(event) {
  const awaited = awaitedKeys;
  const cause = afresh(() => {
    if (awaited?.isText && isAtFullBox()) return "full";
    if (awaited?.isText && awaited.element && nextBox()) awaited.element = nextBox();
    if (!awaited || (awaited.element && !holdsFocus(awaited.element))) return "elsewhere";
    // Keys that are sent at once give timers no turn. The page had none when they were sent.
    if (awaited.hasNoTimers && isAtWordStart && pageUsesTimers()) return "reformatting";
    return awaited.isText && fieldAsTyped !== null && fieldAsTyped !== fieldAtFocus() ? "reformatting" : "";
  });
  isRefusingKey = Boolean(cause);
  if (cause || !awaited) {
    awaitedKeys = null;
    refuse(event);
    reportKeys();
    return report("refused", { cause });
  }
  if (awaited.beforeFirst) afresh(awaited.beforeFirst);
  awaited.beforeFirst = fieldAsTyped = null;
  if (awaited.isText) afresh(noteTypedField);
  if (awaited.isSecret) secretFields.add(afresh(focusedElement) ?? document.documentElement);
  heldKey = awaited;
  if (isFirstKey) afresh(() => noteInput(focusedElement(), /** @type {KeyboardEvent} */ (event).key ?? "Insert"));
  isAtWordStart = event instanceof KeyboardEvent && !/^[\p{L}\p{N}]$/u.test(event.key);
  if (--awaited.left === 0) awaitedKeys = null;
  if (awaitedKeys && !isFirstKey) {
    unreportedKeys = { token: awaited.token, count: unreportedKeys.count + 1 };
    return;
  }
  isFirstKey = false;
  reportKeys();
  noteLanding(awaited.token);
}

/** @param {Element} element */
function holdsFocus(element) {
  const focused = focusedElement();
  // A component may hand the focus on to a part of itself. Another element in a card is no such part.
  if (focused === element || (shadowOf(element) && isWithin(focused, element))) return true;
  return focused instanceof HTMLElement && focused.isContentEditable && isWithin(element, focused);
}

/** The value and the caret. A page that changes either after a key is given time to finish before the next. */
function fieldAtFocus() {
  const focused = focusedElement();
  const isField = focused instanceof HTMLInputElement || focused instanceof HTMLTextAreaElement;
  return isField ? `${focused.selectionStart} ${focused.value}` : null;
}

/** @param {Event} event */
function guardEdit(event) {
  // Text that is inserted as one piece comes with no key-down.
  if (!heldKey) {
    if (!awaitedKeys && !(/** @type {InputEvent} */ (event).inputType.startsWith("insertText"))) return;
    guardKey(event);
    heldKey = null;
    return;
  }
  const { element, isText } = heldKey;
  if (isText && element && !afresh(() => holdsFocus(element))) refuse(event);
}

/** @type {{touches: Event[], hasClicked: boolean}} */
let tap = { touches: [], hasClicked: false };

/** @param {Event} event */
function followTap(event) {
  if (event.type === "pointerdown") tap = { touches: [], hasClicked: false };
  else if (event.type === "click") tap.hasClicked = true;
  else if (TOUCH_FOLLOWERS.has(event.type)) tap.touches.push(event);
}

/** The browser makes a tap's click only after it has said that the touch was handled. */
async function awaitTapEnd() {
  const limit = performance.now() + TAP_MS;
  while (!tap.hasClicked && !tap.touches.some((touch) => touch.defaultPrevented) && performance.now() < limit)
    await new Promise((resolve) => setTimeout(resolve, 2));
}

/** @param {Event} event */
function intercept(event) {
  if (isOpen || !event.isTrusted) return;
  const isModifier = event instanceof KeyboardEvent && MODIFIER_KEYS.has(event.key);
  followTap(event);
  if (event.type === "pointerdown") guardPress(/** @type {PointerEvent} */ (event));
  else if (PRESS_FOLLOWERS.has(event.type) || TOUCH_FOLLOWERS.has(event.type)) isRefusingPress && refuse(event);
  else if (event.type === "dragstart") dragStart = event;
  else if (event.type === "beforeinput") guardEdit(event);
  else if (event.type === "input") fieldAsTyped = heldKey?.isText ? afresh(fieldAtFocus) : null;
  else if (event.type === "keydown" && !isModifier) {
    // Enter on a button makes a trusted click.
    isRefusingPress = false;
    guardKey(event);
  } else if (event.type === "keyup" && !isModifier) {
    if (isRefusingKey) refuse(event);
    [heldKey, isRefusingKey] = [null, false];
  }
}

/** @param {AwaitedKeys} keys */
function awaitKeys(keys) {
  [awaitedKeys, heldKey, fieldAsTyped, isFirstKey, isAtWordStart] = [keys, null, null, true, false];
}

/** Whether the last press has turned into an HTML5 drag. */
function isDragging() {
  return dragStart !== null && !dragStart.defaultPrevented;
}

function disarm() {
  awaitedPress = awaitedKeys = null;
  reportKeys();
}

/** Adding a listener twice does nothing, and `document.open()` removes them all. */
function interceptInput() {
  for (const type of ["pointerdown", ...PRESS_FOLLOWERS, "dragstart", "keydown", "keyup", "beforeinput", "input"]) {
    addEventListener(type, intercept, { capture: true });
  }
  for (const type of navigator.maxTouchPoints ? TOUCH_FOLLOWERS : [])
    addEventListener(type, intercept, { capture: true, passive: false });
}
