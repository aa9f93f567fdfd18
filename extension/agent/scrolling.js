// Scrolls as a person could. A box whose overflow is hidden scrolls only if the page makes the wheel move it.

const WHEEL_STEP = 100;
const MAX_WHEEL_TURNS = 200;
// A page may add its wheel listener late.
const WHEEL_RETRY_MS = 1000;
const MIN_WHEEL_BOX = 20;

/** @typedef {{box: Element, axis: number, node: Node, towards: number}} Cut A box that hides a node. */

/** By axis. @type {WeakMap<Element, {moves: boolean, at: number}>[]} */
const wheelTrials = AXES.map(() => new WeakMap());
/** The boxes that have hidden something in this reading, and have not been tried with the wheel. */
const untriedCuts = memo((/** @type {Document} */ _page) =>
  AXES.map(() => /** @type {Map<Element, Cut>} */ (new Map())),
);
/** Those that made a difference to the last search. @type {Cut[]} */
let cutsToTry = [];

/** @type {(box: Element, axis: number) => boolean} */
const movesByWheel = (box, axis) =>
  wheelTrials[axis].get(box)?.moves || (assumed.wheelMoves && isUntried(box, axis) && mayMoveByWheel(box));

/** @type {(box: Element, axis: number) => boolean} */
function isUntried(box, axis) {
  const trial = wheelTrials[axis].get(box);
  return !trial || (!trial.moves && performance.now() - trial.at > WHEEL_RETRY_MS);
}

/** @param {Element} box */
const mayMoveByWheel = (box) => portOf(box).every((span) => lengthOf(span) >= MIN_WHEEL_BOX);

/**
 * @param {Node} node
 * @param {DOMRect} rect Where it is, out of sight.
 * @param {Element[]} boxes Those round it.
 */
function noteCut(node, rect, boxes) {
  for (const box of boxes) {
    if (!mayMoveByWheel(box)) return;
    for (const [axis, [from, to]] of areaOfRect(rect).entries()) {
      const port = portOf(box)[axis];
      const towards = to > port[1] ? 1 : from < port[0] ? -1 : 0;
      if (towards && overflowOf(box)[axis] === "hidden" && isUntried(box, axis))
        untriedCuts(document)[axis].set(box, { box, axis, node, towards });
    }
  }
}

/**
 * Whether a search would end otherwise if the wheel moved the boxes that hide something. No other box is tried, since
 * the wheel may zoom a map.
 * @param {Search} search
 * @param {{all: Element[]}[]} found
 */
function dependsOnWheel(search, found) {
  const cuts = untriedCuts(document).flatMap((byBox) => [...byBox.values()]);
  if (!cuts.length || !found.length) return false;
  const readsText = search.read.some((fact) => fact.endsWith("text"));
  const summary = (/** @type {{all: Element[]}[]} */ levels) =>
    new Map(levels.flatMap(({ all }) => all).map((element) => [element, readsText ? textOf(element) : ""]));
  const sure = summary(found);
  const possible = assuming({ wheelMoves: true }, () => summary(runSearch(search)));
  const differing = [...possible.keys()].filter((element) => possible.get(element) !== sure.get(element));
  cutsToTry = cuts.filter(({ box }) => differing.some((element) => isWithin(element, box) || isWithin(box, element)));
  return cutsToTry.length > 0;
}

/**
 * @param {Element} box
 * @param {number} axis
 * @param {number} delta
 */
function turnWheel(box, axis, delta) {
  afresh(() => {
    const [clientX, clientY] = portOf(box).map(([from, to]) => (from + to) / 2);
    const hit = elementAt([clientX, clientY]);
    const init = {
      clientX,
      clientY,
      [axis ? "deltaY" : "deltaX"]: delta,
      bubbles: true,
      cancelable: true,
      composed: true,
    };
    const target = hit && isWithin(hit, box) ? hit : (box.firstElementChild ?? box);
    // Smooth-scrolling libraries fix a box over the whole window, and move its content as the page scrolls.
    if (
      target.dispatchEvent(new WheelEvent("wheel", init)) &&
      axis &&
      isFixed(box) &&
      rectOf(box).width > innerWidth * 0.9
    )
      scrollBy({ top: delta, behavior: "instant" });
  });
}

/** @param {Cut} cut */
function placeInBox({ box, axis, node }) {
  const rect = node instanceof Element ? node.getBoundingClientRect() : rectsOfText(node)[0];
  return afresh(() => (rect && node.isConnected ? areaOfRect(rect)[axis][0] : NaN) - portOf(box)[axis][0]);
}

/** Turns the wheel over each box that matters, and turns it back. */
async function tryWheel() {
  for (const cut of cutsToTry.splice(0)) {
    const { box, axis, towards } = cut;
    // What moves by itself, as a ticker does, proves nothing.
    const first = placeInBox(cut);
    await nextTurn();
    const [before, { top }, { scrollLeft, scrollTop }] = [
      placeInBox(cut),
      box.getBoundingClientRect(),
      scrollerOf(box),
    ];
    turnWheel(box, axis, towards * WHEEL_STEP);
    await nextTurn();
    await nextFrame();
    // A list that draws its rows anew has dropped the node, and its offset tells.
    const hasScrolled = scrollerOf(box).scrollLeft !== scrollLeft || scrollerOf(box).scrollTop !== scrollTop;
    const moves = first === before && (hasScrolled || (before - placeInBox(cut)) * towards >= 1);
    if (moves || box.getBoundingClientRect().top !== top) {
      turnWheel(box, axis, -towards * WHEEL_STEP);
      await nextTurn();
      scrollerOf(box).scrollTo({ left: scrollLeft, top: scrollTop, behavior: "instant" });
    }
    wheelTrials[axis].set(box, { moves, at: performance.now() });
  }
}

/**
 * How far content must move for a span to lie at the start, the centre or the end of another.
 * @param {Span} span
 * @param {Span} port
 * @param {ScrollLogicalPosition} alignment
 */
function shiftFor(span, port, alignment) {
  const share = alignment === "start" ? 0 : alignment === "end" ? 1 : 0.5;
  return span[0] + lengthOf(span) * share - (port[0] + lengthOf(port) * share);
}

/**
 * Scrolls each box round an element, from the inside.
 * @param {Element} element
 * @param {ScrollLogicalPosition} alignment
 * @param {() => Area} place The part of it that is to be shown.
 * @returns {Promise<Box>} Where that part is then.
 */
async function bringIntoView(element, alignment, place) {
  const boxes = afresh(() => boxesRoundBox(element));
  /** What the boxes further in leave of it. */
  const shownIn = (/** @type {number} */ depth) =>
    boxes.slice(0, depth).reduce((area, box) => {
      const port = portOf(box).map((span, axis) => (overflowOf(box)[axis] === "visible" ? EVERYWHERE[axis] : span));
      return overlapOf(area, port).every((span) => lengthOf(span) > 0) ? overlapOf(area, port) : area;
    }, place());
  for (const [depth, box] of boxes.entries()) {
    for (const axis of AXES) {
      const shift = () => afresh(() => shiftFor(shownIn(depth)[axis], portOf(box)[axis], alignment));
      const [overflow, scale] = afresh(() => [overflowOf(box)[axis], scaleOf(box)]);
      if (overflow === "scroll")
        scrollerOf(box).scrollBy({ [axis ? "top" : "left"]: shift() / +scale, behavior: "instant" });
      else if (wheelTrials[axis].get(box)?.moves) await wheelBy(box, axis, shift);
    }
  }
  const [[left, right], [top, bottom]] = afresh(() => shownIn(boxes.length));
  return [left, top, right, bottom];
}

/**
 * @param {Element} box
 * @param {number} axis
 * @param {() => number} shift How far there is still to go.
 */
async function wheelBy(box, axis, shift) {
  const near = afresh(() => lengthOf(portOf(box)[axis]) / 4);
  for (let turns = 0, left = shift(); turns < MAX_WHEEL_TURNS && Math.abs(left) > near; turns++) {
    turnWheel(box, axis, left / 2);
    await nextTurn();
    await nextFrame();
    if (Math.abs(shift()) >= Math.abs(left)) return;
    left = shift();
  }
}

/** @param {{id: number, alignment: ScrollLogicalPosition, at: Point | null}} params */
function scrollToElement({ id, alignment, at }) {
  const element = elementOf(id);
  forgetMotion();
  if (element && (at || isMarker(element)))
    return bringIntoView(element, alignment, () => areaOfRect(rectAt(element, at ?? [0, 0])));
  let surface = element && (surfacesOf(element).find(isVisible) ?? closest(element, isVisible));
  if (surface instanceof HTMLAreaElement) surface = imagesOfArea(surface)[0];
  while (surface && styleOf(surface).display === "contents") {
    surface = elementsBelow(surface).find((inner) => isVisible(inner) && hasBox(inner)) ?? closest(surface, hasBox);
  }
  const shown = surface;
  return shown && bringIntoView(shown, alignment, () => areaOfRect(rectOf(shown)));
}

/**
 * An element with nothing to show, at which a page loads more.
 * @param {Element} element
 */
function isMarker(element) {
  const isDrawn = isRendered(element) && styleOf(element).display !== "contents" && !isTransparent(element);
  const { width, height } = rectOf(element);
  const isEmpty = !textIfShown(element) && !isControl(element) && !elementsBelow(element).some(isControl);
  if (!isDrawn || Math.min(width, height) > 1 || !isEmpty || isVisible(element)) return false;
  return showsIn(
    rectOf(element),
    areaForBox(element).map(([from, to]) => [from - 2, to + 2]),
  );
}

/**
 * Scrolls a list to its end, where it may load more rows.
 * @param {Search} search Its levels are the scopes.
 * @returns {Promise<boolean>} Whether anything moved.
 */
async function scrollToEnd(search) {
  const hasRoom = (/** @type {Element} */ box) => overflowOf(box)[1] === "scroll" && scrollRoomOf(box, 1)[1] >= 1;
  const boxes = (runSearch(search).at(-1)?.chosen ?? []).flatMap((scope) => {
    const inner = elementsBelow(scope).filter((box) => isRendered(box) && hasRoom(box));
    return inner.length ? inner : boxesRound(scope).slice(0, 1).filter(hasRoom);
  });
  for (const box of boxes) scrollerOf(box).scrollBy({ top: scrollRoomOf(box, 1)[1], behavior: "instant" });
  if (boxes.length) await nextTurn();
  return boxes.length > 0;
}

/**
 * A page may slide or fade its content in only once it is scrolled to.
 * @param {Search} search
 */
async function scrollTowardsHidden(search) {
  const found = runSearch({ ...search, rules: { ...search.rules, takesHidden: true } }).at(-1)?.chosen ?? [];
  const [element, another] = found.filter((one) => isRendered(one) && hasBox(one));
  if (!element || another) return;
  const [down, reach] = [areaOfRect(rectOf(element))[1], areaForBox(element)[1]];
  const isScrolledAway = (down[0] >= innerHeight || down[1] <= 0) && down[0] < reach[1] && down[1] > reach[0];
  // Sideways it stays where it is, since that is where the element comes from.
  if (isScrolledAway) await bringIntoView(element, "center", () => [[0, innerWidth], areaOfRect(rectOf(element))[1]]);
}

/**
 * Goes on where a child frame's scrolling has ended.
 * @param {{id: number, box: Box, alignment: ScrollLogicalPosition}} params
 */
function scrollToFrame({ id, box, alignment }) {
  const frame = elementOf(id);
  const place = () => {
    const [left, top, right, bottom] = boxThroughFrame({ id, box }) ?? box;
    return areaOfRect(new DOMRect(left, top, right - left, bottom - top));
  };
  return frame && bringIntoView(frame, alignment, place);
}

/**
 * For an element that is in the viewport, but not on a phone's screen. No other call moves the screen within it.
 * @param {number} id
 */
function panTo(id) {
  const element = elementOf(id);
  element?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  if (element) FIREFOX?.panTo(element);
}
