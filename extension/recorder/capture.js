// Tells the runner of a person's trusted input, as what it means.

const FIELD_KINDS = wordSet("text picked editor select file");
/** @typedef {{element: number, targets: Levels[], place: string, shown: string[] | null}} Subject */

/** As the field was before it changed. @type {WeakMap<Element, Subject>} */
let subjects = new WeakMap();
/** A click on a field is recorded only if it brings up what is clicked next. */
let clickedField = /** @type {{subject: Subject, shown: WeakSet<Element>} | null} */ (null);
/** The box whose change the present click or key has already told of. @type {Element | null} */
let toggled = null;
/** @type {Element | null} */
let chooserInput = null;

/**
 * @param {Element} element
 * @param {Parameters<typeof targetsOf>[1]} [purpose]
 * @returns {Subject}
 */
function subjectOf(element, purpose) {
  const targets = purpose ? targetsOf(element, purpose) : targetsToClick(element);
  return { element: idOf(element), targets, place: placeName(element), shown: shownTexts() };
}

/** @param {Record<string, unknown>} data */
function record(data) {
  report("recorded", {
    part_of: usedWidget?.id,
    ...data,
    viewport: window === window.top ? [innerWidth, innerHeight] : null,
  });
}

/**
 * What a person takes themselves to have pressed: the control, and not the icon in it.
 * @param {Element} hit
 */
function meantBy(hit) {
  const owner = closest(hit, (above) => isControl(above) || above instanceof HTMLLabelElement);
  if (owner) return owner instanceof HTMLLabelElement ? (owner.control ?? hit) : owner;
  const drawn = closest(hit, (above) => above instanceof HTMLElement) ?? hit;
  const points = (/** @type {Element | null} */ element) => element !== null && styleOf(element).cursor === "pointer";
  return textOf(drawn) || !points(drawn) ? drawn : (closest(drawn, (above) => !points(parentOf(above))) ?? drawn);
}

/** @param {Element} element */
function isCheckable(element) {
  return (
    is(element, "input[type=checkbox i], input[type=radio i]") || /^(checkbox|radio|switch)$/.test(roleOf(element))
  );
}

/** @param {Element} element */
function recordOpenerOf(element) {
  if (clickedField && !clickedField.shown.has(element)) record({ verb: "click", ...clickedField.subject });
  clickedField = null;
}

/** @param {MouseEvent} event */
function onDoubleClick(event) {
  const hit = pressedElement(/** @type {PointerEvent} */ (event));
  const element = meantBy(hit);
  // In a field that can be edited it only selects a word. An option's list has recorded no click.
  const isWhole = hit instanceof HTMLOptionElement || (isTextField(element) && isReadOnly(element));
  record({ verb: "doubleClick", ...(isWhole ? subjectOf(element) : { element: idOf(element) }) });
}

/**
 * Whether it matters where in it the pointer is.
 * @param {Element} element
 */
function hasPlaces(element) {
  const isGraded = (/** @type {Element} */ part) =>
    /^(slider|radio)$/.test(roleOf(part)) || part.localName === "canvas";
  return !isCheckable(element) && !textOf(element) && [element, ...elementsBelow(element)].some(isGraded);
}

/**
 * @param {Element} element
 * @param {MouseEvent} event
 * @returns {Point}
 */
function pointIn(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return [Math.round(clientX - left), Math.round(clientY - top)];
}

/**
 * @param {Element} element
 * @param {Point | null} at
 */
function recordActivation(element, verb = "click", held = /** @type {string[]} */ ([]), at = null) {
  if (!isEnabled(element)) return;
  recordOpenerOf(element);
  [subjects, typing, textRun] = [new WeakMap(), null, null];
  if (verb !== "click" || held.length || !isCheckable(element))
    return record({ verb, held, at, ...subjectOf(element) });
  toggled = element;
  const wasOn = checkedState(element) === true && roleOf(element) !== "radio";
  record({ verb: wasOn ? "uncheck" : "check", ...subjectOf(element) });
}

/** @param {MouseEvent | KeyboardEvent} event */
function heldDuring(event) {
  return [...MODIFIER_KEYS].filter((name) => event.getModifierState(name));
}

/** @param {PointerEvent} event */
function onPress(event) {
  const hit = pressedElement(event);
  const element = meantBy(hit);
  noteWhatKeyDid();
  noteWidgetUse(hit);
  [toggled, heldPress] = [null, null];
  const isOnScrollbar = hit.clientWidth > 0 && (event.offsetX > hit.clientWidth || event.offsetY > hit.clientHeight);
  if (isPageRoot(element) || (isOnScrollbar && !isControl(element) && event.target === hit) || event.button > 2) return;
  const field = closest(element, (above) => above instanceof HTMLSelectElement) ?? element;
  const isInText = isRichText(field) && event.button === 0 && pressInRichText(field);
  if (event.button === 0 && FIELD_KINDS.has(fieldKind(field)) && !isInText) {
    const subject = subjectOfField(fieldOf(field));
    clickedField = { subject, shown: new WeakSet(elementsBelow(document).filter(isUsable)) };
    return;
  }
  const held = event.button === 1 ? ["ControlOrMeta"] : heldDuring(event);
  const at = isInText || hasPlaces(element) ? pointIn(element, event) : null;
  if (event.button === 0 && !held.length) beginPress(element, event, at !== null);
  recordActivation(element, event.button === 2 ? "rightClick" : "click", held, at);
}

/** The runner asks Chrome for their paths. @type {File[][]} */
const chosenFiles = [];

/** @param {Element} input */
function recordFiles(input) {
  const files = [.../** @type {any} */ (input).files];
  const subject = input.isConnected && isUsable(input) ? subjectOfField(input) : {};
  clickedField = null;
  if (files.length)
    record({ verb: "upload", values: files.map((file) => file.name), batch: chosenFiles.push(files) - 1, ...subject });
}

/**
 * Files from outside the browser, on anything but a file input.
 * @param {DragEvent} event
 */
function recordDroppedFiles(event) {
  const [files, hit] = [[...(event.dataTransfer?.files ?? [])], pressedElement(/** @type {any} */ (event))];
  if (!files.length || is(hit, "input[type=file i]") || isPageRoot(hit)) return;
  const subject = subjectOf(meantBy(hit));
  record({ verb: "upload", values: files.map((file) => file.name), batch: chosenFiles.push(files) - 1, ...subject });
}

/** @param {Event} event */
function onInput(event) {
  if (event.isTrusted && heldPress && event.type === "pointermove")
    afresh(() => followPress(/** @type {PointerEvent} */ (event)));
  if (!event.isTrusted || !isOpen || takenByToolbar(event)) return;
  afresh(() => {
    if (/^(pointerdown|keydown)$/.test(event.type)) recordWidgetValue();
    if (/^(pointerup|keyup)$/.test(event.type)) recordWidgetValueSoon();
    if (event.type === "pointerdown") onPress(/** @type {PointerEvent} */ (event));
    else if (event.type === "dragstart") followPress(/** @type {DragEvent} */ (event));
    else if (event.type === "drop" && !heldPress) recordDroppedFiles(/** @type {DragEvent} */ (event));
    else if (/^(pointerup|drop|dragend)$/.test(event.type)) endPress(/** @type {MouseEvent} */ (event));
    else if (event.type === "paste") onPaste(/** @type {ClipboardEvent} */ (event));
    else if (event.type === "beforeinput" && isRichText(editedBy(event)))
      beforeRichInput(editedBy(event), /** @type {InputEvent} */ (event));
    else if (event.type === "compositionend" && isRichText(editedBy(event)))
      addRichText(editedBy(event), /** @type {CompositionEvent} */ (event).data);
    else if (event.type === "dblclick") onDoubleClick(/** @type {MouseEvent} */ (event));
    else if (event.type === "keyup") setTimeout(() => afresh(noteWhatKeyDid));
    else if (event.type === "keydown") onKey(/** @type {KeyboardEvent} */ (event));
    else if (event.type === "input") recordChange(editedBy(event), /** @type {InputEvent} */ (event).inputType);
    else if (event.type === "beforeinput") {
      const field = editedBy(event);
      subjectOfField(field);
      // A rich editor cancels this and makes the change itself, so no `input` follows.
      const { inputType } = /** @type {InputEvent} */ (event);
      setTimeout(() => event.defaultPrevented && isEditable(field) && afresh(() => recordChange(field, inputType)));
    }
  });
}

function noteLeaving() {
  // A script that has called close() runs to its end first, and `closed` is true by then.
  if (window === window.top) queueMicrotask(() => record({ verb: "leave", is_by_page: window.closed }));
}

function listenToPerson() {
  for (const type of [...TOOLBAR_EVENTS, "dragstart", "drop", "dragend", "paste", "compositionend"])
    addEventListener(type, onInput, { capture: true });
  addEventListener("beforeunload", noteLeaving, { capture: true });
}

Object.assign(METHODS, {
  showState,
  outcomeSince,
  /** @param {boolean} isHidden */
  async hideToolbar(isHidden) {
    isUnseen = isHidden;
    bar?.classList.toggle("unseen", isUnseen);
    await nextFrame();
  },
  targetsOf(/** @type {number} */ id) {
    const element = elementOf(id);
    return element ? targetsOf(element) : [];
  },
});
Object.defineProperty(globalThis, "aiteRecorder", {
  value: {
    chosenFiles,
    /** A page may open the chooser from an input that is in no document, whose events never reach `window`. */
    watchChooser(/** @type {Element} */ input) {
      if (chooserInput) chooserInput.removeEventListener("input", onChosen, true);
      chooserInput = input;
      input.addEventListener("input", onChosen, true);
    },
  },
});

/** @param {Event} event */
function onChosen(event) {
  if (event.isTrusted && chooserInput) afresh(() => recordFiles(/** @type {Element} */ (chooserInput)));
}

listenToPerson();
new MutationObserver(listenToPerson).observe(document, { childList: true });
