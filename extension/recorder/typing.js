// Keys, and the changes that a person makes to fields.

const STEERING_KEYS = wordSet("ArrowUp ArrowDown ArrowLeft ArrowRight Home End PageUp PageDown");

/** The field that was last typed into, what it then held, and the key that followed. */
let typing = /** @type {{field: Element, text: string, key: string} | null} */ (null);

/** @param {Element} field */
function typedIn(field) {
  return isEditable(field)
    ? /** @type {HTMLElement} */ (field).innerText.replace(/\n+$/, "")
    : (fieldValue(field) ?? "");
}

/** A tag field or a chat empties itself at some key, and a field may complete itself at Tab. */
function noteWhatKeyDid() {
  if (!typing?.key) return;
  const { field, text, key } = typing;
  const now = typedIn(field);
  if (key === "Tab" && now !== text) record({ verb: "keep", element: idOf(field) });
  else if (text && !now.trim() && /^(.|Enter|Space)$/u.test(key))
    record({ verb: "commit", key, ...subjectOfField(field) });
  typing.text = now;
}

/** @param {Element} field */
function subjectOfField(field) {
  if (isSecretField(field)) secretFields.add(field);
  const subject = subjects.get(field) ?? subjectOf(field, { avoidsText: true });
  subjects.set(field, subject);
  return subject;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const focused = focusedElement() ?? document.documentElement;
  const [kind, key] = [fieldKind(focused), event.key === " " ? "Space" : event.key];
  const held = heldDuring(event).filter((name) => name !== "Shift" || event.key.length > 1);
  toggled = null;
  noteWhatKeyDid();
  if (MODIFIER_KEYS.has(key) || event.isComposing || /^(Dead|Process|Unidentified|F5|F12)$/.test(key)) return;
  noteWidgetUse(focused, key);
  if (isRichText(focused)) return onRichKey(focused, event, key, held);
  const isAfterTyping = typing?.field === focused;
  if (typing && isAfterTyping) typing.key = held.length ? "" : key;
  if (key === "Tab")
    return isAfterTyping ? record({ verb: "press", key, held, ...subjectOfField(focused) }) : undefined;
  const activates =
    (key === "Enter" && is(focused, "a[href], button, summary, input:is([type=submit], [type=button])")) ||
    (key === "Space" &&
      (isCheckable(focused) || is(focused, "button, summary, input:is([type=submit], [type=button])")));
  if (activates && !held.length) return recordActivation(focused);
  const isField = FIELD_KINDS.has(kind) || is(focused, "input[type=radio i]");
  const steersList = STEERING_KEYS.has(key) && /Up|Down/.test(key) && roleOf(focused) === "combobox" && kind === "text";
  const isCommand = /^(Enter|Escape)$/.test(key) && kind !== "select" && kind !== "file";
  // What edits a field is recorded as the change that it makes. The browser's own shortcuts are not the page's.
  const isBrowsers =
    (held.includes("Control") || held.includes("Meta")) &&
    /^([acdhjvxzyrltwnfp+=0-]|Arrow.*|Backspace|Delete|Home|End)$/i.test(key);
  const isShortcut =
    held.some((name) => name !== "Shift") && !event.getModifierState("AltGraph") && !(isField && held.includes("Alt"));
  if (
    isBrowsers ||
    (held.includes("Alt") && key.startsWith("Arrow")) ||
    (isField && !isCommand && !steersList && !isShortcut)
  )
    return;
  if (isPageRoot(focused) && (STEERING_KEYS.has(key) || key === "Space")) return;
  const subject = isPageRoot(focused)
    ? { place: placeName(focused), shown: shownTexts() }
    : isField
      ? subjectOfField(focused)
      : subjectOf(focused);
  clickedField = null;
  record({ verb: "press", key, held, ...subject });
}

/** The field whose paste has been recorded as one. @type {Element | null} */
let pastedInto = null;

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const [focused, text] = [focusedElement() ?? document.body, event.clipboardData?.getData("text/plain") ?? ""];
  pastedInto = null;
  if (!text) return record({ verb: "#", values: ["A paste that holds no text is not recorded."] });
  const values = [text.replace(/\r\n?/g, "\n")];
  if (isRichText(focused)) return recordInRichText(focused, { verb: "paste", values });
  const isField = FIELD_KINDS.has(fieldKind(focused));
  // Where the caret was is not recorded, so a paste among other text is recorded as the text that results.
  if (isField && (typedIn(focused) !== "" || isSecretField(focused))) return;
  [pastedInto, clickedField, typing] = [focused, null, null];
  const onPage = { place: placeName(focused), shown: shownTexts() };
  record({
    verb: "paste",
    values,
    ...(isField ? subjectOfField(focused) : isPageRoot(focused) ? onPage : subjectOf(focused)),
  });
}

/**
 * An event from a closed root names only the host.
 * @param {Event} event
 */
function editedBy(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  const focused = shadowOf(target) && focusedElement();
  return focused && isWithin(focused, target) ? focused : target;
}

/**
 * @param {Element} field
 * @param {string} [inputType]
 */
function recordChange(field, inputType = "") {
  const kind = fieldKind(field);
  if (isCheckable(field)) {
    if (!toggled) record({ verb: checkedState(field) ? "check" : "uncheck", ...subjectOf(field) });
    return;
  }
  if (kind === "file" && field !== chooserInput) return recordFiles(field);
  if (!FIELD_KINDS.has(kind) || kind === "file" || isRichText(field)) return;
  if (inputType === "insertFromPaste" && pastedInto === field) return;
  const subject = subjectOfField(field);
  clickedField = null;
  if (field instanceof HTMLSelectElement) {
    const [values, offered] = [field.selectedOptions, field.options].map((options) => [...options].map(optionLabel));
    const isShared = values.some((label) => offered.indexOf(label) !== offered.lastIndexOf(label));
    return record({ verb: "select", values, doubt: isShared ? "Several options have this label." : "", ...subject });
  }
  const text = typedIn(field);
  typing = { field, text, key: typing?.field === field ? typing.key : "" };
  const secret = secretFields.has(field) ? tidy(nameOf(field)) || "password" : null;
  record({
    verb: "type",
    values: [text],
    secret,
    is_line_break: /LineBreak|Paragraph/.test(inputType),
    ...subject,
  });
}
