// The clipboard, and files that are dropped on the page.

/**
 * Needs user activation. The page hears nothing of it.
 * @param {string} text
 */
function writeClipboard(text) {
  textToCopy = text;
  try {
    return document.execCommand("copy");
  } finally {
    textToCopy = null;
  }
}

/** @type {string | null} */
let textToCopy = null;

/** @param {Event} event */
function interceptCopy(event) {
  if (textToCopy === null) return;
  refuse(event);
  /** @type {ClipboardEvent} */ (event).clipboardData?.setData("text/plain", textToCopy);
}

/** @type {{event: DragEvent, wasOpenAtRoot: boolean, effect: string} | null} */
let lastDragOver = null;

/** @param {Event} event */
function noteDragOver(event) {
  if (!event.isTrusted || !(event instanceof DragEvent)) return;
  const seen = { event, wasOpenAtRoot: false, effect: "" };
  lastDragOver = seen;
  const once = { once: true, signal: AbortSignal.timeout(0) };
  document.documentElement.addEventListener("dragover", () => (seen.wasOpenAtRoot = !event.defaultPrevented), once);
  // The effect can be read only while the event is under way.
  for (const target of event.composedPath())
    target.addEventListener("dragover", () => (seen.effect = event.dataTransfer?.dropEffect ?? ""), once);
}

function beginDrop() {
  lastDragOver = null;
  restartTouches();
}

function readDrop() {
  return {
    is_accepted: Boolean(lastDragOver?.event.defaultPrevented && lastDragOver.effect !== "none"),
    is_own: Boolean(lastDragOver && !lastDragOver.wasOpenAtRoot),
    has_page_changed: touchedNodes.size + restyledNodes.size > 0,
  };
}
