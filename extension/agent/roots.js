// Closed shadow roots. Chrome shows them to an extension, and Firefox to its driver. Any other agent is told of them: by
// page-world.js when a script makes one, and by the runner, which sweeps the page for those that the parser has made.

const IS_IN_EXTENSION = Boolean(globalThis.chrome?.dom);
/** The calls that firefox/document.js has got. An element's id makes a global too, but no own property. */
const FIREFOX = Object.getOwnPropertyDescriptor(globalThis, "aiteFirefox")?.value;
/** @type {((element: HTMLElement) => ShadowRoot | null) | undefined} */
const askBrowserForRoot = IS_IN_EXTENSION ? chrome.dom.openOrClosedShadowRoot : FIREFOX?.shadowRootOf;

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** Elements that a sweep has covered. @type {WeakSet<Element>} */
let swept = new WeakSet();
/** @type {Element[]} */
let sweeping = [];
let hasLearntRoot = false;

/** @param {HTMLElement} element */
function closedRootOf(element) {
  return askBrowserForRoot ? askBrowserForRoot(element) : (closedRoots.get(element) ?? null);
}

/** @param {Node} root */
function noteClosedRoot(root) {
  if (!(root instanceof ShadowRoot) || closedRoots.has(root.host)) return;
  closedRoots.set(root.host, root);
  hasLearntRoot = true;
}

function forgetSweeps() {
  swept = new WeakSet();
}

function needsSweep() {
  return !askBrowserForRoot && elementsBelow(document).some((element) => !swept.has(element) && mayHost(element));
}

/** @returns {number} How many closed roots are known. */
function beginSweep() {
  const elements = elementsBelow(document);
  // The parser adds an element before it comes to the element's root.
  sweeping = document.readyState === "loading" ? [] : elements;
  hasLearntRoot = false;
  return elements.filter((element) => closedRoots.has(element)).length;
}

function endSweep() {
  for (const element of sweeping) if (element.isConnected) swept.add(element);
  sweeping = [];
  return hasLearntRoot;
}

/** page-world.js names a node of its own before any of the page's scripts run, and later puts it into each new root. */
function meetPageWorld() {
  /** @param {Event} event */
  const meet = (event) => {
    event.stopImmediatePropagation();
    const marker = /** @type {Node} */ (/** @type {FocusEvent} */ (event).relatedTarget);
    marker.addEventListener("aite-root", () => {
      // This frame's function may have been used on another frame's element, whose own agent must then look again.
      const owner = marker.ownerDocument?.defaultView ?? window;
      if (owner === window) noteClosedRoot(marker.getRootNode());
      else owner.dispatchEvent(new Event("aite-foreign-root"));
    });
  };
  if (!askBrowserForRoot) addEventListener("aite-root", meet, { capture: true, once: true });
}
