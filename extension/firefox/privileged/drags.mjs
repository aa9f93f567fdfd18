// HTML5 drags. Firefox leaves a drag to the system, which knows nothing of the driver's mouse, and with no window it
// has no drags at all. So the real `dragstart` is taken over, and the events after it are sent from here.

const EFFECTS = { copy: ["copy"], move: ["move"], link: ["link"], copyMove: ["move", "copy"] };
Object.assign(EFFECTS, { copyLink: ["copy", "link"], linkMove: ["move", "link"], none: [] });
const ANY_EFFECT = ["move", "copy", "link"];

/** @type {{source: Element | null, data: DataTransfer, over: Element | null, effect: string} | null} */
let drag = null;
/** The button is still down when a drag ends, and a page never hears of its release. */
let isHidingRelease = false;

/**
 * @param {EventTarget} tab
 * @param {(window: Window) => void} onStart
 */
export function listenForDrags(tab, onStart) {
  const start = (event) => {
    if (event.defaultPrevented) return;
    const source = event.composedTarget;
    drag = { source, data: event.dataTransfer.mozCloneForEvent("drop"), over: null, effect: "none" };
    event.preventDefault();
    const window = source.ownerDocument.defaultView;
    const pointer = { bubbles: true, composed: true, pointerType: "mouse", isPrimary: true };
    source.dispatchEvent(new window.PointerEvent("pointercancel", pointer));
    onStart(window);
  };
  // The system group comes after all of the page's listeners.
  tab.addEventListener("dragstart", start, { mozSystemGroup: true });
  const hide = (event) => {
    isHidingRelease &&= !/move|down/.test(event.type);
    if (!isHidingRelease) return;
    event.stopImmediatePropagation();
    event.preventDefault();
  };
  for (const type of ["pointerup", "mouseup", "click", "pointermove", "pointerdown"])
    tab.addEventListener(type, hide, true);
}

/**
 * Through frames and shadow roots. The point is given in the window of the element that is found.
 * @param {Window} window
 * @param {number} x
 * @param {number} y
 */
function hitAt(window, x, y) {
  let element = window.document.elementFromPoint(x, y);
  for (let inner; (inner = element?.openOrClosedShadowRoot?.elementFromPoint(x, y)); element = inner)
    if (inner === element || inner.getRootNode().isUAWidget?.()) break;
  if (!element?.contentWindow) return { element, x, y };
  const [{ p1 }] = element.getBoxQuads({ box: "content" });
  const scale = element.getBoundingClientRect().width / element.offsetWidth;
  return hitAt(element.contentWindow, (x - p1.x) / scale, (y - p1.y) / scale);
}

/**
 * Gives the effect with which the page accepts the drag, which it does by cancelling the event.
 * @param {string} type
 * @param {Element | null} target
 * @param {{x: number, y: number}} point
 * @param {string} effect
 * @param {Element | null} relatedTarget
 */
function send(type, target, { x, y }, effect, relatedTarget = null) {
  const window = target?.ownerDocument.defaultView;
  if (!window) return "none";
  const dataTransfer = drag.data.mozCloneForEvent(type);
  dataTransfer.dropEffect = effect;
  const cancelable = type !== "dragleave" && type !== "dragend";
  const place = { clientX: x, clientY: y, screenX: x + window.mozInnerScreenX, screenY: y + window.mozInnerScreenY };
  const given = { bubbles: true, composed: true, cancelable, view: window, relatedTarget, dataTransfer };
  const event = new window.DragEvent(type, { ...place, ...given, buttons: Number(cancelable) });
  return target.dispatchEvent(event) ? "none" : dataTransfer.dropEffect;
}

/** @param {Window} window */
export function dragCalls(window) {
  return {
    openFile: (path, then, fail) => void window.File.createFromFileName(path).then(then, () => fail()),

    dragData(data) {
      drag = { source: null, data: data.mozCloneForEvent("drop"), over: null, effect: "none" };
    },

    dragTo(x, y) {
      if (!drag) return;
      const [hit, before] = [hitAt(window, x, y), drag.over];
      const allowed = EFFECTS[drag.data.effectAllowed] ?? ANY_EFFECT;
      const offered = allowed[0] ?? "none";
      send("drag", drag.source, hit, "none");
      drag.over = hit.element;
      if (hit.element !== before) {
        send("dragenter", hit.element, hit, offered, before);
        send("dragleave", before, hit, "none", hit.element);
      }
      const chosen = send("dragover", hit.element, hit, offered);
      drag.effect = allowed.includes(chosen) ? chosen : "none";
    },

    endDrag(x, y, drops) {
      if (!drag) return;
      const hit = hitAt(window, x, y);
      const effect = drops ? drag.effect : "none";
      send(effect === "none" ? "dragleave" : "drop", drag.over, hit, effect);
      send("dragend", drag.source, hit, effect);
      [drag, isHidingRelease] = [null, drag.source !== null];
    },
  };
}
