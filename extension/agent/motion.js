// Elements that move for ever, such as a button that bobs. One is stable if some part of the window stays on it.

const PHASES = 24;
const TRACK_MS = 8000;
const TRACK_GAP_MS = 400;
const MIN_STEADY_SIZE = 3;

/** Where an element was at each recent look. @type {{element: Element | null, looks: {at: number, area: Area}[]}} */
let track = { element: null, looks: [] };

/** @param {Element} element */
function trackMotion(element) {
  const at = performance.now();
  const goesOn = track.element === element && at - (track.looks.at(-1)?.at ?? 0) < TRACK_GAP_MS;
  const earlier = goesOn ? track.looks.filter((look) => at - look.at < TRACK_MS) : [];
  track = { element, looks: [...earlier, { at, area: areaOfRect(element.getBoundingClientRect()) }] };
}

function forgetMotion() {
  track = { element: null, looks: [] };
}

/**
 * Its places over a whole cycle of its endless animations, which are wound on and put back within this task.
 * @param {Element} element
 */
function placesInCycle(element) {
  /** @type {Animation[]} */
  const endless = [];
  for (let /** @type {Element?} */ above = element; above; above = parentOf(above))
    endless.push(...above.getAnimations().filter((one) => isEndless(one) && changesPlace(one)));
  const times = endless.map(({ currentTime }) => Number(currentTime));
  const places = Array.from({ length: endless.length && PHASES }, (_, phase) => {
    for (const [at, animation] of endless.entries()) {
      const { duration = 0, delay = 0 } = animation.effect?.getComputedTiming() ?? {};
      // An animation that alternates takes two iterations to come round.
      animation.currentTime = Math.max(times[at], delay) + (Number(duration) * 2 * phase) / PHASES;
    }
    return areaOfRect(element.getBoundingClientRect());
  });
  for (const [at, animation] of endless.entries()) animation.currentTime = times[at];
  return places;
}

/** @param {Animation} animation */
function isEndless({ effect, playState, timeline }) {
  return playState === "running" && timeline === document.timeline && effect?.getComputedTiming().endTime === Infinity;
}

/**
 * Its places while a script has moved it there and back, and there again.
 * @param {Element} element
 */
function placesSeen(element) {
  const places = track.element === element ? track.looks.map(({ area }) => area) : [];
  const turnsBackTwice = (/** @type {number[]} */ edges) => {
    const ways = edges.slice(1).flatMap((edge, at) => Math.sign(edge - edges[at]) || []);
    return ways.filter((way, at) => at > 0 && way !== ways[at - 1]).length >= 2;
  };
  return AXES.some((axis) => turnsBackTwice(places.map((area) => area[axis][0]))) ? places : [];
}

/**
 * The part of the window that stays on an element which moves for ever. Null for any other element.
 * @type {(element: Element) => DOMRect | null}
 */
const steadyPartOf = memo((element) => {
  const seen = placesSeen(element);
  const places = seen.length ? seen : placesInCycle(element);
  const [[left, right], [top, bottom]] = places.reduce(overlapOf, places.length ? EVERYWHERE : NOWHERE);
  const isRoomy = Math.min(right - left, bottom - top) >= MIN_STEADY_SIZE;
  return isRoomy ? new DOMRect(left, top, right - left, bottom - top) : null;
});

/**
 * It is the same whenever the element has not been moved by anything else.
 * @param {Element} element
 */
function steadyPlaceOf(element) {
  const part = steadyPartOf(element);
  if (!part) return null;
  const isWhereItWas = aimedPart && showsIn(new DOMRect(...aimedPart.middle, 0, 0), areaOfRect(part));
  if (!isWhereItWas) aimedPart = { middle: [part.x + part.width / 2, part.y + part.height / 2] };
  return `round ${aimedPart?.middle}`;
}

/** @type {{middle: Point} | null} */
let aimedPart = null;
