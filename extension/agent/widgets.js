// Fields as they are drawn. Many are a box with texts in it, and an input that is empty, tiny or transparent.

const FIELD_ROLES = wordSet("textbox searchbox combobox listbox slider spinbutton switch checkbox radio");
const MAX_WIDGET_HEIGHT = 200;
const MAX_WIDGET_DEPTH = 5;
const PLACEHOLDER_CONTRAST = 3;

/**
 * A control that holds a value.
 * @param {Element} element
 */
function isField(element) {
  if (is(element, "input")) return !is(element, "[type=hidden i]") && !BUTTON_INPUTS.has(typeOf(element));
  if (is(element, "select, textarea") || isEditingHost(element)) return true;
  return FIELD_ROLES.has(roleOf(element)) || ariaOf(element, "aria-haspopup") === "listbox";
}

/** @param {Element} input */
function typeOf(input) {
  return /** @type {HTMLInputElement} */ (input).type.replace("image", "button");
}

/**
 * One that a person uses, and not the hidden copy in which a widget keeps its value for the form.
 * @param {Element} element
 */
function isFieldInUse(element) {
  if (!isField(element)) return false;
  return isVisible(element) || (isRestyledControl(element) && !is(element, "[aria-hidden=true], [tabindex='-1']"));
}

/** @param {Element} element */
function isOutlined(element) {
  const style = styleOf(element);
  const isInk = (/** @type {string} */ colour) => !/^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
  const hasBorder = parseFloat(style.borderBottomWidth) > 0 && isInk(style.borderBottomColor);
  return hasBorder || isInk(style.backgroundColor) || style.boxShadow !== "none";
}

/**
 * The box that a person takes for this field.
 * @type {(field: Element) => Element}
 */
const drawnBoxOf = memo((field) => {
  const editor = editorOfKeyField(field);
  if (editor || (isVisible(field) && isOutlined(field))) return editor ?? field;
  let above = parentOf(field);
  for (let depth = 0; above && depth < MAX_WIDGET_DEPTH; depth++, above = parentOf(above)) {
    if (isPageRoot(above) || is(above, "form, main, fieldset") || rectOf(above).height > MAX_WIDGET_HEIGHT) break;
    if (elementsBelow(above).some((other) => !isWithin(other, field) && isFieldInUse(other))) break;
    if (isVisible(above) && isOutlined(above)) return above;
  }
  return field;
});

/**
 * The drop-down in whose box an element is drawn, such as its placeholder.
 * @param {Element} element
 */
function dropDownRound(element) {
  let above = /** @type {Element?} */ (element);
  for (let depth = 0; above && depth < MAX_WIDGET_DEPTH; depth++, above = parentOf(above)) {
    if (roleOf(above) === "combobox") return above;
    if (rectOf(above).height > MAX_WIDGET_HEIGHT) break;
    const field = elementsBelow(above).find(isFieldInUse);
    if (field) return roleOf(field) === "combobox" && isWithin(element, drawnBoxOf(field)) ? field : null;
  }
  return null;
}

/**
 * The elements whose own text is drawn in a box, without its options, labels and icons.
 * @param {Element} box
 */
function textHoldersIn(box) {
  const isApart = (/** @type {Element} */ above) => isOption(above) || is(above, "label, svg");
  return [box, ...elementsBelow(box)].filter(
    (holder) =>
      closest(holder, (above) => above === box || isApart(above)) === box && /[\p{L}\p{N}]/u.test(ownTextOf(holder)),
  );
}

/** @param {Element} holder */
function ownTextOf(holder) {
  const texts = childrenOf(holder).filter((child) => child instanceof Text && isTextVisible(child, holder));
  return tidy(transformed(texts.map((text) => text.textContent).join(" "), holder));
}

/**
 * The choices that a drop-down shows as tags, each in a small box of its own.
 * @param {Element} field
 */
function tagsOf(field) {
  const box = drawnBoxOf(field);
  const isTag = (/** @type {Element} */ above) =>
    isOutlined(above) && rectOf(above).width < rectOf(box).width * 0.9 && !isWithin(field, above);
  const holders = Map.groupBy(textHoldersIn(box), (holder) => closest(holder, (one) => one === box || isTag(one)));
  holders.delete(box);
  return [...holders.values()].map((some) => some.map(ownTextOf).join(" "));
}

/** @param {string} colour */
function lightnessOf(colour) {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0];
  return { lightness: (0.2126 * red + 0.7152 * green + 0.0722 * blue) / 255, alpha };
}

/**
 * Whether it is a hint that stands in for a value: its field calls it a description, or it is drawn faintly.
 * @param {Element} holder
 * @param {Element} field
 */
function isDrawnPlaceholder(holder, field) {
  if (referredBy(field, "aria-describedby").includes(holder)) return true;
  const { color } = styleOf(holder);
  const backdrop = closest(holder, (above) => styleOf(above).backgroundColor.startsWith("rgb("));
  if (!isEnabled(field) || !color.startsWith("rgb")) return false;
  const ground = backdrop ? lightnessOf(styleOf(backdrop).backgroundColor).lightness : 1;
  const { lightness, alpha } = lightnessOf(color);
  const [one, other] = [lightness * alpha + ground * (1 - alpha), ground].map((value) => value ** 2.2 + 0.05);
  return Math.max(one / other, other / one) < PLACEHOLDER_CONTRAST;
}

/**
 * What a drop-down shows beside its empty input.
 * @param {Element} field
 */
function drawnValueOf(field) {
  const tags = tagsOf(field);
  if (tags.length) return tags.join(", ");
  const holders = textHoldersIn(drawnBoxOf(field)).filter((holder) => !isDrawnPlaceholder(holder, field));
  return holders.map(ownTextOf).join(" ");
}

/**
 * The hint that an empty field shows, where that is not its own `placeholder`.
 * @param {Element} element
 */
function drawnPlaceholderOf(element) {
  if (isEditingHost(element)) {
    const generated = [element, ...elementsBelow(element).slice(0, 3)].map((part) => drawnContent(part, "::before"));
    return textOf(element) ? "" : (generated.find(Boolean) ?? "");
  }
  if (roleOf(element) !== "combobox" || element instanceof HTMLSelectElement) return "";
  const holders = textHoldersIn(drawnBoxOf(element)).filter((holder) => isDrawnPlaceholder(holder, element));
  return holders.map(ownTextOf).join(" ");
}

/** @param {Choice} choice */
async function readSlider(choice) {
  await nextTurn();
  return afresh(() => {
    const element = elementOf(choice.id) ?? successorOf(choice, "resume");
    if (!element) return null;
    const read = (/** @type {string} */ name) => parseFloat(ariaOf(fieldOf(element), `aria-value${name}`) ?? "");
    const orElse = (/** @type {number} */ value, /** @type {number} */ usual) => (Number.isNaN(value) ? usual : value);
    return Number.isNaN(read("now"))
      ? null
      : { now: read("now"), least: orElse(read("min"), 0), most: orElse(read("max"), 100) };
  });
}

/**
 * Takes the focus from the field that was last typed into, if its pop-up, such as a calendar, covers an element.
 * @param {{id: number, point: Point}} params
 */
function leaveCoveringField({ id, point }) {
  const [element, field] = [elementOf(id), typedFields.at(-1)];
  const popUp = closest(elementAt(point), (above) => /^(absolute|fixed)$/.test(styleOf(above).position));
  if (!element || !popUp || !(field instanceof HTMLElement) || field !== focusedElement()) return false;
  if (isWithin(element, popUp) || isWithin(field, popUp) || isWithin(element, drawnBoxOf(field))) return false;
  field.blur();
  return true;
}
