// Tells the runner when the answer to its last search changes, so that it need not poll.

const MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };
const CHANGE_EVENTS = wordSet(`
  input change focusin focusout toggle scroll resize load error DOMContentLoaded readystatechange transitionend
  animationend`);
// A script that sets a field's value, edits a stylesheet or attaches a shadow root causes no event or mutation.
const UNSEEN_CHANGE_MS = 100;
// An off-screen frame from another site gets no animation frames.
const STALLED_FRAME_MS = 50;
const ARRIVAL_MS = 2000;
const BUSY_MS = 300;
const MAX_TOUCHED = 10_000;

/** @returns {Promise<void>} */
function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, STALLED_FRAME_MS * 5);
    requestAnimationFrame(() => resolve(clearTimeout(timer)));
  });
}

/** Lets the page's timers run that are due. A hidden page's may be held back for a second. */
async function dueTimers() {
  if (!document.hidden && pageUsesTimers()) await new Promise((resolve) => setTimeout(resolve));
}

/** Lets the page do what it has put off to a frame callback or a timer. */
async function nextTurn() {
  await nextFrame();
  await new Promise((resolve) => setTimeout(resolve));
}

/** Lets the page draw what it has just got. A framework spreads that over many short tasks. */
async function awaitIdle(/** @type {boolean} */ isAfterLoad) {
  // On a quiet page it is enough that the tasks which are waiting have run.
  if (!isAfterLoad && !canSomethingMove()) return scheduler.postTask(() => {}, { priority: "background" });
  await nextTurn();
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: BUSY_MS }));
}

/**
 * Waits for the animations that may be bringing a hidden match into sight, as a toast slides in.
 * @param {Search} search
 * @returns {Promise<boolean>} Whether there were any.
 */
async function awaitArrivals(search) {
  const isBrief = (/** @type {Animation} */ { effect, playState }) => {
    const { endTime, localTime } = effect?.getComputedTiming() ?? {};
    return playState === "running" && Number(endTime) - Number(localTime) <= ARRIVAL_MS;
  };
  const running = allRoots().flatMap((root) => root.getAnimations().filter(isBrief));
  if (!running.length) return false;
  const levels = search.levels.map((level) => ({ ...level, index: null }));
  const hidden = runSearch({ ...search, levels, rules: { ...search.rules, takesHidden: true } }).at(-1)?.chosen ?? [];
  const bringing = running.filter(({ effect }) => {
    const moved = effect instanceof KeyframeEffect && effect.target;
    return moved && hidden.some((match) => isRendered(match) && isWithin(match, moved));
  });
  const limit = new Promise((resolve) => setTimeout(resolve, bringing.length ? ARRIVAL_MS : 0));
  await Promise.race([Promise.allSettled(bringing.map(({ finished }) => finished)), limit]);
  return bringing.length > 0;
}

/**
 * @typedef {object} Watching
 * @property {number} token Names this watch in its reports.
 * @property {"change" | "stir" | "frames"} mode Report the first change of the answer, the first sign of any
 *   change in the page, or every change of the answer in any frame that is drawn.
 */

class Watch {
  /** @type {Watch | null} */
  static current = null;
  #isDue = false;
  #hasEnded = new AbortController();
  #mutations = new MutationObserver(() => this.#sampleSoon());
  // Observing anew makes it fire after layout, when all of a frame's callbacks and animations have had their say.
  #layout = new ResizeObserver(() => this.#sample());
  #timer = setInterval(() => this.#sampleSoon(), UNSEEN_CHANGE_MS);
  #stallTimer = 0;
  #restsUntil = 0;
  #search;
  #watching;
  #last;

  /**
   * @param {Search} search
   * @param {Watching} watching
   * @param {unknown} answer
   */
  constructor(search, watching, answer) {
    this.#search = search;
    this.#watching = watching;
    this.#last = JSON.stringify(answer);
    for (const type of CHANGE_EVENTS) {
      addEventListener(type, () => this.#sampleSoon(), { capture: true, passive: true, signal: this.#hasEnded.signal });
    }
    this.#observeRoots();
    if (watching.mode === "frames") this.#sampleSoon();
  }

  end() {
    this.#hasEnded.abort();
    this.#mutations.disconnect();
    this.#layout.disconnect();
    clearInterval(this.#timer);
    clearTimeout(this.#stallTimer);
  }

  #observeRoots() {
    for (const root of allRoots()) this.#mutations.observe(root, MUTATIONS);
  }

  // What a script builds and takes down between two frames is never seen, so sampling waits for the frame.
  #sampleSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    // A search that takes longer than a frame would leave a loading page no time. A flash must be seen all the same.
    const rest = this.#watching.mode === "frames" ? 0 : this.#restsUntil - performance.now();
    this.#stallTimer = setTimeout(() => this.#sample(), rest > 0 ? rest : STALLED_FRAME_MS);
    if (rest > 0) return;
    requestAnimationFrame(() => {
      if (this.#hasEnded.signal.aborted) return;
      if (this.#watching.mode !== "frames" || !document.documentElement) return this.#sample();
      this.#isDue = true;
      this.#layout.disconnect();
      this.#layout.observe(document.documentElement, { box: "device-pixel-content-box" });
    });
  }

  #sample() {
    if (this.#hasEnded.signal.aborted || !this.#isDue) return;
    this.#isDue = false;
    clearTimeout(this.#stallTimer);
    const { token, mode } = this.#watching;
    afresh(() => {
      const began = performance.now();
      const answer = mode === "stir" ? null : query(this.#search);
      const took = performance.now() - began;
      this.#restsUntil = took > REST_MS ? performance.now() + Math.min(took * 2, BUSY_MS) : 0;
      const serialised = JSON.stringify(answer);
      if (serialised !== this.#last) {
        this.#last = serialised;
        report("seen", mode === "frames" ? { token, answer } : {});
        if (mode !== "frames") return this.end();
      }
      this.#observeRoots();
      if (mode === "frames") this.#sampleSoon();
    });
  }
}

function endWatch() {
  Watch.current?.end();
  Watch.current = null;
}

/** @param {{search: Search, watching: Watching | null, recording: Recording | null}} params */
function queryAndWatch({ search, watching, recording }) {
  const answer = query(search);
  if (watching) {
    endWatch();
    Watch.current = new Watch(search, watching, answer);
  }
  const isRecorded = recording && !isCountOnly && (answer.state === "ready" || recording === "whole");
  return isRecorded ? { ...answer, record: recordOfPage(recording) } : answer;
}

/** The nodes that changed since the last input. @type {Set<Node>} */
const touchedNodes = new Set();
/** Those with a changed attribute, which says nothing of what lies in them. @type {Set<Node>} */
const restyledNodes = new Set();
const touchObserver = new MutationObserver((records) => {
  for (const { type, target, addedNodes, attributeName } of records) {
    if (type === "attributes") restyledAt = performance.now();
    // An editor is read-only while its dialog is open, and takes in what the dialog gave before it is editable again.
    if (type !== "attributes" || attributeName === "contenteditable") noteEditorChange(target);
    const isRestyled = type === "attributes" && !/^(hidden|open)$/.test(attributeName ?? "");
    for (const node of type === "childList" ? addedNodes : [target])
      (isRestyled ? restyledNodes : touchedNodes).add(node);
  }
  if (touchedNodes.size + restyledNodes.size > MAX_TOUCHED) {
    touchObserver.disconnect();
    isObserving = false;
  }
});
let isObserving = false;
let restyledAt = -Infinity;

/** A socket or a worker can move an element with no timer, and then its style keeps changing. */
function mayBeRestyling() {
  return !isObserving || performance.now() - restyledAt < UNSEEN_CHANGE_MS;
}

function restartTouches() {
  touchedNodes.clear();
  restyledNodes.clear();
  touchObserver.disconnect();
  touchObserver.observe(document, MUTATIONS);
  // What was going on before cannot be known.
  if (!isObserving) restyledAt = performance.now() - UNSEEN_CHANGE_MS + REST_MS;
  isObserving = true;
}

/**
 * Whether the page changed this element in answer to the last input.
 * @param {Element} element
 */
function isTouched(element) {
  const holdsTouchedText = childrenOf(element).some((child) => child instanceof Text && touchedNodes.has(child));
  return (
    holdsTouchedText || restyledNodes.has(element) || closest(element, (above) => touchedNodes.has(above)) !== null
  );
}
