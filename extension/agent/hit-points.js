// Finds where the pointer can reach an element, and whether the element is stable.

/**
 * @typedef {[number, number]} Point
 *
 * @typedef {object} Choice
 * @property {number} id
 * @property {Search | null} search What must still lead to the element.
 * @property {string | null} text What it must still say, where there is no search.
 * @property {boolean} isForKeys It is not going to be pressed.
 * @property {Point | null} [at] The one point of it that will do, from its top left.
 */

const SPREAD = [0.5, 0.25, 0.75, 0.08, 0.92];
const FINE_SPREAD = Array.from({ length: 23 }, (_, at) => (at + 0.5) / 23);
const MOVING_PROPERTIES =
  /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|(max|min)?(width|height)|offsetD|grid|flex)/i;

/**
 * The chosen element if its search still leads to it alone. A page may reuse a node for another row.
 * @param {Choice} choice
 */
function stillChosen({ id, search, text }) {
  const element = elementOf(id);
  if (!element || !search) return element && (text === null || textOf(element) === text) ? element : null;
  const matches = runSearch(search).at(-1)?.chosen ?? [];
  return matches.length === 1 && matches[0] === element ? element : null;
}

/**
 * What must be uncovered for an element to be used. A field that takes keys may be drawn by its parent alone.
 * @param {Element} element
 * @param {Choice} choice
 */
function faceOf(element, { isForKeys }) {
  const isUndrawn = (/** @type {Element} */ other) => {
    const { width, height } = other.getBoundingClientRect();
    return (
      styleOf(other).getPropertyValue("clip") !== "auto" ||
      styleOf(other).clipPath.startsWith("inset(50%") ||
      Math.min(width, height) <= 2
    );
  };
  const editor = editorOfKeyField(element);
  if (editor || !isForKeys || !isUndrawn(element) || surfacesOf(element).length > 1) return editor ?? element;
  return closest(element, (above) => !isUndrawn(above)) ?? element;
}

/**
 * Points spread over the part of a rectangle that is in view, from the middle outwards.
 * @param {DOMRect} rect
 * @param {Element} element
 * @returns {Point[]}
 */
function pointsIn(rect, element, spread = SPREAD) {
  let [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
  let [right, bottom] = [Math.min(rect.right, innerWidth), Math.min(rect.bottom, innerHeight)];
  for (let above = containerOf(element); above; above = containerOf(above)) {
    const style = styleOf(above);
    if (lendsOverflowToViewport(above) || /^(inline|contents)$/.test(style.display) || style.overflow === "visible")
      continue;
    const box = above.getBoundingClientRect();
    if (style.overflowX !== "visible") [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
    if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
  }
  if (right <= left || bottom <= top) return [];
  // Mouse events are hit-tested at whole pixels. The edges find the strip that a cover leaves free.
  const along = (/** @type {number} */ from, /** @type {number} */ to) => [
    ...new Set(
      [...spread.map((part) => from + (to - from) * part), Math.min(from + 2, to), Math.max(to - 2, from)].map(
        Math.floor,
      ),
    ),
  ];
  return along(top, bottom).flatMap((y) => along(left, right).map((x) => /** @type {Point} */ ([x, y])));
}

/** @param {Element} element */
function placeOf(element) {
  const surface = surfacesOf(element).find((candidate) => rectsOf(candidate).length) ?? element;
  const { x, y, width, height } = rectsOf(surface)[0] ?? new DOMRect();
  return steadyPlaceOf(element) ?? [x, y, width, height].map((length) => Math.round(length * 10 + 0.25)).join();
}

/**
 * A box of one pixel, where the point lies now.
 * @param {Element} element
 * @param {Point} at
 */
function rectAt(element, [x, y]) {
  return new DOMRect(rectOf(element).left + x, rectOf(element).top + y, 1, 1);
}

/**
 * The points to try, the best first. The later ones find a thin or curved shape in its box.
 * @param {Element} element
 * @param {Choice} choice
 * @returns {Generator<Point[]>}
 */
function* pointsToTry(element, { at }) {
  if (at) {
    const spot = rectAt(element, at);
    return yield pointsIn(spot, element).length ? [[spot.x, spot.y]] : [];
  }
  const steady = steadyPartOf(element);
  if (steady) return yield pointsIn(steady, element);
  yield surfacesOf(element).flatMap((surface) =>
    rectsOf(surface)
      .slice(0, 8)
      .flatMap((rect) => pointsIn(rect, surface)),
  );
  const shapes = [element, ...elementsBelow(element).slice(0, 20)].filter((one) => one instanceof SVGGeometryElement);
  yield shapes.filter(isRendered).flatMap((shape) =>
    [...SPREAD, ...FINE_SPREAD].flatMap((part) => {
      const own = shape.getTotalLength() ? shape.getPointAtLength(shape.getTotalLength() * part) : new DOMPoint();
      const { x, y } = own.matrixTransform(shape.getScreenCTM() ?? undefined);
      return pointsIn(new DOMRect(Math.round(x), Math.round(y), 1, 1), element).slice(0, 1);
    }),
  );
  const isShaped = element instanceof SVGElement || styleOf(element).clipPath !== "none" || turnOf(element).b !== 0;
  if (isShaped) yield pointsIn(rectOf(element), element, FINE_SPREAD);
}

/**
 * How an element and its nearest ancestors are shifted, and where each stands among its siblings.
 * @param {Element} element
 */
function poseOf(element) {
  const parent = parentOf(element);
  const line = [element, parent, parent && parentOf(parent)].filter((above) => above !== null);
  return line
    .map((above) => `${styleOf(above).transform} ${childrenOf(parentOf(above) ?? document).indexOf(above)}`)
    .join();
}

/**
 * @typedef {object} Aim
 * @property {Point[]} points Where a press would reach the element, the best first.
 * @property {Point[]} origins The same points, in the frame of the element.
 * @property {Point | null} inView A point of the element that is in view, covered or not.
 * @property {string} cover What lies on top at that point.
 */

/**
 * @param {{choice: Choice, wanted: number}} params
 * @returns {(Aim & {place: string, box: number[], pose: string}) | null} Null if the element has gone.
 */
function hitPoints({ choice, wanted }) {
  const chosen = elementOf(choice.id);
  if (!chosen) return null;
  const element = faceOf(chosen, choice);
  beginRest(element, choice);
  trackMotion(element);
  /** @type {Point[][]} */
  const byQuality = [[], [], []];
  /** @type {Point | null} */
  let inView = null;
  for (const tried of pointsToTry(element, choice)) {
    inView ??= tried[0] ?? null;
    for (const point of tried) {
      byQuality[hitQuality(elementAt(point), element)].push(point);
      if (byQuality[2].length >= wanted) break;
    }
    if (byQuality[1].length || byQuality[2].length) break;
  }
  const points = byQuality[2].length ? byQuality[2] : byQuality[1];
  const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
  const size = [width, height].map(Math.round);
  const isOutside = choice.at?.some((length, axis) => length >= [width, height][axis]);
  const cover = points.length || !inView ? "" : coverAt(inView, element);
  return {
    points,
    origins: points,
    inView,
    cover: isOutside ? `it is ${size.join("x")} pixels, so that point is outside it` : cover,
    place: placeOf(element),
    box: [left, top, right, bottom],
    pose: poseOf(element),
  };
}

/**
 * For a search that finds an action's element, and saves it a round trip.
 * @param {Element} element
 * @param {boolean} isForKeys
 */
function aimAt(element, isForKeys) {
  return hitPoints({ choice: { id: idOf(element), search: null, text: null, isForKeys }, wanted: 1 });
}

/**
 * @param {Point} point
 * @param {Element} element
 */
function coverAt(point, element) {
  const hit = elementAt(point);
  if (!hit) return "";
  if (isWithin(element, hit) && isInert(element)) return "it is inert";
  if (letsPointerThrough(element, hit)) return "it has pointer-events: none";
  return `it is covered by ${isWithin(element, hit) ? openingTag(hit) : coverInWords(hit)}`;
}

/**
 * Then what is hit lies under it. An open dialog may switch off the pointer for the whole page, and is the true cause.
 * @param {Element} element
 * @param {Element} hit
 */
function letsPointerThrough(element, hit) {
  const isOff = (/** @type {Element | null} */ one) => one !== null && styleOf(one).pointerEvents === "none";
  return isOff(element) && (isWithin(element, hit) || !isOff(document.body));
}

/**
 * Carries an aim from a child frame's coordinates into this frame's, and drops the points that are covered here.
 * @param {{id: number, aim: Aim}} params
 * @returns {(Aim & {place: string}) | null}
 */
function hitPointsThroughFrame({ id, aim: inner }) {
  const frame = /** @type {HTMLElement | null} */ (elementOf(id));
  if (!frame) return null;
  const outward = outwardFrom(frame);
  const isFree = inner.points.map((point) => elementAt(outward(point)) === frame);
  const [points, origins] = [inner.points.map(outward), inner.origins].map((all) => all.filter((_, at) => isFree[at]));
  const mapped = inner.inView && outward(inner.inView);
  const inView = mapped && elementAt(mapped) ? mapped : null;
  const cover = inner.cover || (points.length || !inView ? "" : coverAt(inView, frame));
  return { points, origins, inView, cover, place: isAnimated(frame) ? String(performance.now()) : placeOf(frame) };
}

/**
 * @param {HTMLElement} frame
 * @returns {(point: Point) => Point} From the coordinates of the page in it to this page's.
 */
function outwardFrom(frame) {
  const style = styleOf(frame);
  const box = frame.getBoundingClientRect();
  const turn = turnOf(frame);
  const [width, height] = [frame.offsetWidth, frame.offsetHeight];
  // Whatever scales the frame shows in its box, once the turn's share of that is taken out.
  const scaleX = box.width / (Math.abs(turn.a) * width + Math.abs(turn.c) * height);
  const scaleY = box.height / (Math.abs(turn.b) * width + Math.abs(turn.d) * height);
  const [left, top] = [
    frame.clientLeft + parseFloat(style.paddingLeft),
    frame.clientTop + parseFloat(style.paddingTop),
  ];
  return ([x, y]) => {
    const turned = turn.transformPoint({ x: left + x + 0.5 - width / 2, y: top + y + 0.5 - height / 2, w: 0 });
    return [box.left + box.width / 2 + turned.x * scaleX, box.top + box.height / 2 + turned.y * scaleY];
  };
}

/**
 * The transforms on an element and its ancestors, as one matrix.
 * @param {Element} element
 */
function turnOf(element) {
  let matrix = new DOMMatrix();
  for (let /** @type {Element?} */ above = element; above; above = parentOf(above)) {
    matrix = ownTurnOf(above).multiply(matrix);
  }
  return matrix;
}

/**
 * An animation that has just begun has not moved anything yet, so comparing places would miss it.
 * @param {Element} element
 */
function isAnimated(element) {
  const moves = (/** @type {Animation} */ { effect, playState, timeline }) => {
    if (playState !== "running" || timeline !== document.timeline || !(effect instanceof KeyframeEffect)) return false;
    const { localTime, delay, endTime } = effect.getComputedTiming();
    const [played, left] = [Number(localTime) - Number(delay), Number(endTime) - Number(localTime)];
    // One that goes on for long is judged by whether it really moves the element.
    return played >= -200 && endTime !== Infinity && !(played > 300 && left > 1500);
  };
  return closest(element, (above) => above.getAnimations().some((one) => moves(one) && changesPlace(one))) !== null;
}

/** @param {Animation} animation */
function changesPlace({ effect }) {
  const keyframes = effect instanceof KeyframeEffect ? effect.getKeyframes() : [];
  return keyframes.some((keyframe) => Object.keys(keyframe).some((name) => MOVING_PROPERTIES.test(name)));
}
