// Editors that keep a text of their own: they take keys through a field that nobody sees, or draw only some lines.

const MAX_KEY_FIELD_HEIGHT = 40;
const MIN_WIDGET_SIZE = 10;

/** @param {Element} element */
function editContextOf(element) {
  return /** @type {{editContext?: {text: string}}} */ (element).editContext ?? null;
}

/**
 * The editor that is drawn for a key field. Null for any other element.
 * @type {(field: Element) => Element | null}
 */
const editorOfKeyField = memo((field) => {
  const isTextarea = field instanceof HTMLTextAreaElement;
  if (!isTextarea && !(editContextOf(field) && !field.hasChildNodes() && !is(field, "canvas"))) return null;
  const { width, height } = rectOf(field);
  const isUnseen = !isTextarea || !isVisible(field) || width < MIN_WIDGET_SIZE;
  if (!isUnseen || height > MAX_KEY_FIELD_HEIGHT || (isTextarea && field.readOnly && saysAriaHidden(field)))
    return null;
  const floats = [field, parentOf(field)].some((box) => box && /^(absolute|fixed)$/.test(styleOf(box).position));
  return floats && styleOf(field).visibility === "visible" ? widgetRound(field) : null;
});

/**
 * The drawn box of which a hidden control is a part.
 * @param {Element} control
 */
function widgetRound(control) {
  const isRoomy = (/** @type {Element} */ box) => Math.min(rectOf(box).width, rectOf(box).height) >= MIN_WIDGET_SIZE;
  // A wrapper that holds more than the control is a panel, which is shut.
  const widget = closest(parentOf(control), (above) => isRoomy(above) || elementsBelow(above).length > 2);
  const isDrawn = widget && isRendered(control) && isRoomy(widget) && isVisible(widget);
  return isDrawn && !isPageRoot(widget) && !is(widget, "form, main") ? widget : null;
}

/**
 * What an editor shows, line by line as it is drawn. A number at the start of a line may be the gutter's.
 * @param {Element} editor
 * @returns {string[]} Its text without those numbers, and with them.
 */
function drawnTextsOf(editor) {
  const pieces = [editor, ...elementsBelow(editor)].flatMap((holder) => {
    const isShown = isRendered(holder) && styleOf(holder).visibility === "visible" && !isTransparent(holder);
    if (!isShown || replacedText(holder) !== null || isSliver(clipOf(holder))) return [];
    const texts = childrenOf(holder).filter((child) => child instanceof Text);
    return texts.flatMap((text) =>
      rectsOfText(text)
        .slice(0, 1)
        .map((rect) => ({ rect, text: text.data })),
    );
  });
  const view = rectOf(editor);
  /** @type {(typeof pieces)[]} */
  const lines = [];
  for (const piece of pieces.sort((one, other) => one.rect.top - other.rect.top)) {
    // Editors measure their font on text that is put far away.
    if (piece.rect.bottom < view.top - 1000 || piece.rect.right < view.left - 5000) continue;
    const line = lines.at(-1);
    if (line && piece.rect.top < line[0].rect.top + line[0].rect.height / 2) line.push(piece);
    else lines.push([piece]);
  }
  const texts = lines.map((line) => line.sort((one, other) => one.rect.left - other.rect.left).map(({ text }) => text));
  const isNumbered = texts.length > 0 && /^\s*\d+\s*$/.test(texts[0][0]);
  const withoutNumbers = texts.map((line) => (isNumbered && /^\s*\d+\s*$/.test(line[0]) ? line.slice(1) : line));
  return [withoutNumbers, texts].map((some) => some.map((line) => line.join("")).join("\n"));
}

/**
 * The readings of an editor's text, the likeliest first.
 * @param {Element} field
 */
function editorTexts(field) {
  const editor = editorOfKeyField(field);
  if (editor) return drawnTextsOf(editor);
  const context = editContextOf(field);
  return [context ? context.text : /** @type {HTMLElement} */ (field).innerText];
}

/**
 * @param {string} type
 * @returns {[ClipboardEvent, DataTransfer]}
 */
function clipboardEvent(type) {
  const options = { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true };
  const event = new ClipboardEvent(type, options);
  // Firefox makes one of its own, in place of the one that it is given.
  return [event, /** @type {DataTransfer} */ (event.clipboardData)];
}

/**
 * Pastes several lines, which an editor would indent if they came as typed text.
 * @param {{choice: Choice, text: string, isSecret: boolean, token: number}} params
 */
function pasteLines({ choice, text, isSecret, token }) {
  const element = elementOf(choice.id);
  const field = element && fieldOf(element);
  if (!field || !holdsFocus(field)) return { state: "ignored" };
  const [paste, clipboardData] = clipboardEvent("paste");
  clipboardData.setData("text/plain", text);
  if (isSecret) secretFields.add(field);
  if (field.dispatchEvent(paste)) return { state: "ignored" };
  noteLanding(token);
  return { state: "ready" };
}

/**
 * What an editor would put on the clipboard, which is left alone. Null if it leaves copying to the browser.
 * @param {number} id
 */
function copiedFrom(id) {
  const element = elementOf(id);
  const field = element && fieldOf(element);
  if (!field) return null;
  const [copy, clipboardData] = clipboardEvent("copy");
  field.dispatchEvent(copy);
  if (clipboardData.types.includes("text/plain")) return clipboardData.getData("text/plain");
  const isSelected = field instanceof HTMLTextAreaElement && field.selectionEnd > field.selectionStart;
  return isSelected ? field.value.slice(field.selectionStart, field.selectionEnd) : null;
}

// Rich-text editors copy their text to their form a moment after the last change, and no person clicks sooner.
const EDITOR_SYNC_MS = 300;
/** @type {{editor: Element, at: number} | null} */
let lastEditorChange = null;

/** @param {Node} node */
function noteEditorChange(node) {
  const holder = node instanceof Element ? node : node.parentElement;
  const editor = holder && Element.prototype.closest.call(holder, "[contenteditable=true], [contenteditable='']");
  if (editor) lastEditorChange = { editor, at: performance.now() };
}

/**
 * Before a click outside an editor that has just changed.
 * @param {number} id
 */
async function awaitEditorSync(id) {
  const left = lastEditorChange ? lastEditorChange.at + EDITOR_SYNC_MS - performance.now() : 0;
  if (left <= 0 || !lastEditorChange || isWithin(elementOf(id), lastEditorChange.editor)) return;
  await new Promise((resolve) => setTimeout(resolve, left));
  // One that changes all the time holds up one click only.
  lastEditorChange = null;
}
