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
  if (textToCopy === null) {
    if (event.type !== "beforecopy") reportLasting(event.type);
    return;
  }
  refuse(event);
  /** @type {ClipboardEvent} */ (event).clipboardData?.setData("text/plain", textToCopy);
}

/** @type {{text: string | null} | null} */
let awaitedPaste = null;

/** The next paste is read, and the page hears nothing of it. This needs no permission and no secure origin. */
function awaitPaste() {
  awaitedPaste = { text: null };
}

/** @param {Event} event */
function interceptPaste(event) {
  if (!awaitedPaste || !event.isTrusted) return;
  event.stopImmediatePropagation();
  if (!(event instanceof ClipboardEvent)) return;
  event.preventDefault();
  awaitedPaste.text = event.clipboardData?.getData("text/plain") ?? "";
}

function readPaste() {
  const text = awaitedPaste?.text ?? null;
  awaitedPaste = null;
  return text;
}

/** @type {{event: Event | null, isAnswered: boolean, changes: MutationObserver} | null} */
let watchedPaste = null;

function watchPaste() {
  watchedPaste?.changes.disconnect();
  watchedPaste = { event: null, isAnswered: false, changes: new MutationObserver(notePasteAnswered) };
}

/** @param {Event} event */
function notePaste(event) {
  if (!watchedPaste || !event.isTrusted) return;
  watchedPaste.event = event;
  const focused = focusedElement();
  if (focused && afresh(() => takesText(focused))) notePasteAnswered();
  else for (const root of afresh(allRoots)) watchedPaste.changes.observe(root, MUTATIONS);
}

function notePasteAnswered() {
  if (watchedPaste) watchedPaste.isAnswered = true;
}

/** @param {Element} element */
function takesText(element) {
  return isPageRoot(element) ? isEditable(element) : /^(text|editor|custom|picked)$/.test(fieldKind(element));
}

/** Whether the paste came to no field, and the page neither read it, cancelled it nor changed. */
async function wasPasteIgnored() {
  const isIgnored = () =>
    Boolean(watchedPaste?.event && !watchedPaste.event.defaultPrevented && !watchedPaste.isAnswered);
  if (isIgnored()) await nextTurn();
  // A page may move the focus to a hidden field, so that the text lands there.
  const focused = focusedElement();
  const answer = isIgnored() && !(focused && afresh(() => takesText(focused)));
  watchedPaste?.changes.disconnect();
  watchedPaste = null;
  return answer;
}

/** @type {{event: DragEvent, effect: string} | null} */
let lastDragOver = null;
let wereFilesRead = false;

/** @param {Event} event */
function noteDragOver(event) {
  if (!event.isTrusted || !(event instanceof DragEvent)) return;
  const seen = { event, effect: "" };
  lastDragOver = seen;
  // The effect can be read only while the event is under way.
  const once = { once: true, signal: AbortSignal.timeout(0) };
  for (const target of event.composedPath())
    target.addEventListener("dragover", () => (seen.effect = event.dataTransfer?.dropEffect ?? ""), once);
}

function noteFilesRead() {
  wereFilesRead = true;
}

/** What has happened since it was last asked. */
function readDrop() {
  const is_accepted = Boolean(lastDragOver?.event.defaultPrevented && lastDragOver.effect !== "none");
  const state = { is_accepted, were_files_read: wereFilesRead };
  [lastDragOver, wereFilesRead] = [null, false];
  return state;
}
