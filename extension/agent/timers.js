// Tells whether the page has ever asked to be called later. All worlds of a document draw their ids from one counter
// for each kind of callback, so any id beyond the agent's own is the page's.

const ownCallbacks = { timer: 0, frame: 0, idle: 0 };
let hasPageScheduled = false;

for (const [name, kind] of /** @type {const} */ ([
  ["setTimeout", "timer"],
  ["setInterval", "timer"],
  ["requestAnimationFrame", "frame"],
  ["requestIdleCallback", "idle"],
])) {
  const schedule = /** @type {(...values: any[]) => number} */ (globalThis[name]).bind(globalThis);
  /** @type {any} */ (globalThis)[name] = (/** @type {any[]} */ ...values) => {
    const id = schedule(...values);
    ownCallbacks[kind]++;
    hasPageScheduled ||= id !== ownCallbacks[kind];
    return id;
  };
}

function pageUsesTimers() {
  if (!hasPageScheduled) clearTimeout(setTimeout(() => {}));
  return hasPageScheduled;
}

/** How many timers the page has set so far. */
function pageTimerCount() {
  const id = setTimeout(() => {});
  clearTimeout(id);
  return id - ownCallbacks.timer;
}

function pageUsesCallbacks() {
  if (pageUsesTimers()) return true;
  cancelAnimationFrame(requestAnimationFrame(() => {}));
  cancelIdleCallback(requestIdleCallback(() => {}));
  return hasPageScheduled;
}
