// The page as a person sees it, for `aite snapshot`: its controls with their state, and its texts, in their groups.

const VIEW_GROUPS = wordSet(`
  alertdialog article banner complementary contentinfo dialog form grid group listbox listitem menu navigation
  radiogroup region row search table tablist tabpanel toolbar tree`);
const MAX_WHOLE_LIST = 25;
/** Links, and the parts of a form, each have a purpose of their own. */
const MAX_WHOLE_MENU = 200;
const FIRST_ITEMS = 10;
const MAX_VIEW_ENTRIES = 3000;

/**
 * @typedef {object} ViewEntry
 * @property {"group" | "control" | "text" | "frame" | "more"} kind
 * @property {number} depth How many groups are round it.
 * @property {number} [id]
 * @property {string} [role]
 * @property {string} [words] A group's name, or the text that the element shows.
 * @property {Levels[]} [targets]
 * @property {Record<string, unknown>} [state]
 * @property {number} [count] Of the items that are left out.
 */

/** @param {{testid: string, words: string[], kept: string[], most: number, ms: number}} params */
function pageView({ testid, words, kept, most, ms }) {
  [testidAttribute, ownWords] = [testid, words];
  const view = new PageView(kept.map(foldCase), most, performance.now() + ms);
  if (document.body) view.read(document.body, 0, false);
  return { entries: view.entries, is_cut: view.isCut, has_covered: view.hasCovered };
}

class PageView {
  /** @type {ViewEntry[]} */
  entries = [];
  isCut = false;
  hasCovered = false;
  #layers = elementsBelow(document).filter(
    (one) =>
      (isDialog(one) || /^(menu|listbox)$/.test(roleOf(one))) &&
      !is(one, "select") &&
      isVisible(one) &&
      isReachable(one),
  );
  #modal = this.#layers.findLast((one) => is(one, ":modal, [aria-modal=true]"));
  #kept;
  #most;
  #until;

  /**
   * @param {string[]} kept An item that has one of these is never left out.
   * @param {number} most Targets for each element.
   * @param {number} until
   */
  constructor(kept, most, until) {
    this.#kept = kept;
    this.#most = most;
    this.#until = until;
  }

  /**
   * @param {Element} element
   * @param {number} depth
   * @param {boolean} isTold A line above has its text already.
   */
  read(element, depth, isTold) {
    this.isCut ||= this.entries.length >= MAX_VIEW_ENTRIES || performance.now() > this.#until;
    if (this.isCut || element === ownHost) return;
    const [role, first] = [roleOf(element), this.entries.length];
    const isGroup = VIEW_GROUPS.has(role) && !is(element, "select, details") && isRendered(element);
    const isItem = /^(row|listitem)$/.test(role) && isGroup && !isFormPart(element) && isTextRow(element);
    if (isGroup)
      this.entries.push({ kind: "group", depth, role, words: clipped(isItem ? rowText(element) : groupName(element)) });
    const entry =
      (isGroup && role !== "listbox") || this.#isCovered(element) ? null : entryFor(element, isTold, this.#most);
    if (entry) this.entries.push({ ...entry, id: idOf(element), depth: depth + Number(isGroup) });
    const holdsAll =
      entry && (entry.kind === "control" ? !/^(listbox|treeitem)$/.test(role) : entry.words === textOf(element));
    if (!is(element, "select"))
      this.#readChildren(element, depth + Number(isGroup), isTold || isItem || Boolean(holdsAll));
    if (isGroup) this.#endGroup(first, element, isItem);
  }

  /** @type {(parent: Element, depth: number, isTold: boolean) => void} */
  #readChildren(parent, depth, isTold) {
    const children = childrenOf(parent).filter((child) => child instanceof Element);
    const isKept = (/** @type {Element} */ item) => this.#kept.some((words) => foldCase(textOf(item)).includes(words));
    const leftOut = new Set(
      itemsOfLongList(children)
        .slice(FIRST_ITEMS)
        .filter((item) => !isKept(item)),
    );
    for (const child of children) if (!leftOut.has(child)) this.read(child, depth, isTold);
    const [one] = leftOut;
    if (one && !this.#isCovered(one)) this.entries.push({ kind: "more", depth, count: leftOut.size });
  }

  /**
   * A group that tells nothing is taken out again, and what it holds stays.
   * @type {(first: number, group: Element, isItem: boolean) => void}
   */
  #endGroup(first, group, isItem) {
    const [head, ...inner] = this.entries.slice(first);
    const isShown = isVisible(group) && !this.#isCovered(group);
    const only = inner.length === 1 && inner[0].id ? elementOf(inner[0].id) : null;
    if (isItem && isShown && head.words && !(only && textOf(only) === textOf(group))) return;
    const tellsMore = isDialog(group) || (head.words && inner[0]?.words !== head.words);
    if (!isItem && inner.length && (tellsMore || (inner.length > 1 && !/^(row|listitem)$/.test(head.role ?? ""))))
      return;
    this.entries.splice(first, 1);
    for (const entry of inner) entry.depth -= 1;
  }

  /**
   * Behind an open dialog or menu. A message there is still read.
   * @param {Element} element
   */
  #isCovered(element) {
    if (!this.#layers.length || !isUsable(element)) return false;
    const floats = (/** @type {Element} */ above) => /^(alert|status|tooltip)$/.test(roleOf(above));
    const isOutside = this.#modal && !closest(element, (above) => above === this.#modal || isOver(above, this.#modal));
    const isShut = !isReachable(element) && !this.#layers.some((layer) => isWithin(element, layer));
    const isCovered = (isOutside || (isShut && this.#isPageShut)) && !closest(element, floats);
    this.hasCovered ||= Boolean(isCovered) && isControl(element);
    return Boolean(isCovered);
  }

  /** A menu hides the rest of the page from assistive technology, as a dialog does. */
  #isPageShut =
    this.#layers.length > 0 &&
    operableElements(document).every((one) => !isReachable(one) || this.#layers.some((layer) => isWithin(one, layer)));
}

/**
 * Whether it floats over a dialog, as a calendar or a list of options does that is drawn outside it.
 * @param {Element} element
 * @param {Element | undefined} dialog
 */
function isOver(element, dialog) {
  if (!dialog || !/^(absolute|fixed)$/.test(styleOf(element).position) || isWithin(dialog, element)) return false;
  const { left, top, width, height } = rectOf(element);
  return isWithin(elementAt([left + width / 2, top + height / 2]), element);
}

/** @param {Element[]} children */
function itemsOfLongList(children) {
  if (children.length <= MAX_WHOLE_LIST) return [];
  const kindOf = (/** @type {Element} */ child) => `${child.localName} ${child.firstElementChild?.localName}`;
  const usual = children[children.length >> 1];
  const controlsIn = (/** @type {Element} */ item) => [item, ...elementsBelow(item)].filter(isControl);
  const alike = children.filter((child) => kindOf(child) === kindOf(usual) && isRendered(child));
  const controls = controlsIn(usual);
  const isForm =
    isFormPart(usual) || (controls.length > 0 && controls.every((one) => isField(one) && !isCheckField(one)));
  const namesIn = (/** @type {Element} */ item) =>
    controlsIn(item).map((one) => stabilityOf(tidy(nameOf(one))).parts[0]);
  const repeats = () => !controls.length || namesIn(usual).some((name) => namesIn(alike[0]).includes(name));
  const isData =
    alike.length > MAX_WHOLE_LIST && !isForm && (/^(row|option|article)$/.test(roleOf(usual)) || repeats());
  // The last row may be another thing, such as the form's buttons.
  const isItem = (/** @type {Element} */ item) =>
    item !== alike.at(-1) || controlsIn(item).map(roleOf).join() === controls.map(roleOf).join();
  return alike.length > MAX_WHOLE_MENU || isData ? alike.filter(isItem) : [];
}

/**
 * Whether it is the row of a form that is laid out as a table or a list.
 * @param {Element} item
 */
function isFormPart(item) {
  return elementsBelow(item).some(
    (inner) =>
      inner instanceof HTMLLabelElement &&
      isVisible(inner) &&
      textOf(inner) !== "" &&
      inner.control !== null &&
      !isCheckField(inner.control),
  );
}

/** @param {Element} item */
function isTextRow(item) {
  const isPart = (/** @type {Element} */ inner) =>
    (roleOf(item) === "row" ? /^(row|alert)$/ : /^(row|listitem|heading|alert|status)$/).test(roleOf(inner)) &&
    isVisible(inner);
  return textOf(item).length <= MAX_FACT_TEXT && !elementsBelow(item).some(isPart);
}

/** @param {Element} row */
function rowText(row) {
  const cells = roleOf(row) === "row" ? childrenOf(row).filter((child) => child instanceof Element) : [row];
  // An empty cell keeps the others under their headings.
  return cells
    .filter(isRendered)
    .map(textOf)
    .join(" | ")
    .replace(/^[ |]+$/, "");
}

/** @param {Element} group */
function groupName(group) {
  return isNamedByContent(group) ? "" : tidy(nameOf(group)) || (isDialog(group) ? headingIn(group) : "");
}

/**
 * @param {Element} element
 * @param {boolean} isTold
 * @param {number} most
 * @returns {Omit<ViewEntry, "depth"> | null}
 */
function entryFor(element, isTold, most) {
  const role = /^(generic|none)$/.test(roleOf(element)) ? "" : roleOf(element);
  if (isFrame(element))
    return isVisible(element)
      ? { kind: "frame", words: clipped(nameOf(element)), targets: targetsOf(element, { most }) }
      : null;
  if (isOfferedControl(element)) {
    const holdsValue = isField(element) && !isCheckField(element);
    const targets = holdsValue ? targetsOf(element, { most, avoidsText: true }) : targetsToClick(element, { most });
    const words = holdsValue ? "" : clipped(nameOf(element) || textOf(element));
    return { kind: "control", role, words, targets, state: stateOfControl(element) };
  }
  const isNotable =
    (isLandmark(element) || element.hasAttribute(testidAttribute) || isControl(element)) && !is(element, "svg, svg *");
  const isLabel = closest(
    element,
    (above) => above instanceof HTMLLabelElement && above.control !== null && isUsable(above.control),
  );
  const isText = holdsText(element) && !isTold && !isLabel && /[\p{L}\p{N}]/u.test(ownTextOf(element));
  if (!(isNotable ? isVisible(element) && !isField(element) && !(isTold && role === "heading") : isText)) return null;
  const shown = element instanceof HTMLSlotElement ? (parentOf(element) ?? element) : element;
  const hasControls = elementsBelow(shown).some((inner) => isControl(inner) && isVisible(inner));
  const words = hasControls && !isText ? "" : textOf(shown) || tidy(nameOf(shown)) || (fieldValue(shown) ?? "");
  if (!words && /^(alert|status)$/.test(role)) return null;
  return {
    kind: "text",
    role,
    words: clipped(words),
    targets: targetsOf(shown, { most, isCheck: true, isPlain: !isNotable }),
  };
}

/**
 * One that a person uses, and not the hidden copy in which a widget keeps its value for the form.
 * @param {Element} element
 */
function isOfferedControl(element) {
  if (isField(element)) return isFieldInUse(element) || (is(element, "[type=file i]") && isRestyledControl(element));
  return isVisible(element) && (isOperable(element) || (roleOf(element) === "option" && !is(element, "option")));
}

/** @param {Element} control */
function stateOfControl(control) {
  const says = (/** @type {string} */ name) => (ariaOf(control, name) ?? "false") !== "false";
  const details = is(control, "details > summary") ? /** @type {HTMLDetailsElement} */ (control.parentElement) : null;
  const [checked, kind] = [checkedState(control), fieldKind(control)];
  const value = isField(control) && checked === null ? (fieldValue(control) ?? "") : null;
  const isSecret = isField(control) && checked === null && isSecretField(fieldOf(control));
  const isInvalid = says("aria-invalid") || is(control, ":user-invalid");
  const range =
    roleOf(control) === "slider" &&
    ["min", "max"].map((end) => control.getAttribute(end) ?? ariaOf(control, `aria-value${end}`));
  return {
    kind: kind === "picked" ? typeOf(fieldOf(control)) : isPasswordField(fieldOf(control)) ? "password" : kind,
    value: value === null || (isSecret && value) ? null : clipped(value),
    is_filled: Boolean(isSecret && value),
    placeholder: value === "" ? clipped(placeholderOf(control)) : "",
    options:
      control instanceof HTMLSelectElement
        ? [...control.options].map((one) => clipped(optionLabel(one))).slice(0, MAX_ITEMS)
        : [],
    range: range ? [range[0] ?? "0", range[1] ?? "100"] : null,
    checked,
    expanded: details ? details.open : ariaOf(control, "aria-expanded") === null ? null : says("aria-expanded"),
    is_selected: says("aria-selected") || says("aria-current"),
    is_multiple: is(control, "select[multiple]"),
    is_invalid: isInvalid,
    complaint: isInvalid ? clipped(/** @type {HTMLInputElement} */ (control).validationMessage ?? "") : "",
    is_required: isField(control) && (isRequired(control) || says("aria-required")),
    is_disabled: !isEnabled(control),
    is_read_only: isReadOnly(control),
  };
}
