// Whether the page is so calm that one frame shows an element to be at rest.
//
// Animations are asked about, and a script that moves something in each frame shows in any one frame. A timer may not
// tick between two looks, but each of its ticks changes the DOM or scrolls. So after any such change that no input of
// ours made, an element is watched for a whole further frame.

const CALM_MS = 40;

let calmSince = Infinity;
/** Our input has landed, and the runner has not asked anything since. */
let isTakingInput = false;
let hasDrawnSinceAim = false;
let aims = 0;
let wakeTimer = 0;

const stirObserver = new MutationObserver((records) => {
  if (!isTakingInput || records.some(({ attributeName }) => attributeName === "style")) noteStir();
});

/** Observing pauses for a moment, so that a page that is being built pays nothing for it. */
function noteStir() {
  calmSince = Infinity;
  stirObserver.disconnect();
  wakeTimer ||= setTimeout(awaitCalm, 10);
}

function awaitCalm() {
  [calmSince, wakeTimer] = [performance.now(), 0];
  stirObserver.observe(document, MUTATIONS);
}

/** When an element's place is read, and again when the pointer has moved. */
function awaitDrawing() {
  const number = ++aims;
  hasDrawnSinceAim = false;
  requestAnimationFrame(() => (hasDrawnSinceAim = number === aims));
}

/** The observer sees neither into shadow roots nor the pages round this one. */
function hasBeenCalm() {
  return hasDrawnSinceAim && performance.now() - calmSince > CALM_MS && window === top && allRoots().length === 1;
}

/** @param {Event} event */
function notePointerMove(event) {
  if (event.isTrusted && aims) awaitDrawing();
}

function listenForStirs() {
  addEventListener("pointermove", notePointerMove, { capture: true, passive: true });
  addEventListener("scroll", notePageScroll, { capture: true, passive: true });
}

/** @param {Event} event */
function notePageScroll({ target }) {
  if (!(target instanceof HTMLInputElement)) noteStir();
}
