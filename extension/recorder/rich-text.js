// Rich-text editors. Their text does not tell its formatting, so what a person does in one is recorded key by key.

const SHORTCUT_MODIFIER = navigator.platform.startsWith("Mac") ? "Meta" : "Control";

/** The editor whose focus and caret the lines so far have set. @type {Element | null} */
let placedEditor = null;
/** The characters typed since any other input. The first in an empty editor name it. */
let textRun = /** @type {{editor: Element, text: string, subject: Partial<Subject>} | null} */ (null);

/** @param {Element} element */
function isRichText(element) {
  return isEditingHost(element) && !editContextOf(element) && !isSecretField(element) && roleOf(element) !== "combobox";
}

/**
 * @param {Element} editor
 * @returns {boolean} Whether the press puts the caret somewhere in a text, and so is to be recorded.
 */
function pressInRichText(editor) {
  const hasText = typedIn(editor).trim() !== "";
  [placedEditor, textRun] = [hasText ? editor : null, null];
  return hasText;
}

/**
 * @param {Element} editor
 * @param {Record<string, unknown>} action
 */
function recordInRichText(editor, action) {
  const { targets, ...subject } = subjectOf(editor, { avoidsText: true });
  record({ ...action, ...subject, targets: placedEditor === editor ? [] : targets });
  [placedEditor, textRun, clickedField] = [editor, null, null];
}

/**
 * @param {Element} editor
 * @param {string} text
 */
function addRichText(editor, text) {
  if (!text) return;
  // The focus came by Tab or from the page, which put the caret at the start.
  if (placedEditor !== editor && typedIn(editor).trim())
    recordInRichText(editor, { verb: "press", key: "Home", held: ["ControlOrMeta"] });
  if (textRun?.editor !== editor) {
    const subject = subjectOf(editor, { avoidsText: true });
    textRun = { editor, text: "", subject: { ...subject, targets: placedEditor === editor ? [] : subject.targets } };
  }
  [placedEditor, clickedField] = [editor, null];
  recordTextRun(textRun.text + text);
}

/** @param {string} text */
function recordTextRun(text) {
  const run = textRun;
  if (!run) return;
  run.text = text;
  record({ verb: "type", values: [text], ...run.subject });
  // An editor may turn "* " into a list, and a chat may send its text.
  const isKept = () => plainName(typedIn(run.editor)) === plainName(text);
  const isLatest = () => textRun === run && run.text === text && run.subject.targets?.length;
  setTimeout(
    () =>
      afresh(
        () => isLatest() && !isKept() && record({ verb: "type", values: [text], is_unverified: true, ...run.subject }),
      ),
    REACTION_MS,
  );
}

/**
 * @param {Element} editor
 * @param {InputEvent} event
 */
function beforeRichInput(editor, { inputType, data }) {
  if (inputType === "insertText") addRichText(editor, data ?? "");
}

/** @type {(editor: Element, event: KeyboardEvent, key: string, held: string[]) => void} */
function onRichKey(editor, event, key, held) {
  const isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (!isCommand && [...event.key].length === 1) return;
  if (isCommand && /^[vrtwnp+=0-]$/i.test(key)) return;
  if (key === "Backspace" && !held.length && textRun?.editor === editor && textRun.text)
    return recordTextRun([...textRun.text].slice(0, -1).join(""));
  const modifiers = heldDuring(event).map((name) => (name === SHORTCUT_MODIFIER ? "ControlOrMeta" : name));
  recordInRichText(editor, { verb: "press", key, held: modifiers, is_needed: true });
}
