// A press that moves: a drag onto another element, a drag by some pixels, or a selection of text.

const MIN_DRAG_PIXELS = 12;
const MIN_HOLD_MS = 400;
const MAX_PEERS = 40;
const DROP_ROLES = wordSet("list listbox listitem region group row cell gridcell treeitem article tabpanel");

/**
 * @typedef {object} Press
 * @property {Element} element
 * @property {Subject} subject
 * @property {Point} point
 * @property {Point} at That point in the element.
 * @property {boolean} hasPlaces
 * @property {number} began
 * @property {number} [hold] The milliseconds before it moved.
 * @property {{rect: DOMRect, targets: Levels[]}[]} [peers] Things like it, as they were before it moved among them.
 */

/** @type {Press | null} */
let heldPress = null;

/** @type {(element: Element, event: PointerEvent, hasPlaces: boolean) => void} */
function beginPress(element, event, hasPlaces) {
  const [point, at] = [/** @type {Point} */ ([event.clientX, event.clientY]), pointIn(element, event)];
  heldPress = { element, subject: subjectOf(element), point, at, hasPlaces, began: event.timeStamp };
}

/** @param {MouseEvent} event */
function followPress(event) {
  const press = heldPress;
  if (!press || press.peers || (event.type !== "dragstart" && movedBy(press, event) < 3)) return;
  press.hold = event.timeStamp - press.began;
  const path = tagPathOf(press.element);
  const isPeer = (/** @type {Element} */ other) =>
    other !== press.element &&
    other.localName === press.element.localName &&
    tagPathOf(other) === path &&
    isVisible(other);
  const distance = (/** @type {Element} */ other) =>
    Math.hypot(rectOf(other).x - press.point[0], rectOf(other).y - press.point[1]);
  const peers = press.hasPlaces ? [] : elementsBelow(document).filter(isPeer);
  press.peers = peers
    .sort((one, other) => distance(one) - distance(other))
    .slice(0, MAX_PEERS)
    .map((peer) => ({ rect: rectOf(peer), targets: targetsToClick(peer, { most: 1 }) }));
}

/** @type {(press: Press, event: MouseEvent) => number} */
function movedBy({ point }, { clientX, clientY }) {
  return Math.hypot(clientX - point[0], clientY - point[1]);
}

/** @param {MouseEvent} event */
function endPress(event) {
  const press = heldPress;
  heldPress = null;
  if (!press) return;
  const { clientX: x, clientY: y } = event;
  const hasSlipped =
    event.type === "pointerup" &&
    isControl(press.element) &&
    !press.hasPlaces &&
    !usedWidget?.sliders.size &&
    press.element === meantBy(elementAt(press.point) ?? document.body) &&
    press.element === meantBy(pressedElement(/** @type {PointerEvent} */ (event)));
  const isSelecting = event.type === "pointerup" && getSelection()?.isCollapsed === false;
  const least = isRichText(press.element) && isSelecting ? 2 : MIN_DRAG_PIXELS;
  if (event.type === "pointerup" && (movedBy(press, event) <= least || hasSlipped)) return;
  // Text that is only highlighted while it is read changes nothing, and neither does a drop that nothing took.
  if (event.type === "dragend" || (isSelecting && !isRichText(press.element) && !press.hasPlaces && isHighlight(press)))
    return record({ verb: "unclick", element: press.subject.element });
  const isUnder = (/** @type {DOMRect} */ rect) =>
    x >= rect.left && x <= rect.right && y >= rect.top && y <= rect.bottom;
  const goal = press.peers?.find(({ rect }) => isUnder(rect))?.targets ?? dropZoneAt(press, event);
  const by = goal.length ? null : [Math.round(x - press.point[0]), Math.round(y - press.point[1])];
  const hold = (press.hold ?? 0) >= MIN_HOLD_MS ? Math.min(Math.round((press.hold ?? 0) / 100) * 100, 1000) : 0;
  record({ verb: "drag", ...press.subject, goal: goal[0] ?? null, by, at: by && press.at, hold_ms: hold });
}

/**
 * A thing that is dragged has moved, or shows by its cursor that it can.
 * @param {Press} press
 */
function isHighlight({ element, point, at }) {
  const { left, top } = element.getBoundingClientRect();
  const hasStayed = Math.hypot(left + at[0] - point[0], top + at[1] - point[1]) < 2;
  return hasStayed && !/grab|move|resize|pointer/.test(styleOf(element).cursor);
}

/**
 * The targets of the named box in which a drag ends, unless it began there too.
 * @param {Press} press
 * @param {MouseEvent} event
 * @returns {Levels[]}
 */
function dropZoneAt({ element, point, hasPlaces }, event) {
  const holdsStart = (/** @type {Element} */ box) => {
    const { left, right, top, bottom } = rectOf(box);
    return point[0] >= left && point[0] <= right && point[1] >= top && point[1] <= bottom;
  };
  const isTaken = event.type === "drop";
  const under = isTaken
    ? pressedElement(/** @type {any} */ (event))
    : document
        .elementsFromPoint(event.clientX, event.clientY)
        .find((one) => !isWithin(one, element) && one !== ownHost);
  for (let box = hasPlaces ? null : (under ?? null); box && !holdsStart(box); box = parentOf(box)) {
    if (!isTaken && !DROP_ROLES.has(roleOf(box)) && !box.hasAttribute(testidAttribute) && !isOutlined(box)) continue;
    // Its text changes as things are put into it.
    const targets = targetsOf(box, { most: 1, avoidsText: box.childElementCount > 0 });
    if (targets.length && !isCounted(targets[0])) return targets;
  }
  return [];
}
