// The boxes of a code, such as a one-time password: the page moves the focus on when one is full, at once or soon after.

const NEXT_BOX_MS = 500;
const MIN_UNLIMITED_BOXES = 3;

/** The fields that the current text has gone into, in order. @type {Element[]} */
let typedFields = [];
/** Full boxes that kept the focus all the same. @type {WeakSet<Element>} */
let lastBoxes = new WeakSet();

/**
 * The fields that follow this one on its line, up to a caption.
 * @param {Element} field
 */
function boxesAfter(field) {
  const { top, bottom } = rectOf(field);
  const isOnLine = (/** @type {Element} */ other) => rectOf(other).top < bottom && rectOf(other).bottom > top;
  const fieldsIn = (/** @type {Element} */ box) =>
    elementsBelow(box).filter((one) => is(one, "input") && isTextField(one));
  const group = closest(parentOf(field), (above) => fieldsIn(above).length > 1);
  const wider = group && parentOf(group);
  const fields = group ? fieldsIn(wider && fieldsIn(group).at(-1) === field ? wider : group) : [];
  return fields.slice(fields.indexOf(field) + 1).filter(isOnLine);
}

/** @param {Element | null | undefined} field */
function isFullBox(field) {
  if (!(field instanceof HTMLInputElement) || !field.value || lastBoxes.has(field)) return false;
  if (field.maxLength > 0) return field.value.length >= field.maxLength && boxesAfter(field).length > 0;
  const isNarrow = (/** @type {Element} */ box) => rectOf(box).width <= rectOf(box).height * 2.5;
  if (field.value.length > 1 || !isNarrow(field)) return false;
  const later = boxesAfter(field).filter(isNarrow).length;
  return later > 0 && later + typedFields.length >= MIN_UNLIMITED_BOXES;
}

/** The box to which the page has moved the focus on from the last one that was typed into. */
function nextBox() {
  const [last, focused] = [typedFields.at(-1), focusedElement()];
  return last && focused && isFullBox(last) && boxesAfter(last)[0] === focused ? focused : null;
}

/** Whether a key would now go into a box that is full, and be lost. */
function isAtFullBox() {
  const last = typedFields.at(-1);
  return last === focusedElement() && isFullBox(last);
}

function noteTypedField() {
  const focused = focusedElement();
  // A field that is rebuilt at each key is one field.
  if (focused && !typedFields.includes(focused))
    typedFields = [...typedFields.filter((one) => one.isConnected), focused];
}

function forgetTypedFields() {
  [typedFields, lastBoxes] = [[], new WeakSet()];
}

async function awaitNextBox() {
  const last = typedFields.at(-1);
  if (!last || !isAtFullBox()) return;
  const hasMoved = await new Promise((resolve) => {
    last.addEventListener("blur", () => resolve(true), { once: true });
    setTimeout(resolve, NEXT_BOX_MS, false);
  });
  if (!hasMoved) lastBoxes.add(last);
}
