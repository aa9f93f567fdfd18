// The options of native selects and of ARIA listboxes.

/**
 * The one among `options` with this label. Letter case only decides between two that differ in nothing else.
 * @template {Element} E
 * @param {E[]} options
 * @param {string} label
 * @param {(option: E) => string[]} labelsOfOption
 */
function optionsLabelled(options, label, labelsOfOption) {
  const exact = options.filter((option) => labelsOfOption(option).includes(tidy(label)));
  return exact.length
    ? exact
    : options.filter((option) => labelsOfOption(option).map(plainName).includes(plainName(label)));
}

/** @param {{choice: Choice, labels: string[], token: number}} params */
function selectNative({ choice, labels, token }) {
  const element = stillChosen(choice);
  if (!element) return { state: "replaced" };
  const select = /** @type {HTMLSelectElement} */ (fieldOf(element));
  const isOffered = (/** @type {Element} */ option) =>
    !closest(option, (above) => above !== select && isWithin(above, select) && styleOf(above).display === "none");
  const offered = [...select.options].filter(isOffered);
  if (labels.length > 1 && !select.multiple) return { state: "single" };
  const wanted = [];
  for (const label of labels) {
    const found = optionsLabelled(offered, label, (option) => [optionLabel(option)]);
    if (found.length !== 1)
      return { state: found.length ? "ambiguous" : "missing", label, offered: offered.map(optionLabel) };
    if (is(found[0], ":disabled")) return { state: "disabled", label };
    wanted.push(found[0]);
  }
  noteLanding(token);
  select.focus({ preventScroll: true });
  const before = [...select.selectedOptions];
  // A person who picks what is already chosen causes no event.
  if (before.length === new Set(wanted).size && wanted.every((option) => option.selected)) return { state: "ready" };
  for (const option of select.options) option.selected = wanted.includes(option);
  announceChange(select);
  return { state: "ready" };
}

/**
 * What a select or a combobox shows as chosen. Null if it has gone.
 * @param {Choice} choice
 */
async function readSelection(choice) {
  await dueTimers();
  return afresh(() => {
    const element = elementOf(choice.id) ?? successorOf(choice, "resume");
    if (!element || !isUsable(element)) return null;
    const field = fieldOf(element);
    if (field instanceof HTMLSelectElement)
      return { chosen: [...field.selectedOptions].map(optionLabel), shown: [], tags: [] };
    const widget = dropDownOf(element);
    return { chosen: null, shown: shownByCombobox(widget), tags: tagsOf(widget) };
  });
}

/** @param {Element} element */
function dropDownOf(element) {
  const control = controlOf(element);
  return isControl(control) ? control : (dropDownRound(control) ?? control);
}

/**
 * Tells a native select that it is being opened, at which a page may fetch its options. A real click would open a
 * list that the browser draws, and that holds up the page.
 * @param {Choice} choice
 */
function openNative(choice) {
  const element = stillChosen(choice);
  const select = element && /** @type {HTMLElement} */ (fieldOf(element));
  for (const type of ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"]) {
    if (type === "focus") select?.focus({ preventScroll: true });
    else select?.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
  }
}

/**
 * Its value, and the texts in the box that is drawn round it. Many keep their input empty, and show the choice beside it.
 * @param {Element} widget
 */
function shownByCombobox(widget) {
  const most = Math.max(rectOf(widget).height * 3, MAX_KEY_FIELD_HEIGHT * 2);
  const holdsOtherField = (/** @type {Element} */ box) =>
    elementsBelow(box).some(
      (other) => is(other, "input, select, textarea") && !isWithin(other, widget) && isVisible(other),
    );
  let box = drawnBoxOf(widget);
  const isBare = box === widget && !fieldValue(widget);
  for (let above = parentOf(box); above && isBare && !isPageRoot(above); above = parentOf(above)) {
    if (rectOf(above).height > most || holdsOtherField(above)) break;
    box = above;
  }
  const holders = textHoldersIn(box).filter((holder) => !isDrawnPlaceholder(holder, widget));
  const input = fieldOf(widget);
  return [input instanceof HTMLInputElement ? tidy(input.value) : "", ...holders.map(ownTextOf)].filter(Boolean);
}

/**
 * @param {{choice: Choice, labels: string[], isFirst: boolean}} params
 */
function readChoices({ choice, labels, isFirst }) {
  const element = elementOf(choice.id) ?? successorOf(choice, "resume");
  if (!element) return null;
  const widget = dropDownOf(element);
  if (isFirst) noteWhatIsOpen();
  const lists = listsOf(widget);
  const options = [...new Set(lists.flatMap(optionsIn))];
  const wanted = labels.map(
    (label) =>
      [
        optionsLabelled(options, label, (option) => [textOf(option), tidy(nameOf(option))]),
        // A description may stand under an option's own line.
        optionsLabelled(options, label, (option) => firstOfLines(option)),
      ].find((found) => found.length) ?? [],
  );
  const expanded =
    [widget, closest(widget, (above) => roleOf(above) === "combobox")]
      .map((part) => part && ariaOf(part, "aria-expanded"))
      .find(Boolean) ?? null;
  const focused = focusedElement();
  const filter = [fieldOf(widget), focused].find(
    (field) =>
      field &&
      fieldKind(field) === "text" &&
      !isReadOnly(field) &&
      (isWithin(field, widget) || lists.some((list) => isNear(field, list))),
  );
  return {
    // A list that is fading out is still drawn.
    widget: idOf(widget),
    is_open: expanded === null ? lists.length > 0 : expanded === "true",
    is_expanded: expanded === "true",
    is_multiple: [widget, ...lists].some((list) => ariaOf(list, "aria-multiselectable") === "true"),
    stays_open: lists.includes(widget),
    lists: lists.map(idOf),
    filter: filter ? idOf(filter) : null,
    options: options.map((option) => ({
      id: idOf(option),
      label: textOf(option),
      is_enabled: isEnabled(option) && styleOf(option).cursor !== "not-allowed",
      tells_choice: (ariaOf(option, "aria-selected") ?? ariaOf(option, "aria-checked")) !== null,
      is_chosen: isChosen(option),
      wanted_as: wanted.flatMap((found, at) => (found.includes(option) ? [at] : [])),
    })),
  };
}

/**
 * A search box belongs to a list that it names, or that shares its pop-up.
 * @param {Element} field
 * @param {Element} list
 */
function isNear(field, list) {
  const popUp = closest(list, (above) => /^(absolute|fixed)$/.test(styleOf(above).position));
  return referredBy(field, "aria-controls").includes(list) || (popUp !== null && isWithin(field, popUp));
}

/**
 * Scrolls a long list that draws only the options in view.
 * @param {{id: number, toStart: boolean}} params
 * @returns {Promise<boolean>} Whether it moved.
 */
async function scrollList({ id, toStart }) {
  const hasMoved = afresh(() => {
    const list = elementOf(id);
    if (!list) return false;
    const scrolls = (/** @type {Element} */ box) =>
      !lendsOverflowToViewport(box) &&
      /auto|scroll|hidden/.test(styleOf(box).overflowY) &&
      box.clientHeight >= MIN_WHEEL_BOX &&
      box.scrollHeight > box.clientHeight + 1;
    const scroller = [list, ...elementsBelow(list)].find(scrolls) ?? closest(list, scrolls);
    const before = scroller?.scrollTop ?? 0;
    scroller?.scrollTo({ top: toStart ? 0 : before + scroller.clientHeight * 0.9, behavior: "instant" });
    return scroller !== null && scroller.scrollTop !== before;
  });
  await nextTurn();
  return hasMoved;
}
