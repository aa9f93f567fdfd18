// What the runner may ask of this frame.

/** @type {Record<string, (params: any) => unknown>} */
const METHODS = {
  query: queryAndWatch,
  queryEach,
  beginSweep,
  endSweep,
  stopWatching() {
    endWatch();
    disarm();
  },
  outline,
  pageView,
  describe(/** @type {{id: number, rules: Rules}} */ { id, rules }) {
    const element = elementOf(id);
    return element && describe(element, rules);
  },
  textOfActivation,
  hasReacted,
  readInvalidFields,
  readHeadings,
  obstacleTo,
  fingerprintOne,
  fingerprintCandidates,
  selectorsFor,
  readChecked(/** @type {number} */ id) {
    const element = elementsById.get(id)?.deref();
    return element ? { state: checkedState(element), is_there: element.isConnected } : null;
  },
  exists: (/** @type {number} */ id) => elementOf(id) !== null,
  isStillChosen: (/** @type {Choice} */ choice) => stillChosen(choice) !== null,
  isDragging,
  hitPoints,
  hitPointsThroughFrame,
  boxOf,
  coverBox,
  boxThroughFrame,
  scroll: scrollToElement,
  scrollToFrame,
  panTo,
  tryWheel,
  virtualLists,
  scrollListTo,
  readList,
  placesInList,
  noteWholeList,
  loadLazyFrame,
  awaitIdle,
  awaitArrivals,
  isBannerApart,
  userAgent: () => navigator.userAgent,
  scrollTowardsHidden,
  nextFrame,
  nextTurn,
  dueTimers,
  awaitStableAndArm,
  awaitTapEnd,
  disarm,
  letAllInputThrough: (/** @type {boolean} */ open) => void (isOpen = open),
  /** The page stays, and the runner goes. */
  leave() {
    METHODS.stopWatching(null);
    METHODS.clearScene?.(null);
    ownHost?.remove();
    isOpen = true;
  },
  focusForKeys,
  readFocus,
  awaitKeysAtFocus,
  readField,
  copiedFrom,
  pasteLines,
  awaitNextBox,
  readSelection,
  setPicked,
  selectNative,
  openNative,
  leaveCoveringField,
  readChoices,
  readSlider,
  writeClipboard,
  awaitPaste,
  readPaste,
  watchPaste,
  wasPasteIgnored,
  readDrop,
  scrollToEnd,
  scrollList,
  keepWhole,
  mask,
  maskWhole,
  unmask,
  stillFor,
  pageSnapshot,
  inspect,
  runAxe,
  boxInView,
  targetsFor,
  readScreen,
  freeze,
  unfreeze,
  shownBoxOf,
  boxesOfMask,
  storedItem: (/** @type {string} */ key) => localStorage.getItem(key),
  storeItem: (/** @type {{key: string, value: string}} */ { key, value }) => localStorage.setItem(key, value),
  abandon,
  clearTabStorage,
  keepRenderer,
  copyStorage,
  restoreStorage,
  hasLostStorage,
  readStorage,
  resetStorage,
  readControl(/** @type {number} */ id) {
    const element = elementOf(id);
    return element && controlFacts(closest(element, isOperable) ?? controlOf(element));
  },
};

/** All that a frame on a host that is not allowed answers. None of them tells what it shows. */
const COUNTING_METHODS = wordSet(`
  query beginSweep endSweep stopWatching tryWheel virtualLists scrollListTo readList noteWholeList loadLazyFrame
  awaitArrivals placesInList`);

/** @param {Event} event */
function noteFailedLink({ target }) {
  if (target instanceof HTMLLinkElement) failedLinks.add(target);
}

function listen() {
  // Before the interceptor, which would refuse the key.
  for (const type of ["keydown", "paste"]) addEventListener(type, interceptPaste, { capture: true });
  interceptInput();
  listenForLeaving();
  // Chrome skips the capture phase in a document that has seen no such listener added, even if its window kept some.
  addEventListener("pointerdown", () => {}, { capture: true, once: true });
  addEventListener("pointermove", notePointerMove, { capture: true, passive: true });
  for (const type of ["beforecopy", "copy", "cut"]) addEventListener(type, interceptCopy, { capture: true });
  addEventListener("paste", notePaste, { capture: true });
  addEventListener("aite-text-read", notePasteAnswered, { capture: true });
  addEventListener("aite-files-read", noteFilesRead, { capture: true });
  addEventListener("dragover", noteDragOver, { capture: true, passive: true });
  if (!askBrowserForRoot) addEventListener("aite-foreign-root", forgetSweeps);
  addEventListener("error", noteFailedLink, { capture: true });
  addEventListener("pointermove", noteHovered, { capture: true, passive: true });
  listenForChanges(window);
}

serve = (method, params) => {
  if (!Object.hasOwn(METHODS, method) || (isCountOnly && !COUNTING_METHODS.has(method)))
    throw new Error(`the agent has no method ${method}`);
  return afresh(() => METHODS[method](params));
};
listen();
meetPageWorld();
// `document.open()` removes the root element and all listeners, but leaves observers.
new MutationObserver(listen).observe(document, { childList: true });

// The runner reaches these through the debugging protocol.
Object.defineProperty(globalThis, "aite", {
  value: {
    /**
     * @param {string} name
     * @param {{interceptsInput: boolean, isAttached: boolean, watch: {search: Search, watching: Watching}?, scene: Scene?}} orders
     */
    attach(name, { interceptsInput, isAttached, watch, scene }) {
      isOpen = !interceptsInput;
      // The back-forward cache may bring the page out again when the runner has gone.
      if (isAttached) addEventListener("pagehide", METHODS.leave);
      if (scene) METHODS.showScene(scene);
      link(name);
      listen();
      endWatch();
      if (watch) Watch.current = afresh(() => new Watch(watch.search, watch.watching, null));
    },
    /** In a frame that may not be read. */
    dismiss: () => void (isOpen = isCountOnly = true),
    receive: (/** @type {RunnerRequest} */ request) => void serveRequest(request),
    listen,
    noteClosedRoot,
    element: elementOf,
    field: (/** @type {number} */ id) => afresh(() => fieldOf(/** @type {Element} */ (elementOf(id)))),
    roleAndName: (/** @type {Element} */ element) => afresh(() => [roleOf(element), nameOf(element)]),
  },
});
