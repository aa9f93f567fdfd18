// Where on the page a person can see something, or can scroll to it. Clips narrow that area and scrolling widens it.

/**
 * @typedef {[number, number]} Span
 * @typedef {Span[]} Area In the viewport's coordinates. Axis 0 is across, and axis 1 is down.
 */

const AXES = [0, 1];
/** @type {Area} */
const EVERYWHERE = AXES.map(() => [-Infinity, Infinity]);
/** @type {Area} */
const NOWHERE = AXES.map(() => [Infinity, -Infinity]);
const NEVER_CLIPS = /^(inline|contents|table-(row|header|footer|column).*)$/;

/** What the current reading takes for granted. */
let assumed = { wheelMoves: false, noScrollLock: false };
/**
 * What the parent's page does to this frame, which no style here shows.
 * @typedef {{is_unscrollable: boolean, area: Area | null}} FrameLimits
 * @type {FrameLimits | null}
 */
let frameLimits = null;

/**
 * @template T
 * @param {Partial<typeof assumed>} facts
 * @param {() => T} read
 */
function assuming(facts, read) {
  const before = assumed;
  assumed = { ...before, ...facts };
  try {
    return afresh(read);
  } finally {
    assumed = before;
  }
}

/**
 * @param {DOMRect} rect
 * @returns {Area}
 */
function areaOfRect({ left, right, top, bottom }) {
  return [
    [left, right],
    [top, bottom],
  ];
}

/** @type {(one: Area, other: Area) => Area} */
const overlapOf = (one, other) =>
  other === EVERYWHERE ? one : one.map(([from, to], at) => [Math.max(from, other[at][0]), Math.min(to, other[at][1])]);

/** @param {Span} span */
const lengthOf = ([from, to]) => to - from;

/** @param {Area} area */
const isSliver = (area) => area.some((span) => lengthOf(span) <= 1);

const rectOf = memo((/** @type {Element} */ element) => element.getBoundingClientRect());

/** @param {CSSStyleDeclaration} style */
function holdsFixedBoxes(style) {
  const { transform, translate, scale, rotate, perspective, filter, backdropFilter } = style;
  return (
    [transform, translate, scale, rotate, perspective, filter, backdropFilter].some((value) => value !== "none") ||
    /paint|layout|strict|content/.test(style.contain) ||
    /transform|perspective|filter/.test(style.willChange)
  );
}

/** @param {Element} element */
const isInTopLayer = (element) => is(element, ":modal, :popover-open");

/** The next ancestor whose overflow can clip this element. Positioned boxes escape those in between. */
const containerOf = memo((/** @type {Element} */ element) => {
  const { position } = styleOf(element);
  if ((position !== "absolute" && position !== "fixed") || styleOf(element).display === "contents")
    return parentOf(element);
  if (isInTopLayer(element)) return null;
  return closest(parentOf(element), (above) => {
    const style = styleOf(above);
    return (position === "absolute" && style.position !== "static") || holdsFixedBoxes(style);
  });
});

/**
 * The boxes whose overflow applies to what is in an element, from the inside. The root stands for the page, and is
 * missing for what is fixed to the window.
 * @param {Element} element
 */
function boxesRound(element) {
  const boxes = [];
  let outermost = element;
  for (let /** @type {Element?} */ above = element; above; above = containerOf(above)) {
    if (!lendsOverflowToViewport(above) && overflowOf(above).some((kind) => kind !== "visible")) boxes.push(above);
    outermost = above;
  }
  return isFixed(outermost) ? boxes : [...boxes, document.documentElement];
}

/**
 * Those whose overflow applies to the element's own box.
 * @param {Element} element
 */
function boxesRoundBox(element) {
  const container = containerOf(element);
  return container ? boxesRound(container) : isFixed(element) ? [] : [document.documentElement];
}

/**
 * Itself or its nearest ancestor that makes a box.
 * @param {Element | null} element
 */
function closestBox(element) {
  return closest(element, (above) => styleOf(above).display !== "contents");
}

/** @param {Element} element */
function isFixed(element) {
  return styleOf(element).position === "fixed" && !(isPageRoot(element) && isScrollLocked(element));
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

/** @type {(box: Element) => ("visible" | "hidden" | "scroll")[]} */
const overflowOf = memo((box) => {
  if (box === document.documentElement) {
    const style = styleOf(document.body && lendsOverflowToViewport(document.body) ? document.body : box);
    const isCut = (/** @type {string} */ value) =>
      frameLimits?.is_unscrollable || value === "hidden" || value === "clip";
    return [style.overflowX, style.overflowY].map((value) => (isCut(value) ? "hidden" : "scroll"));
  }
  const style = styleOf(box);
  const clipsAll = /paint|strict|content/.test(style.contain);
  const canClip = () =>
    box instanceof HTMLElement
      ? !NEVER_CLIPS.test(style.display)
      : box instanceof SVGSVGElement && !box.ownerSVGElement;
  if ((style.overflow === "visible" && !clipsAll) || !canClip()) return ["visible", "visible"];
  return [style.overflowX, style.overflowY].map((value) =>
    value === "auto" || value === "scroll" ? "scroll" : value !== "visible" || clipsAll ? "hidden" : "visible",
  );
});

/**
 * The part of a box through which its content shows.
 * @param {Element} box
 * @returns {Area}
 */
function portOf(box) {
  if (box === document.documentElement) return areaOfRect(new DOMRect(0, 0, innerWidth, innerHeight));
  const [{ left, right, top, bottom }, style] = [rectOf(box), styleOf(box)];
  return [
    [left + parseFloat(style.borderLeftWidth), right - parseFloat(style.borderRightWidth)],
    [top + parseFloat(style.borderTopWidth), bottom - parseFloat(style.borderBottomWidth)],
  ];
}

/** @param {Element} box */
function scrollerOf(box) {
  return box === document.documentElement ? (document.scrollingElement ?? box) : box;
}

/**
 * How many of the viewport's pixels one of the box's own makes.
 * @param {Element} box
 */
function scaleOf(box) {
  const isScaled = box instanceof HTMLElement && box !== document.documentElement && box.offsetWidth > 0;
  return isScaled ? rectOf(box).width / box.offsetWidth : 1;
}

/**
 * How far a box can be scrolled back and on.
 * @param {Element} box
 * @param {number} axis
 * @returns {Span}
 */
function scrollRoomOf(box, axis) {
  const scroller = scrollerOf(box);
  const [offset, range] = axis
    ? [scroller.scrollTop, scroller.scrollHeight - scroller.clientHeight]
    : [scroller.scrollLeft, scroller.scrollWidth - scroller.clientWidth];
  const back = offset < 0 || (offset === 0 && beginsAtItsEnd(box, axis)) ? range + offset : offset;
  return [back * scaleOf(box), (range - back) * scaleOf(box)];
}

/**
 * @param {Element} box
 * @param {number} axis
 */
function beginsAtItsEnd(box, axis) {
  const style = styleOf(box === document.documentElement ? (document.body ?? box) : box);
  const isMainAxis = style.flexDirection.startsWith(axis ? "column" : "row");
  const isReversed =
    style.display.endsWith("flex") && /reverse/.test(isMainAxis ? style.flexDirection : style.flexWrap);
  return isReversed !== (axis === 0 && (style.direction === "rtl" || style.writingMode.endsWith("-rl")));
}

/**
 * The area for a box's content, given the area for the box.
 * @param {Element} box
 * @param {Area} outer
 * @returns {Area}
 */
function areaThrough(box, outer) {
  const overflow = overflowOf(box);
  if (overflow.every((kind) => kind === "visible")) return outer;
  const whole = portOf(box);
  const port = overlapOf(outer, whole);
  if (AXES.some((axis) => overflow[axis] !== "visible" && lengthOf(port[axis]) <= 1)) return NOWHERE;
  return AXES.map((axis) => {
    if (overflow[axis] === "visible") return outer[axis];
    if (overflow[axis] === "hidden")
      return movesByWheel(box, axis) || (axis && isScrollLocked(box)) ? EVERYWHERE[axis] : port[axis];
    const [back, on] = scrollRoomOf(box, axis);
    // Content that has not been laid out yet lies past the range, which grows as a person scrolls there.
    const grows = on > 0 && port[axis][1] >= whole[axis][1];
    return [port[axis][0] - back, grows ? Infinity : port[axis][1] + on];
  });
}

/** @type {(element: Element) => Area} */
const areaForBox = memo((element) => {
  const container = containerOf(element);
  const root = document.documentElement;
  const shown = frameLimits?.area ?? EVERYWHERE;
  const area = container
    ? areaForContent(container)
    : isFixed(element)
      ? overlapOf(portOf(root), shown)
      : areaThrough(root, shown);
  // A clip path holds for a positioned box too. The two scroll apart, so only one that leaves nothing is sure to hide it.
  const isShut = (/** @type {Element} */ above) => above === container || isSliver(clipOf(above));
  const escapes = container !== parentOf(element) && !isInTopLayer(element);
  return escapes && closest(parentOf(element), isShut) !== container ? NOWHERE : overlapOf(area, clipOf(element));
});

/** @type {(element: Element) => Area} */
const areaForContent = memo((element) =>
  lendsOverflowToViewport(element) ? areaForBox(element) : areaThrough(element, areaForBox(element)),
);

/**
 * Whether a box stands still only because a dialog or a menu is open. What it holds is still there for an absence check.
 * @param {Element} box
 */
function isScrollLocked(box) {
  if (!assumed.noScrollLock || (!isPageRoot(box) && rectOf(box).height < innerHeight / 2)) return false;
  return overlaysOf(document).some((overlay) => isPageRoot(box) || !isWithin(box, overlay));
}

const overlaysOf = memo((/** @type {Document} */ page) => {
  const isBackdrop = (/** @type {Element} */ element) =>
    rectOf(element).width >= innerWidth - 20 &&
    rectOf(element).height >= innerHeight - 20 &&
    styleOf(element).position === "fixed" &&
    !isPageRoot(element);
  const backdrop = closest(page.elementFromPoint(1, 1), isBackdrop);
  const popUps = elementsBelow(page).filter(
    (element) =>
      is(element, "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox]") &&
      element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  return backdrop ? [backdrop, ...popUps] : popUps;
});
