// What the runner may ask of this frame.

/** @type {Record<string, (params: any) => unknown>} */
const METHODS = {
  look: lookAndWatch,
  standDown() {
    endWatch();
    disarm();
  },
  outline,
  lastChecked: (/** @type {number} */ id) => checkedState(elementsById.get(id)?.deref() ?? document.documentElement),
  isDragging,
  aim,
  aimThroughFrame,
  scroll: scrollToElement,
  nextFrame,
  nextTurn,
  settle,
  disarm,
  setOpen: (/** @type {boolean} */ open) => void (isOpen = open),
  focusForKeys,
  readFocus,
  awaitKeysAtFocus,
  readField,
  setPicked,
  selectNative,
  readChoices,
  scrollList,
  mask,
  unmask,
};

/** @param {Event} event */
function noteFailedLink({ target }) {
  if (target instanceof HTMLLinkElement) failedLinks.add(target);
}

function listen() {
  standGuard();
  addEventListener("error", noteFailedLink, { capture: true });
}

serve = (method, params) => {
  if (!Object.hasOwn(METHODS, method)) throw new Error(`the agent has no method ${method}`);
  return afresh(() => METHODS[method](params));
};
listen();
// `document.open()` removes the root element and all listeners, but leaves observers.
new MutationObserver(listen).observe(document, { childList: true });

// The runner reaches these through the debugging protocol, which has handles on nodes where the bridge has none.
Object.defineProperty(globalThis, "aite", {
  value: {
    attach(/** @type {string} */ name, /** @type {boolean} */ isGuarded) {
      isOpen = !isGuarded;
      link(name);
    },
    listen,
    element: elementOf,
    field: (/** @type {number} */ id) => afresh(() => fieldOf(/** @type {Element} */ (elementOf(id)))),
    roleAndName: (/** @type {Element} */ element) => afresh(() => [roleOf(element), nameOf(element)]),
  },
});
