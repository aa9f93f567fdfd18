// Finds the list that a drop-down has opened, and the options that are drawn in it, whether or not they have a role.

const MAX_LIST_GAP = 30;

/** The listboxes that were open before a combobox was. @type {WeakSet<Element>} */
let earlierLists = new WeakSet();

function visibleLists() {
  return elementsBelow(document).filter(
    (element) => /^(listbox|menu|tree)$/.test(roleOf(element)) && !is(element, "select") && isVisible(element),
  );
}

/**
 * The open lists of a combobox: those that it names, else those that opened since it was first asked about.
 * @param {Element} widget
 */
function listsOf(widget) {
  if (roleOf(widget) === "listbox") return [widget];
  const parts = [
    widget,
    ...elementsBelow(widget),
    closest(parentOf(widget), (above) => roleOf(above) === "combobox") ?? widget,
  ];
  const named = parts.flatMap((part) => [...referredBy(part, "aria-controls"), ...referredBy(part, "aria-owns")]);
  const holdsOptions = (/** @type {Element} */ list) =>
    roleOf(list) === "listbox" || elementsBelow(list).some(isOption);
  const own = [...named, ...parts.filter((part) => roleOf(part) === "listbox")].filter(
    (list) => isVisible(list) && holdsOptions(list),
  );
  const opened = own.length ? own : visibleLists().filter((list) => !earlierLists.has(list));
  if (opened.some((list) => optionsIn(list).length)) return opened;
  const drawn = listDrawnBy(widget);
  return drawn ? [drawn] : opened;
}

/** The elements that were laid out before a combobox was opened. @type {WeakSet<Element>} */
let earlierElements = new WeakSet();

function noteWhatIsOpen() {
  earlierLists = new WeakSet(visibleLists());
  earlierElements = new WeakSet(elementsBelow(document).filter(isShowing));
}

/** @param {Element} element */
function isShowing(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/**
 * The box with texts that has come up right under or over a drop-down. One that was open already counts only if it
 * holds the list that the drop-down names.
 * @param {Element} widget
 */
function listDrawnBy(widget) {
  const field = rectOf(drawnBoxOf(widget));
  const touches = (/** @type {Element} */ box) => {
    const { left, right, top, bottom } = rectOf(box);
    return (
      left < field.right && right > field.left && top < field.bottom + MAX_LIST_GAP && bottom > field.top - MAX_LIST_GAP
    );
  };
  const isList = (/** @type {Element} */ box) =>
    isVisible(box) &&
    !isWithin(widget, box) &&
    !isWithin(box, drawnBoxOf(widget)) &&
    textOf(box) !== "" &&
    touches(box);
  const named = [...referredBy(widget, "aria-controls"), ...referredBy(widget, "aria-owns")].filter(isRendered);
  const isNew = (/** @type {Element} */ box) => !earlierElements.has(box) && isShowing(box);
  const [first] = [
    ...named.flatMap((list) => closest(list, isList) ?? []),
    ...elementsBelow(document).filter(isNew).filter(isList),
  ];
  return first ?? null;
}

/**
 * Those with a role, else the lines of text.
 * @type {(list: Element) => Element[]}
 */
const optionsIn = memo((list) => {
  const withRole = elementsBelow(list).filter((inner) => isOption(inner) && isVisible(inner));
  if (withRole.length || roleOf(list) === "listbox") return withRole;
  const holders = elementsBelow(list).filter((inner) => ownTextOf(inner));
  const lineOf = (/** @type {Element} */ holder) => {
    let line = holder;
    for (let above = parentOf(line); above && above !== list; above = parentOf(line)) {
      if (rectOf(above).height >= rectOf(holder).height * 1.9 && textOf(above) !== textOf(line)) break;
      if (textOf(above) !== textOf(line) && !/^inline/.test(styleOf(line).display) && !isFlexOrGridItem(line)) break;
      if (rectOf(above).height > MAX_KEY_FIELD_HEIGHT * 1.5) break;
      line = above;
    }
    return line;
  };
  return innermost([...new Set(holders.map(lineOf))]);
});

/** @param {Element} element */
function isOption(element) {
  return /^(option|treeitem|menuitem|menuitemradio|menuitemcheckbox)$/.test(ariaOf(element, "role") ?? "");
}

/**
 * The text of an option's first line, if it has more.
 * @param {Element} option
 */
function firstOfLines(option) {
  const holders = [option, ...elementsBelow(option)].filter((holder) => ownTextOf(holder));
  const topOfText = (/** @type {Element} */ holder) =>
    childrenOf(holder).flatMap((child) => (child instanceof Text ? rectsOfText(child) : []))[0] ?? new DOMRect();
  const first = holders.filter((holder) => topOfText(holder).top < topOfText(holders[0]).bottom - 2);
  return first.length < holders.length ? [first.map(ownTextOf).join(" ")] : [];
}
