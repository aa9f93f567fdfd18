// How long an element is watched to tell that it is stable: for a frame's length, and over a frame that is drawn after
// the pointer came. The first catches what a timer moves, and the second what a frame callback does.

const REST_MS = 17;
const MAX_REMEMBERED = 100;

let restingSince = 0;
let hasDrawnSinceAim = false;
let aims = 0;
/** Where the page's controls were when typing last began. Typing into one field is time spent watching the next. */
let beforeTyping = { at: 0, /** @type {Map<Element, string>} */ boxes: new Map() };

/** @param {Element} element */
function boxText(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return `${x} ${y} ${width} ${height}`;
}

/**
 * @param {Element} element
 * @param {Choice} choice
 */
function beginRest(element, { isForKeys }) {
  const now = performance.now();
  restingSince = beforeTyping.boxes.get(element) === boxText(element) ? beforeTyping.at : now;
  const controls = isForKeys ? document.querySelectorAll("input, textarea, select, button") : [];
  const remembered = /** @type {Element[]} */ (Array.prototype.slice.call(controls, 0, MAX_REMEMBERED));
  beforeTyping = { at: now, boxes: new Map(remembered.map((control) => [control, boxText(control)])) };
  awaitDrawing();
}

/** Any input but a text's keys may set things moving. */
function forgetPlaces() {
  beforeTyping.boxes.clear();
}

function awaitDrawing() {
  const number = ++aims;
  hasDrawnSinceAim = false;
  requestAnimationFrame(() => (hasDrawnSinceAim = number === aims));
}

/** @param {Event} event */
function notePointerMove(event) {
  if (event.isTrusted && aims) awaitDrawing();
}

async function awaitRest() {
  if (!hasDrawnSinceAim || window !== top) await nextFrame();
  // The page's own timers that are due run before this one.
  await new Promise((resolve) => setTimeout(resolve, Math.ceil(restingSince + REST_MS - performance.now())));
}

/** Whether the page has any means to move an element from one frame to the next. */
function canSomethingMove() {
  if (window !== top || pageUsesCallbacks() || document.readyState !== "complete") return true;
  const isLoading = document.fonts.status !== "loaded" || [...document.images].some((image) => !image.complete);
  const plays = (/** @type {Document | ShadowRoot} */ root) =>
    root.getAnimations().some(({ playState }) => playState === "running") ||
    root.querySelector("marquee, animate, animateMotion, animateTransform, set") !== null;
  return isLoading || allRoots().some(plays);
}
