// The end of a test whose tab is kept for the next.

let isAbandoned = false;

/** Its listeners hear nothing of being left, as in a context that is closed. So they cannot store or send more. */
function abandon() {
  isAbandoned = true;
  // Added any sooner, these would keep the page out of the back-forward cache.
  for (const type of ["beforeunload", "unload"]) addEventListener(type, interceptLeaving, true);
  for (const type of ["move", "out", "leave", "over", "enter"].flatMap((kind) => [`mouse${kind}`, `pointer${kind}`]))
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
  for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
  clearTabStorage();
}

/** Chrome gives the next page a new renderer if this one may go into the back-forward cache. */
function keepRenderer() {
  addEventListener("unload", () => {});
}

function clearTabStorage() {
  window.name = "";
  if (origin === "null") return;
  sessionStorage.clear();
  localStorage.clear();
}

/** @param {Event} event */
function interceptLeaving(event) {
  if (!isAbandoned) return;
  event.stopImmediatePropagation();
  clearTabStorage();
}

/** @param {Event} event */
function noteLastingCall(event) {
  event.stopImmediatePropagation();
  reportLasting(String(/** @type {CustomEvent} */ (event).detail));
}

/** @param {string} call */
function reportLasting(call) {
  // The page may be left before this agent has been given its name.
  /** @type {any} */ (globalThis).tellRunner?.(
    JSON.stringify({ agent: "", type: "event", name: "lasting", data: { call } }),
  );
}

function listenForLeaving() {
  for (const type of ["pagehide", "visibilitychange", "freeze"]) addEventListener(type, interceptLeaving, true);
  addEventListener("aite-lasting-call", noteLastingCall, true);
}
