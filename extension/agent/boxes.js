// Tells where elements are drawn, so that the runner can outline them in a screenshot. Nothing is put into the page.

/** @typedef {[number, number, number, number]} Box Left, top, right and bottom. */

/**
 * @param {number} id
 * @returns {Box | null}
 */
function boxOf(id) {
  const element = elementOf(id);
  return element && boxRound(surfacesOf(element).filter(isVisible).flatMap(rectsOf).flatMap(cornersOf));
}

/**
 * What lies on top of an element: the banner or dialog to which the hit belongs.
 * @param {{id: number, point: Point}} params
 * @returns {Box | null}
 */
function coverBox({ id, point }) {
  const element = elementOf(id);
  const hit = elementAt(point);
  if (!element || !hit || isWithin(hit, element) || isWithin(element, hit) || letsPointerThrough(element, hit))
    return null;
  const whole = closest(hit, (above) => /^(fixed|absolute|sticky)$/.test(styleOf(above).position));
  return boxRound(rectsOf(whole && !isWithin(element, whole) ? whole : hit).flatMap(cornersOf));
}

/**
 * Carries a box from a child frame's coordinates into this frame's.
 * @param {{id: number, box: Box}} params
 * @returns {Box | null}
 */
function boxThroughFrame({ id, box: [left, top, right, bottom] }) {
  const frame = /** @type {HTMLElement | null} */ (elementOf(id));
  return frame && boxRound(cornersOf(new DOMRect(left, top, right - left, bottom - top)).map(outwardFrom(frame)));
}

/**
 * @param {DOMRect} rect
 * @returns {Point[]}
 */
function cornersOf({ left, top, right, bottom }) {
  return [left, right].flatMap((x) => [top, bottom].map((y) => /** @type {Point} */ ([x, y])));
}

/**
 * @param {Point[]} points
 * @returns {Box | null}
 */
function boxRound(points) {
  const [xs, ys] = [0, 1].map((axis) => points.slice(0, 4000).map((point) => point[axis]));
  return points.length ? [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)] : null;
}

/**
 * Without what a box round it clips away.
 * @param {number} id
 * @returns {Box | null}
 */
function shownBoxOf(id) {
  const [element, whole] = [elementOf(id), boxOf(id)];
  if (!element || !whole) return null;
  let [left, top, right, bottom] = whole;
  for (const box of boxesRound(element).filter((one) => !isPageRoot(one) && styleOf(one).overflow !== "visible")) {
    const clip = box.getBoundingClientRect();
    [left, top] = [Math.max(left, clip.left), Math.max(top, clip.top)];
    [right, bottom] = [Math.min(right, clip.right), Math.min(bottom, clip.bottom)];
  }
  return left < right && top < bottom ? [left, top, right, bottom] : null;
}

const MASK_GRID = 30;
const MIN_MASK_STEP = 12;

/**
 * The element's own, and then those of the opaque elements on top of it, without their round corners.
 * @param {number} id
 * @returns {Box[]}
 */
function boxesOfMask(id) {
  const [element, box] = [elementOf(id), shownBoxOf(id)];
  if (!element || !box) return [];
  const [left, top, right, bottom] = [
    Math.max(box[0], 0),
    Math.max(box[1], 0),
    Math.min(box[2], innerWidth),
    Math.min(box[3], innerHeight),
  ];
  const [across, down] = [right - left, bottom - top].map((length) => Math.max(length / MASK_GRID, MIN_MASK_STEP));
  /** @type {Set<Element>} */
  const covers = new Set();
  for (let y = top + 2; y < bottom; y += down) {
    for (let x = left + 2; x < right; x += across) {
      const stack = /** @type {Document} */ (element.getRootNode()).elementsFromPoint(x, y);
      const own = stack.findIndex((hit) => isWithin(hit, element) || isWithin(element, hit));
      for (const hit of stack.slice(0, own < 0 ? 1 : own).filter(isOpaque)) covers.add(hit);
    }
  }
  const insets = [...covers].map((cover) => {
    const { x, y, width, height } = cover.getBoundingClientRect();
    const by = Math.min(1 + parseFloat(styleOf(cover).borderTopLeftRadius) / 3, width / 2, height / 2);
    return /** @type {Box} */ ([x + by, y + by, x + width - by, y + height - by]);
  });
  return [box, ...insets];
}

function readScreen() {
  const { offsetLeft, offsetTop, width, height, scale } = /** @type {VisualViewport} */ (visualViewport);
  const { scrollWidth, scrollHeight, clientWidth } = document.scrollingElement ?? document.documentElement;
  // A page that is written from right to left grows to the left.
  const left =
    -scrollX - (styleOf(document.body ?? document.documentElement).direction === "rtl" ? scrollWidth - clientWidth : 0);
  return {
    box: [offsetLeft, offsetTop, offsetLeft + width, offsetTop + height],
    scale: scale * devicePixelRatio,
    page: [left, -scrollY, left + scrollWidth, scrollHeight - scrollY],
  };
}
