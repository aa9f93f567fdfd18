// What a person can see, and what assistive technology can reach.

const RESTYLED = "select, input:is([type=checkbox i], [type=radio i], [type=file i])";

/** @param {Element} element */
function hasBox(element) {
  const box = element.getBoundingClientRect();
  // A straight SVG line has a box with no width or no height, yet its stroke is drawn.
  const isStroke = element instanceof SVGGeometryElement && styleOf(element).stroke !== "none";
  return isStroke ? box.width > 0 || box.height > 0 : box.width > 0 && box.height > 0;
}

/** @param {CSSStyleDeclaration} style */
function holdsFixedBoxes(style) {
  return (
    [style.transform, style.translate, style.scale, style.rotate, style.perspective, style.filter].some(
      (value) => value !== "none",
    ) ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform|perspective|filter/.test(style.willChange)
  );
}

/**
 * The next ancestor that can clip this element. Positioned boxes escape those in between.
 * @param {Element} element
 */
function containerOf(element) {
  const { position, display } = styleOf(element);
  if (display === "contents" || (position !== "absolute" && position !== "fixed")) return parentOf(element);
  if (is(element, ":modal, :popover-open")) return null;
  return closest(parentOf(element), (above) => {
    const style = styleOf(above);
    return holdsFixedBoxes(style) || (position === "absolute" && style.position !== "static");
  });
}

/** @param {Element} element */
function isPageRoot(element) {
  return element === document.body || element === document.documentElement;
}

/** @param {Element} element */
function lendsOverflowToViewport(element) {
  const root = document.documentElement;
  return element === root || (element === document.body && styleOf(root).overflow === "visible");
}

/** @type {(element: Element) => boolean} */
const hidesItsContent = memo((element) => {
  const style = styleOf(element);
  const clipsAll = /paint|strict|content/.test(style.contain);
  const clipsX = clipsAll || style.overflowX !== "visible";
  const clipsY = clipsAll || style.overflowY !== "visible";
  const canClip = style.display !== "contents" && style.display !== "inline" && !lendsOverflowToViewport(element);
  if ((clipsX || clipsY) && canClip && element instanceof HTMLElement) {
    // Borders give a collapsed panel a box, but leave no room inside it.
    if ((clipsX && element.clientWidth === 0) || (clipsY && element.clientHeight === 0)) return true;
  }
  return isClippedAway(element);
});

/** @param {Element} element */
function isClippedAway(element) {
  const container = containerOf(element);
  return container !== null && hidesItsContent(container);
}

/** @type {(element: Element) => boolean} */
const isTransparent = memo((element) => {
  const style = styleOf(element);
  if (style.display !== "contents" && (style.opacity === "0" || style.filter.includes("opacity(0)"))) return true;
  const parent = parentOf(element);
  return parent !== null && isTransparent(parent) && !is(element, ":modal, :popover-open");
});

/**
 * Whether it takes part in layout. What lies in a closed `details` does not.
 * @type {(element: Element) => boolean}
 */
const isRendered = memo((element) => {
  if (styleOf(element).display !== "contents") return element.checkVisibility();
  const parent = parentOf(element);
  return parent === null || (isRendered(parent) && !skipsChild(parent, element));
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

/** @param {Node} text */
function rectsOfText(text) {
  textRange.selectNodeContents(text);
  return [...textRange.getClientRects()].filter((rect) => rect.width > 0 && rect.height > 0);
}

/** Whether the text nodes directly in this element can be seen. */
const showsOwnText = memo(
  (/** @type {Element} */ element) =>
    isRendered(element) &&
    styleOf(element).visibility === "visible" &&
    !isTransparent(element) &&
    !hidesItsContent(element),
);

/**
 * @param {Text} text
 * @param {Element} parent
 */
function isTextVisible(text, parent) {
  return showsOwnText(parent) && !skipsChild(parent, text) && rectsOfText(text).length > 0;
}

/** @type {(element: Element) => boolean} */
const isVisible = memo((element) => {
  if (element instanceof HTMLAreaElement) return imagesOfArea(element).some(isVisible);
  if (!isRendered(element) || isTransparent(element)) return false;
  const style = styleOf(element);
  if (isPageRoot(element)) return style.visibility === "visible";
  if (style.display !== "contents") return style.visibility === "visible" && hasBox(element) && !isClippedAway(element);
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
  if (!is(element, RESTYLED)) return false;
  if (labelsOf(element).some((label) => isVisible(label) && isBeside(label, element))) return true;
  const parent = parentOf(element);
  const isOverlay = isRendered(element) && styleOf(element).visibility === "visible" && hasBox(element);
  return isOverlay && parent !== null && isVisible(parent) && !isClippedAway(element);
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
  return element.getAttribute("aria-hidden")?.trim().toLowerCase() === "true" && !is(element, "html, body");
}

/** @param {Element} element */
function isReachable(element) {
  return !isInert(element) && closest(element, saysAriaHidden) === null;
}
