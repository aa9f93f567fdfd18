// Drop-downs and sliders that a page draws itself. The clicks and keys that set one become one line with its value.

const REACTION_MS = 120;
const MAX_SLIDER_HEIGHT = 80;

/**
 * @typedef {object} UsedWidget
 * @property {number} id The lines that carry it are replaced once its value is known.
 * @property {Map<Element, {subject: Subject, value: string | null}>} sliders
 * @property {{widget: Element, subject: Subject} | null} dropDown
 * @property {string[]} offered The labels of the options that the last click or key may have chosen.
 */

/** @type {UsedWidget | null} */
let usedWidget = null;
let widgetUses = 0;
/** `select` replaces a selection, so it names the earlier choices that still show. @type {WeakMap<Element, string[]>} */
const chosenLabels = new WeakMap();

/** @param {Element} element */
function slidersRound(element) {
  let box = /** @type {Element?} */ (element);
  for (let depth = 0; box && depth < MAX_WIDGET_DEPTH - 1 && !isPageRoot(box); depth++, box = parentOf(box)) {
    const { width, height } = rectOf(box);
    const controls = [box, ...elementsBelow(box)].filter(isControl);
    if (Math.min(width, height) > MAX_SLIDER_HEIGHT || controls.some((one) => roleOf(one) !== "slider")) break;
    if (controls.length) return controls;
  }
  return [];
}

/**
 * Before a press or a key reaches the page.
 * @param {Element} element
 * @param {string} [key]
 */
function noteWidgetUse(element, key) {
  const open = usedWidget?.dropDown?.widget;
  const lists = open?.isConnected ? listsOf(open) : [];
  const options = lists.flatMap(optionsIn);
  const isInList = lists.some((list) => isWithin(element, list) || (isField(element) && isNear(element, list)));
  if (usedWidget && key !== "Tab" && (isInList || (open && dropDownRound(element) === open && lists.length))) {
    const chosen = options.filter((option) => (key ? /^(Enter|Space)$/.test(key) : isWithin(element, option)));
    usedWidget.offered = chosen.filter(isEnabled).map((option) => firstOfLines(option)[0] ?? textOf(option));
    return;
  }
  const widget = key === "Tab" ? null : dropDownRound(element);
  const sliders = widget || key === "Tab" ? [] : slidersRound(element);
  if (usedWidget && ((widget && widget === open) || (sliders.length && usedWidget.sliders.has(sliders[0])))) return;
  const isDrawn = widget && !(widget instanceof HTMLSelectElement) && !widget.hasAttribute("list");
  if (isDrawn) noteWhatIsOpen();
  const read = (/** @type {Element} */ slider) => ({ subject: subjectOfField(slider), value: fieldValue(slider) });
  usedWidget =
    isDrawn || sliders.length
      ? {
          id: ++widgetUses,
          sliders: new Map(sliders.map((slider) => [slider, read(slider)])),
          dropDown: isDrawn ? { widget, subject: subjectOfField(widget) } : null,
          offered: [],
        }
      : null;
}

function recordWidgetValueSoon() {
  for (const times of usedWidget ? [0, 1, 4] : [])
    setTimeout(() => heldPress || afresh(recordWidgetValue), times * REACTION_MS);
}

function recordWidgetValue() {
  if (!usedWidget) return;
  for (const [slider, known] of usedWidget.sliders) {
    const value = fieldValue(slider);
    if (value === null || value === known.value) continue;
    known.value = value;
    record({ verb: "type", values: [value], replaces_parts: true, ...known.subject });
  }
  const { dropDown, offered } = usedWidget;
  if (!dropDown?.widget.isConnected || !offered.length) return;
  const [tags, shown] = [tagsOf(dropDown.widget), shownByCombobox(dropDown.widget).flatMap((text) => text.split(", "))];
  // A list of suggestions that leads to another page chooses nothing, and stays recorded as its clicks.
  const label = offered.find((one) => shown.includes(one) || shown.join(", ") === one);
  if (label === undefined) return;
  const isList = listsOf(dropDown.widget).some((list) => ariaOf(list, "aria-multiselectable") === "true");
  const kept = (chosenLabels.get(dropDown.widget) ?? []).filter((one) => one !== label && shown.includes(one));
  const values = tags.includes(label) ? tags : isList && !is(dropDown.widget, "input") ? shown : [...kept, label];
  chosenLabels.set(dropDown.widget, values);
  [usedWidget.offered, clickedField, typing] = [[], null, null];
  record({ verb: "select", values, replaces_parts: true, ...dropDown.subject });
}
