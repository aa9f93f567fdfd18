// The order in which a person reads elements. It is the page's own, except among siblings that styles have reordered.

const placesInPage = memo(
  (/** @type {Document} */ page) =>
    /** @type {Map<Element, any>} */ (new Map(elementsBelow(page).map((element, at) => [element, at]))),
);

/**
 * @param {Element[]} elements
 * @returns {Element[]}
 */
function inDrawnOrder(elements) {
  if (elements.length < 2) return elements;
  const places = placesInPage(document);
  /** The branches that lead to the elements, by the box that lays them out. @type {Map<Element | null, Element[]>} */
  const branches = new Map();
  const met = new Set();
  for (const element of elements.toSorted((one, other) => places.get(one) - places.get(other))) {
    for (let /** @type {Element?} */ at = element; at && !met.has(at);) {
      met.add(at);
      const parent = closestBox(parentOf(at));
      branches
        .set(parent, branches.get(parent) ?? [])
        .get(parent)
        ?.push(at);
      at = parent;
    }
  }
  const wanted = new Set(elements);
  /** @type {Element[]} */
  const ordered = [];
  const visit = (/** @type {Element | null} */ parent) => {
    if (parent && wanted.has(parent)) ordered.push(parent);
    const siblings = branches.get(parent) ?? [];
    (parent && siblings.length > 1 && areReordered(parent, siblings) ? byPlace(parent, siblings) : siblings).forEach(
      visit,
    );
  };
  visit(null);
  return ordered;
}

/**
 * @param {Element} parent
 * @param {Element[]} siblings
 */
function areReordered(parent, siblings) {
  const [layout, styles] = [styleOf(parent), siblings.map(styleOf)];
  // A dialog or a bar that stays in the window has no place among what scrolls.
  if (styles.some(({ position }) => position === "fixed") || !siblings.every(hasBox)) return false;
  if (/flex|grid/.test(layout.display) && styles.some(({ order }) => order !== "0")) return true;
  if (/flex/.test(layout.display) && /reverse/.test(layout.flexFlow)) return true;
  if (styles.some(({ position }) => position === "sticky")) return false;
  if (
    /grid/.test(layout.display) &&
    (/dense/.test(layout.gridAutoFlow) || styles.some(({ gridArea }) => gridArea !== "auto"))
  )
    return true;
  return (
    styles.every(({ position }) => position === "absolute") ||
    styles.some(
      (style) =>
        style.transform !== "none" ||
        style.translate !== "none" ||
        (style.position === "relative" && style.inset !== "0px") ||
        /right|end/.test(style.float) ||
        /^table-(header|footer)-group$/.test(style.display),
    )
  );
}

/**
 * Line by line, or column by column where the parent lays them out so.
 * @param {Element} parent
 * @param {Element[]} siblings
 */
function byPlace(parent, siblings) {
  const layout = styleOf(parent);
  const isInColumns =
    layout.columnCount !== "auto" ||
    layout.columnWidth !== "auto" ||
    (/grid/.test(layout.display) && layout.gridAutoFlow.startsWith("column")) ||
    (/flex/.test(layout.display) && layout.flexDirection.startsWith("column") && layout.flexWrap !== "nowrap");
  const placed = siblings.map((element) => {
    const [[left, right], down] = areaOfRect(rectOf(element));
    const across = /** @type {Span} */ (layout.direction === "rtl" ? [-right, -left] : [left, right]);
    return { element, line: isInColumns ? across : down, along: (isInColumns ? down : across)[0] };
  });
  /** @type {(typeof placed)[]} */
  const lines = [];
  for (const one of placed.sort((a, b) => a.line[0] - b.line[0])) {
    const sharesLine = (/** @type {typeof one} */ { line }) =>
      Math.min(line[1], one.line[1]) - one.line[0] > Math.min(lengthOf(line), lengthOf(one.line)) / 2;
    if (lines.at(-1)?.every(sharesLine)) lines.at(-1)?.push(one);
    else lines.push([one]);
  }
  return lines.flatMap((line) => line.sort((a, b) => a.along - b.along).map(({ element }) => element));
}
