// A control's state and value, native or ARIA.

const CHECKABLE_ROLES = wordSet("checkbox radio switch menuitemcheckbox menuitemradio");

/**
 * The control that an element stands for: a label's, or the one that a component wraps.
 * @param {Element} element
 * @returns {Element}
 */
function controlOf(element) {
  if (isControl(element)) return element;
  const outer = closest(element, (above) => above instanceof HTMLLabelElement || isControl(above));
  if (outer instanceof HTMLLabelElement) return outer.control ?? element;
  const inner = shadowOf(element) ? elementsBelow(element).filter((other) => isControl(other) && isUsable(other)) : [];
  if (inner.length === 1) return inner[0];
  return outer && CHECKABLE_ROLES.has(roleOf(outer)) ? outer : element;
}

/** @param {Element} element */
function isUsable(element) {
  return isVisible(element) || isRestyledControl(element);
}

/** @param {Element} element */
function isEnabled(element) {
  const isOff = (/** @type {Element} */ above) =>
    ariaOf(above, "aria-disabled")?.toLowerCase() === "true" || is(above, ":disabled:not(fieldset)");
  return !is(element, ":disabled") && !closest(element, isOff) && !closest(controlOf(element), isOff);
}

/**
 * @param {Element} element
 * @returns {boolean | "mixed" | null} Null for what cannot be checked.
 */
function checkedState(element) {
  const control = controlOf(element);
  if (control instanceof HTMLInputElement && (control.type === "checkbox" || control.type === "radio")) {
    return control.type === "checkbox" && control.indeterminate ? "mixed" : control.checked;
  }
  const stated = (ariaOf(control, "aria-checked") ?? ariaOf(control, "aria-pressed"))?.toLowerCase();
  if (stated === "mixed") return stated;
  return stated || CHECKABLE_ROLES.has(roleOf(control)) ? stated === "true" : null;
}

/** @param {Element} element */
function isFocused(element) {
  const focused = focusedElement();
  // Every frame remembers its own active element, also after the focus has left it.
  if (!focused || (window !== window.top && !document.hasFocus())) return false;
  if (focused === element || focused === controlOf(element)) return true;
  const active = referredBy(focused, "aria-activedescendant");
  return active.includes(element) || (shadowOf(element) !== null && is(element, ":focus"));
}

/**
 * @param {Element} element
 * @returns {string | null} Null for what is no field.
 */
function fieldValue(element) {
  const field = controlOf(element);
  if (editorOfKeyField(fieldOf(field))) return tidy(editorTexts(fieldOf(field))[0]);
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(optionLabel).join(", ");
  if (field instanceof HTMLInputElement && field.files) return [...field.files].map((file) => file.name).join(", ");
  if (is(field, "input[role=combobox]")) return /** @type {HTMLInputElement} */ (field).value || drawnValueOf(field);
  if (is(field, "input, textarea, output, meter, progress"))
    return String(/** @type {HTMLInputElement} */ (field).value);
  const role = roleOf(field);
  if (RANGE_ROLES.has(role)) return ariaOf(field, "aria-valuenow") ?? ariaOf(field, "aria-valuetext");
  if (role === "listbox") return elementsBelow(field).filter(isChosen).map(textOf).join(", ");
  if (!isEditingHost(field) && !/^(textbox|searchbox|combobox)$/.test(role)) return null;
  const inner = isEditingHost(field)
    ? null
    : elementsBelow(field).find((other) => is(other, "input") && isVisible(other));
  return (inner && fieldValue(inner)) || (role === "combobox" && tagsOf(field).join(", ")) || textOf(field);
}

/** @param {Element} option */
function isChosen(option) {
  return (ariaOf(option, "aria-selected") ?? ariaOf(option, "aria-checked")) === "true";
}

/** @param {Element} element */
function numberSeparators(element) {
  const holdsDigits = (/** @type {Element} */ holder) =>
    childrenOf(holder).some(
      (child) => child instanceof Text && /\p{Nd}/u.test(child.data) && isTextVisible(child, holder),
    );
  const language = languageOf([element, ...elementsBelow(element)].find(holdsDigits) ?? element);
  const parts = new Intl.NumberFormat([language, "en"], { useGrouping: "always" }).formatToParts(1234567.5);
  const mark = (/** @type {string} */ type) => parts.find((part) => part.type === type)?.value ?? "";
  return { decimal: mark("decimal"), group: mark("group") };
}
