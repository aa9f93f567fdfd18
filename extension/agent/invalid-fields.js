// Finds the fields that a form has refused, with what it says of each.

const ANY_FIELD = `input:not([type=hidden], [type=submit], [type=button], [aria-hidden=true]), select, textarea,
  [role=combobox], [role=textbox], [contenteditable=true]`;
const MAX_LEVELS_TO_FIELD = 4;
const MAX_PIXELS_TO_FIELD = 80;

/**
 * @param {Element} field
 * @param {string} message
 */
function fieldWith(field, message) {
  const caption = quickName(field) || tidy(nameOf(field)) || field.getAttribute("name") || openingTag(field);
  const is_empty = checkedState(field) === false || /^[-–—\s]*$/.test(fieldValue(field) ?? "");
  return { field: clipped(caption), text: clipped(message), is_empty, is_hidden: !isUsable(field) };
}

/** Those of the form that the last input went to, or of all forms if the page is new. */
function readInvalidFields() {
  const form = lastInput && closest(lastInput.element, (above) => is(above, "form, dialog, [role=dialog]"));
  const elements = elementsBelow(form?.isConnected ? form : document);
  const fields = elements.filter((element) => is(element, ANY_FIELD) && isUsable(element) && !isJustOpened(element));
  const isMessage = (/** @type {Element} */ element) => {
    const isMarked = is(element, ERROR_CLASSES) || ownTextOf(element);
    return isMarked && !closest(element, (above) => is(above, "label")) && noticeText(element) && isErrorText(element);
  };
  const messages = fields.length ? innermost(elements, (element) => isMessage(element) && isVisible(element)) : [];
  /** @type {Map<Element, string>} */
  const invalid = new Map();
  for (const message of messages) {
    const field = fieldOfMessage(message, fields);
    if (field && !invalid.has(field)) invalid.set(field, noticeText(message));
  }
  for (const field of fields.filter((one) => ariaOf(one, "aria-invalid") === "true" && !invalid.has(one))) {
    const told = [...referredBy(field, "aria-errormessage"), ...referredBy(field, "aria-describedby")];
    invalid.set(field, told.map(noticeText).find(Boolean) ?? "");
  }
  const unfit = /** @type {HTMLInputElement[]} */ (fields).filter((field) => field.validationMessage);
  return {
    marked: [...invalid].map(([field, message]) => fieldWith(field, message)),
    unmarked: unfit.filter((field) => !invalid.has(field)).map((field) => fieldWith(field, field.validationMessage)),
  };
}

/**
 * A form that the last click has only opened has refused nothing, whatever hints it shows in red.
 * @param {Element} field
 */
function isJustOpened(field) {
  if (!lastInput?.state || !lastInput.element.isConnected || !is(field, NAMED_ELEMENTS)) return false;
  const { form, type } = /** @type {HTMLButtonElement} */ (lastInput.element);
  return !lastInput.shown.has(field) && !(type === "submit" && form?.contains(field));
}

/**
 * @param {Element} message
 * @param {Element[]} fields
 */
function fieldOfMessage(message, fields) {
  const isTied = (/** @type {Element} */ field) =>
    ["aria-errormessage", "aria-describedby"].some((name) =>
      referredBy(field, name).some((told) => isWithin(message, told)),
    );
  const tied = fields.find(isTied);
  if (tied) return tied;
  const own = rectOf(message);
  const gapTo = (/** @type {Element} */ field) => {
    const { top, bottom } = rectOf(field);
    // Between two fields, a message is more often under its own.
    return Math.max(own.top - bottom, (top - own.bottom) * 2, 0);
  };
  let group = parentOf(message);
  for (let level = 0; group && level < MAX_LEVELS_TO_FIELD; level++, group = parentOf(group)) {
    const inside = fields.filter((field) => isWithin(field, /** @type {Element} */ (group)));
    if (!inside.length) continue;
    const isWholeForm = isPageRoot(group) || is(group, "form, main") || group.querySelector("form, fieldset");
    const near = inside.filter((field) => gapTo(field) <= MAX_PIXELS_TO_FIELD);
    // A text above all the fields of a form is about the form.
    const named = isWholeForm || inside.length > 2 ? near.filter((field) => rectOf(field).top < own.bottom) : near;
    const isInRow = (/** @type {Element} */ field) => !isWholeForm || rectOf(field).bottom + 25 > own.top;
    return named.filter(isInRow).sort((one, other) => gapTo(one) - gapTo(other))[0] ?? null;
  }
  return null;
}
