// What a person can see, and what assistive technology can reach.

const RESTYLED = "select, input:is([type=checkbox i], [type=radio i], [type=file i], [type=range i])";
const FAINTEST = 0.01;

/** @param {Element} element */
function hasBox(element) {
  const box = rectOf(element);
  // A straight SVG line has a box with no width or no height, yet its stroke is drawn.
  const isStroke = element instanceof SVGGeometryElement && styleOf(element).stroke !== "none";
  return isStroke ? box.width > 0 || box.height > 0 : box.width > 0 && box.height > 0;
}

/**
 * Whether more than a sliver of a rectangle is in an area.
 * @param {DOMRect} rect
 * @param {Area} area
 */
function showsIn(rect, area, leastHeight = 1) {
  const [across, down] = overlapOf(areaOfRect(rect), area).map(lengthOf);
  return (across > 1 || across >= rect.width - 0.01) && (down > leastHeight || down >= rect.height - 0.01);
}

/** @param {Element} element */
function isClippedAway(element) {
  const rect = rectOf(element);
  if (rect.width <= 1 && rect.height <= 1) return true;
  if (showsIn(rect, areaForBox(element))) return false;
  noteCut(element, rect, boxesRoundBox(element));
  return true;
}

/**
 * Whether a person sees its back, which is not drawn.
 * @type {(element: Element) => boolean}
 */
const isTurnedAway = memo((element) => {
  const parent = parentOf(element);
  const keepsDepth = (/** @type {Element | null} */ box) =>
    box !== null && styleOf(box).transformStyle === "preserve-3d" && styleOf(box).overflow === "visible";
  if (parent && isTurnedAway(parent) && !isInTopLayer(element) && !(keepsDepth(parent) && !ownTurnOf(element).is2D))
    return true;
  if (styleOf(element).backfaceVisibility !== "hidden") return false;
  let turn = ownTurnOf(element);
  for (let above = parent; above && keepsDepth(above); above = parentOf(above)) turn = ownTurnOf(above).multiply(turn);
  return turn.inverse().m33 < 0;
});

/** @param {Element} element */
function ownTurnOf(element) {
  const { rotate, transform } = styleOf(element);
  const words = rotate.split(" ");
  const axis = { x: "1,0,0", y: "0,1,0" }[words[0]] ?? (words.length === 4 ? words.slice(0, 3).join() : "");
  const turn = rotate === "none" ? "none" : axis ? `rotate3d(${axis},${words.at(-1)})` : `rotate(${words.at(-1)})`;
  return new DOMMatrix(turn).multiply(new DOMMatrix(transform));
}

/** @type {(element: Element) => boolean} */
const isTransparent = memo((element) => {
  const style = styleOf(element);
  if (style.display !== "contents" && (+style.opacity < FAINTEST || style.filter.includes("opacity(0)"))) return true;
  const parent = parentOf(element);
  return parent !== null && isTransparent(parent) && !isInTopLayer(element);
});

/**
 * Whether it takes part in layout. What is in a closed `details` does not.
 * @type {(element: Element) => boolean}
 */
const isRendered = memo((element) => {
  if (element.checkVisibility()) return true;
  // The style comes last, since it is slow to get below what is not rendered.
  const parent = parentOf(element);
  if (parent && !isRendered(parent)) return false;
  return styleOf(element).display === "contents" && !(parent && skipsChild(parent, element));
});

/**
 * @param {Element} parent
 * @param {Node} child
 */
function skipsChild(parent, child) {
  if (parent instanceof HTMLDetailsElement && !parent.open) return child !== parent.querySelector(":scope > summary");
  return styleOf(parent).contentVisibility === "hidden";
}

// Each range that has not been collected slows every change of the page.
const textRange = new Range();

/**
 * @param {Node} text
 * @param {number} [end]
 */
function rectsOfText(text, end) {
  textRange.selectNodeContents(text);
  if (end !== undefined) textRange.setEnd(text, end);
  return [...textRange.getClientRects()].filter((rect) => rect.width > 0 && rect.height > 0);
}

/** Whether the text nodes directly in this element can be seen, where they are not clipped. */
const showsOwnText = memo(
  (/** @type {Element} */ element) =>
    isRendered(element) &&
    styleOf(element).visibility === "visible" &&
    !isTransparent(element) &&
    !isTurnedAway(element) &&
    !isSliver(areaForContent(element)) &&
    !hasNoInk(element),
);

/** @param {Element} element */
function hasNoInk(element) {
  const style = styleOf(element);
  if (!/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.webkitTextFillColor) || element instanceof SVGElement) return false;
  if (closest(element, (above) => beforeMask(above)?.hadInk === true)) return false;
  const isPaintedOtherwise = style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;
  return !isPaintedOtherwise && !closest(element, (above) => styleOf(above).backgroundClip.includes("text"));
}

/**
 * The characters of a text node that are on lines which can be read. A line that is cut short counts whole.
 * @param {Text} text
 * @param {Element} parent
 * @returns {Span | null}
 */
function visiblePartOf(text, parent) {
  if (!showsOwnText(parent) || skipsChild(parent, text)) return null;
  const lines = rectsOfText(text);
  const isLegible = lines.map((line) => line.height > 2 && showsIn(line, areaForContent(parent), line.height / 3));
  if (isLegible.includes(false)) noteCut(text, lines[isLegible.indexOf(false)], boxesRound(parent));
  if (!isLegible.includes(true)) return null;
  /** Where the characters end that fill no more than this many lines. */
  const endOf = (/** @type {number} */ count) => {
    let [low, high] = count === 0 ? [0, 0] : count === lines.length ? [text.length, text.length] : [0, text.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      [low, high] = rectsOfText(text, middle).length <= count ? [middle, high] : [low, middle - 1];
    }
    return low;
  };
  return withWholeSecrets(text.data, [endOf(isLegible.indexOf(true)), endOf(isLegible.lastIndexOf(true) + 1)]);
}

/**
 * @param {Text} text
 * @param {Element} parent
 */
function isTextVisible(text, parent) {
  return visiblePartOf(text, parent) !== null;
}

/**
 * @param {Text} text
 * @param {Element} parent
 */
function isWholeTextVisible(text, parent) {
  const part = visiblePartOf(text, parent);
  return part?.[0] === 0 && part[1] === text.length;
}

/** @type {(element: Element) => boolean} */
const isVisible = memo((element) => {
  if (element instanceof HTMLAreaElement) return imagesOfArea(element).some(isVisible);
  if (!isRendered(element) || isTransparent(element)) return false;
  const style = styleOf(element);
  if (isPageRoot(element)) return style.visibility === "visible";
  if (style.display !== "contents")
    return style.visibility === "visible" && hasBox(element) && !isClippedAway(element) && !isTurnedAway(element);
  return childrenOf(element).some((child) =>
    child instanceof Element ? isVisible(child) : child instanceof Text && isTextVisible(child, element),
  );
});

/** @param {HTMLAreaElement} area */
function imagesOfArea(area) {
  const map = area.closest("map");
  return [...document.images].filter((image) => map && [`#${map.name}`, `#${map.id}`].includes(image.useMap));
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function labelsOf(element) {
  return labelsByControl(element.getRootNode()).get(element) ?? [];
}

/** An element's own `labels` walks the whole page each time, and a custom element keeps its labels to itself. */
const labelsByControl = memo((/** @type {Node} */ root) =>
  Map.groupBy(
    /** @type {ParentNode} */ (root).querySelectorAll("label"),
    (label) => /** @type {Element?} */ (label.control),
  ),
);

/**
 * A native control that the page hides and draws in its own style.
 * @param {Element} element
 */
function isRestyledControl(element) {
  if (editorOfKeyField(element)) return true;
  if (is(element, "input[role=combobox]"))
    return styleOf(element).visibility === "visible" && Boolean(widgetRound(element) && isDrawnFor(element));
  if (!is(element, RESTYLED)) return false;
  if (labelsOf(element).some((label) => isVisible(label) && isBeside(label, element))) return true;
  const parent = parentOf(element);
  const isOverlay = isRendered(element) && styleOf(element).visibility === "visible" && hasBox(element);
  const isInDot = parent !== null && Math.max(rectOf(parent).width, rectOf(parent).height) <= 1;
  const holder = isInDot ? widgetRound(element) : parent;
  return isOverlay && holder !== null && isVisible(holder) && isDrawnFor(element);
}

/**
 * Whether a hidden control lies where a person can get to, or in a widget that is no larger than a field.
 * @param {Element} control
 */
function isDrawnFor(control) {
  const container = containerOf(control);
  const widget = widgetRound(control);
  const isInPlace = showsIn(
    rectOf(control),
    container ? areaForContent(container) : areaForContent(document.documentElement),
  );
  return isInPlace || (widget !== null && rectOf(widget).height <= MAX_KEY_FIELD_HEIGHT * 2);
}

/**
 * A label elsewhere does not style a control that is shut away with the rest of a closed panel.
 * @param {Element} label
 * @param {Element} control
 */
function isBeside(label, control) {
  const hidden = closest(parentOf(control), (above) => !isRendered(above));
  return (
    hidden === null || isWithin(control, label) || elementsBelow(hidden).every((inner) => inner.localName !== "label")
  );
}

const openModal = memo((/** @type {Document} */ page) => {
  const modals = elementsBelow(page).filter((element) => element.localName === "dialog" && is(element, ":modal"));
  // The top layer's order cannot be read, but only the topmost modal can be hit or hold the focus.
  const hit = modals.length > 1 ? page.elementFromPoint(0, 0) : null;
  return closest(hit, (above) => modals.includes(above)) ?? modals.at(-1) ?? null;
});

/** @type {(element: Element) => boolean} */
const isInert = memo((element) => {
  if (element.hasAttribute("inert") || styleOf(element).getPropertyValue("interactivity") === "inert") return true;
  const modal = openModal(document);
  if (element === modal) return false;
  const parent = parentOf(element);
  return parent ? isInert(parent) : modal !== null;
});

/** @param {Element} element */
function saysAriaHidden(element) {
  return ariaOf(element, "aria-hidden")?.trim().toLowerCase() === "true" && !is(element, "html, body");
}

/** @param {Element} element */
function isReachable(element) {
  return !isInert(element) && closest(element, saysAriaHidden) === null;
}
