// Brings the page into one and the same state for each screenshot that is compared, without changing the DOM.

// An emulated phone has either as its focus ring, depending on what its renderer has shown before.
const PHONE_RING = "rgb(229, 151, 0)";
const DESKTOP_RING = "rgb(16, 16, 16)";

/** @type {(() => void)[]} */
let unfreezers = [];

/**
 * @param {Element} element
 * @param {Keyframe} style
 */
function holdStyle(element, style) {
  const animation = element.animate([style, style], { duration: 0, fill: "both" });
  unfreezers.push(() => animation.cancel());
}

/**
 * It may be called again, for what has begun since.
 * @param {boolean} isBeyondViewport
 * @returns {string | null} What is still loading.
 */
function freeze(isBeyondViewport) {
  const elements = elementsBelow(document);
  const roots = [document, ...elements.flatMap((element) => shadowOf(element) ?? [])];
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playState !== "running" || !(animation.timeline instanceof DocumentTimeline)) continue;
    if (animation.playbackRate && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    else {
      animation.pause();
      animation.currentTime = 0;
      unfreezers.push(() => animation.playState === "paused" && animation.play());
    }
  }
  const focused = focusedElement() ?? document.documentElement;
  holdStyle(focused, { caretColor: "transparent" });
  const { outlineStyle, outlineColor } = getComputedStyle(focused);
  if (outlineStyle === "auto" && outlineColor === PHONE_RING) holdStyle(focused, { outlineColor: DESKTOP_RING });
  // Chrome takes the scrollbar away for such a screenshot, which would move what has been measured.
  if (isBeyondViewport && window === top) holdStyle(document.documentElement, { scrollbarWidth: "none" });
  const loading = elements.filter((element) => {
    if (!(element instanceof HTMLImageElement) || element.complete || !element.checkVisibility()) return false;
    if (element.loading !== "lazy") return true;
    const { top, bottom, left, right } = element.getBoundingClientRect();
    if (!isBeyondViewport) return bottom >= 0 && top <= innerHeight && right >= 0 && left <= innerWidth;
    element.loading = "eager";
    return true;
  });
  return loading.length ? "an image" : document.fonts.status === "loading" ? "a font" : null;
}

function unfreeze() {
  for (const undo of unfreezers) undo();
  unfreezers = [];
}
