// The agent's line to the runner: a port to the service worker. Nothing that a page posts is listened to.

const RELINK_MS = 100;

/** @type {chrome.runtime.Port | null} */
let port = null;
/** @type {(method: string, params: any) => unknown} */
let serve = () => null;

/**
 * The runner calls this through the debugging protocol, and so knows which frame the name belongs to.
 * @param {string} name
 */
function link(name) {
  port?.disconnect();
  const opened = chrome.runtime.connect({ name });
  port = opened;
  opened.onMessage.addListener(async ({ id, method, params }) => {
    try {
      post({ type: "answer", id, result: (await serve(method, params)) ?? null }, opened);
    } catch (error) {
      const isBadSelector = error instanceof BadSelector;
      const detail = isBadSelector ? error.message : String(/** @type {Error} */ (error).stack);
      post({ type: "answer", id, error: isBadSelector ? "bad-selector" : "failed", detail }, opened);
    }
  });
  opened.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    // The worker was stopped, and a new port starts it again.
    setTimeout(() => port === opened && link(name), RELINK_MS);
  });
}

/**
 * @param {object} message
 * @param {chrome.runtime.Port | null} to
 */
function post(message, to) {
  try {
    to?.postMessage(message);
  } catch {
    // The port has closed, which the runner hears from the worker.
  }
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} data
 */
function report(name, data = {}) {
  post({ type: "event", name, data }, port);
}
