// Makes a field ready for keys, and sets those that take no keys.

const PICKED_INPUTS = wordSet("date datetime-local month week time color range");
const CONSTRAINED = "[maxlength], [pattern], [inputmode], [type=tel i], [type=number i], :not(input, textarea)";

/** Fields that were given a secret. @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/**
 * The field that typing into an element edits.
 * @param {Element} element
 */
function fieldOf(element) {
  const control = controlOf(element);
  if (is(control, "input, textarea, select") || isEditable(control)) return control;
  const inner = elementsBelow(control).filter(
    (other) => (is(other, "input, textarea") || isEditingHost(other)) && (isVisible(other) || editorOfKeyField(other)),
  );
  // A code editor's box is its field to a person, though it has no role.
  const keyFields = inner.filter(editorOfKeyField);
  const [only, another] = keyFields.length ? keyFields : inner;
  const editor = only && !another ? (editorOfKeyField(only) ?? (isEditingHost(only) ? only : null)) : null;
  const sizeOf = (/** @type {Element} */ box) => rectOf(box).width * rectOf(box).height;
  if (editor && sizeOf(editor) * 2 >= sizeOf(control)) return only;
  return inner.length === 1 && /^(combobox|textbox|searchbox|spinbutton)$/.test(roleOf(control)) ? inner[0] : control;
}

/** @param {Element} element */
function isEditable(element) {
  return element instanceof HTMLElement && (element.isContentEditable || isEditingHost(element));
}

/**
 * @param {Element} element
 * @returns {"text" | "picked" | "editor" | "custom" | "select" | "file" | "combobox" | "listbox" | "slider" | "other"}
 */
function fieldKind(element) {
  const field = fieldOf(element);
  if (field instanceof HTMLSelectElement) return "select";
  if (field instanceof HTMLInputElement && field.type === "file") return "file";
  if (field instanceof HTMLInputElement && PICKED_INPUTS.has(field.type)) return "picked";
  if (editorOfKeyField(field)) return "editor";
  if (isTextField(field)) return "text";
  if (isEditable(field)) return isEditingHost(field) ? "editor" : "text";
  const role = roleOf(field);
  if (role === "combobox" || role === "listbox" || role === "slider") return role;
  return /^(textbox|searchbox|spinbutton)$/.test(role) ? "custom" : "other";
}

/** @param {Element} field */
function isReadOnly(field) {
  return is(field, "input[readonly], textarea[readonly]") || ariaOf(field, "aria-readonly")?.toLowerCase() === "true";
}

/** @param {Element} field */
function selectContent(field) {
  if (editorOfKeyField(field) || editContextOf(field)) return;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  // An editor that draws only part of its text keeps the selection that its own select-all made.
  else if (!isEditingHost(field) || getSelection()?.isCollapsed) getSelection()?.selectAllChildren(field);
}

/** @param {Element} field */
function moveCaretToEnd(field) {
  if (editorOfKeyField(field) || editContextOf(field)) return;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  } else if (field.selectionStart === null) {
    // Number and email fields have no selection API.
    getSelection()?.modify("move", "forward", "documentboundary");
  } else {
    field.setSelectionRange(field.value.length, field.value.length);
  }
}

/** @param {Element} element */
function takeFocus(element) {
  const focusable = closest(element, (above) => is(above, FOCUSABLE) || isEditingHost(above)) ?? element;
  const receiver = isEditable(element) || !isControl(element) ? focusable : element;
  const wasAway = !afresh(() => holdsFocus(receiver)) || !document.hasFocus();
  if (wasAway) /** @type {HTMLElement} */ (receiver).focus?.({ preventScroll: true });
  // The keys of a page that has no focused element go to its body.
  if (receiver === document.body && !receiver.hasAttribute("tabindex") && !isEditable(receiver)) {
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  }
  return afresh(() => holdsFocus(receiver)) ? { receiver, wasAway } : null;
}

/**
 * Gives an element the focus, and arms the interceptor for its keys.
 * @param {{choice: Choice, token: number, count: number, purpose: "press" | "replace" | "resume", isSecret: boolean}} params
 * @returns {Promise<{state: string, value?: string | null, is_free_text?: boolean, has_no_timers?: boolean}>}
 */
async function focusForKeys({ choice, token, count, purpose, isSecret }) {
  if (purpose === "resume") await nextTurn();
  return afresh(() => {
    const element =
      (purpose === "resume" && elementOf(choice.id)) || stillChosen(choice) || successorOf(choice, purpose);
    if (!element) return { state: "replaced" };
    if (purpose !== "resume") forgetTypedFields();
    const box = purpose === "resume" ? (nextBox() ?? (typedFields.length > 1 ? typedFields.at(-1) : null)) : null;
    const field =
      box ?? (purpose === "press" && fieldKind(element) !== "editor" ? controlOf(element) : fieldOf(element));
    const focus = takeFocus(field);
    if (!focus) return { state: field.isConnected ? "unfocusable" : "replaced" };
    // Some fields are read-only until they get the focus, to keep autofill away.
    if (purpose !== "press" && isReadOnly(field)) return { state: "read-only" };
    // Some fields become date fields only when they get the focus.
    if (purpose === "replace" && fieldKind(field) === "picked") return { state: "picked" };
    if (purpose !== "replace" && focus.wasAway && /^(text|editor)$/.test(fieldKind(field))) moveCaretToEnd(field);
    // A page may move the caret some time after the focus, so the selection is made again at the first key.
    const select = purpose === "replace" ? () => selectContent(field) : null;
    select?.();
    const keysGoTo = isEditable(field) ? field : focus.receiver;
    const isFreeText = fieldKind(field) === "text" && !is(field, CONSTRAINED);
    const [isText, hasNoTimers] = [purpose !== "press", purpose === "replace" && isFreeText && !pageUsesTimers()];
    awaitKeys({ token, element: keysGoTo, left: count, beforeFirst: select, isText, isSecret, hasNoTimers });
    return { state: "ready", value: shownValue(field), is_free_text: isFreeText, has_no_timers: hasNoTimers };
  });
}

/**
 * Typing goes on in the field that took the place of one that was rebuilt.
 * @param {Choice} choice
 * @param {string} purpose
 */
function successorOf({ search }, purpose) {
  const matches = purpose === "resume" && search ? (runSearch(search).at(-1)?.chosen ?? []) : [];
  return matches.length === 1 ? matches[0] : null;
}

/**
 * Also one whose "show password" is on, and a text field that is drawn as dots.
 * @param {Element} field
 */
function isPasswordField(field) {
  const named = "input[type=password], [autocomplete~=current-password], [autocomplete~=new-password]";
  return is(field, named) || !/^(none)?$/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
}

function readFocus() {
  const focused = focusedElement() ?? document.documentElement;
  return {
    id: idOf(focused),
    is_frame: isFrame(focused),
    is_body: isPageRoot(focused),
    is_read_only: isReadOnly(focused),
    kind: fieldKind(focused),
    is_password: isPasswordField(focused),
    is_pressed: /^(button|link|checkbox|radio|switch|tab)$/.test(roleOf(focused)),
    value: shownValue(focused),
  };
}

/** @param {{token: number, count: number, isText: boolean, isSecret: boolean, hasBegun: boolean}} params */
function awaitKeysAtFocus({ token, count, isText, isSecret, hasBegun }) {
  if (!hasBegun) forgetTypedFields();
  awaitKeys({ token, element: null, left: count, beforeFirst: null, isText, isSecret });
}

/** @param {Element} field */
function shownValue(field) {
  if (fieldKind(field) === "editor") return editorTexts(field)[0];
  return fieldValue(field) ?? (fieldKind(field) === "custom" ? textOf(field) : null);
}

/**
 * What the text that was last typed has become. Null if its field has gone.
 * @param {Choice} choice
 */
async function readField(choice) {
  await dueTimers();
  return afresh(() => {
    const element = elementOf(choice.id) ?? successorOf(choice, "resume");
    if (!element) return null;
    const field = fieldOf(element);
    const boxes = typedFields.filter((box) => box.isConnected);
    const isCode = boxes.length > 1 && boxes.includes(field);
    const input = field instanceof HTMLInputElement ? field : null;
    // What an autocomplete suggests stands selected after the typed text.
    const { selectionStart, selectionEnd, value = "" } = input ?? {};
    const suggests = selectionStart && selectionStart < value.length && selectionEnd === value.length;
    const own = suggests ? value.slice(0, selectionStart) : shownValue(field);
    return {
      values: isCode ? [boxes.map(shownValue).join("")] : fieldKind(field) === "editor" ? editorTexts(field) : [own],
      is_code: isCode || input?.getAttribute("autocomplete") === "one-time-code",
      is_typed_last: boxes.includes(field),
      is_shown: isUsable(field),
      max_length: isCode ? -1 : (/** @type {HTMLInputElement} */ (field).maxLength ?? -1),
      decimal: input?.type === "number" ? "." : numberSeparators(field).decimal,
    };
  });
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Sets a date, time, colour or range, whose keys differ from one locale to the next.
 * @param {{choice: Choice, text: string, isSecret: boolean, token: number}} params
 */
function setPicked({ choice, text, isSecret, token }) {
  const element = stillChosen(choice);
  if (!element) return { state: "replaced" };
  const input = /** @type {HTMLInputElement} */ (fieldOf(element));
  if (isReadOnly(input)) return { state: "read-only" };
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = text;
  const isTaken = /^(color|range)$/.test(input.type) ? trial.value === text.toLowerCase() : trial.value !== "" || !text;
  if (!isTaken) return { state: "refused", type: input.type };
  if (isSecret) secretFields.add(input);
  noteLanding(token);
  input.focus();
  input.value = text;
  announceChange(input);
  return { state: "ready" };
}
