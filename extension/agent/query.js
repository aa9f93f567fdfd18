// Answers a search in this frame. The runner joins the answers of all frames.

/**
 * @typedef {object} Search
 * @property {Level[]} levels The outermost scope first and the target last.
 * @property {Rules} rules
 * @property {boolean[]} inside For each level and one more, whether this whole frame lies in the scope that it searches.
 * @property {Record<number, number | null>} picks For a level whose `index:` spans frames: which match here, if any.
 * @property {string[]} read The facts wanted of each match.
 * @property {boolean} readsPage The frame's whole text is wanted too.
 * @property {boolean} needsReady A page that is not ready is not searched, which would only slow its loading.
 * @property {FrameLimits | null} limits
 * @property {number} limit The most matches to report.
 * @property {string} [attribute]
 */

/**
 * @param {Search} search
 * @returns {{all: Element[], chosen: Element[]}[]} Each level's matches, before and after its `index:`.
 */
function runSearch({ levels, rules, inside, picks, read }) {
  /** @type {Element[]} */
  let scopes = [];
  return levels.map((level, depth) => {
    const isScope = depth < levels.length - 1;
    const within = inside[depth] ? [document] : scopes;
    let all = matchLevel(level, within, rules, isScope);
    // `index:` names the element that it names for any other command.
    if (
      rules.takesUnreachable &&
      !rules.takesHidden &&
      (level.index !== null || (rules.prefersReachable && !isScope))
    ) {
      const reachable = matchLevel(level, within, { ...rules, takesUnreachable: false }, isScope);
      if (reachable.length >= Math.abs(level.index ?? 1)) all = reachable;
    }
    if (isScope && level.selectors.some(({ key }) => key === "has")) all = innermost(all);
    if (level.index !== null || (!isScope && read.length)) all = inDrawnOrder(all);
    const position = depth in picks ? picks[depth] : level.index && (level.index > 0 ? level.index - 1 : level.index);
    scopes = level.index === null ? all : position === null ? [] : all.slice(position, position + 1 || undefined);
    return { all, chosen: scopes };
  });
}

/** @param {(element: Element) => string} read */
function orWithHidden(read) {
  return (/** @type {Element} */ element, /** @type {Search} */ { rules }) =>
    !rules.readsHidden
      ? read(element)
      : is(element, "script, style, title")
        ? tidy(element.textContent)
        : textIfShown(element);
}

/** @type {Record<string, (element: Element, search: Search) => unknown>} */
const FACTS = {
  text: orWithHidden(textOf),
  uncovered_text: orWithHidden(uncoveredTextOf),
  number_text: orWithHidden(numberTextOf),
  cover: coverNote,
  is_visible: (element) => isVisible(element),
  value: fieldValue,
  enabled: isEnabled,
  checked: checkedState,
  focused: isFocused,
  separators: numberSeparators,
  attribute: (element, search) => element.getAttribute(search.attribute ?? ""),
  touched: (element) => isTouched(element),
  multiple: (element) => fieldOf(element).hasAttribute("multiple"),
  row: (element) => textOf(closest(element, (above) => textOf(above) !== "") ?? element),
  drawn: (element) => isVisible(element) && !hasHiddenText(element),
  radio: (element) => /^(radio|menuitemradio)$/.test(roleOf(controlOf(element))),
  kind: (element) => fieldKind(element),
  has_key_field: (element) => editorOfKeyField(fieldOf(element)) !== null,
  is_textarea: (element) => fieldOf(element) instanceof HTMLTextAreaElement,
  is_password: (element) => isPasswordField(fieldOf(element)),
  name: (element) => clipped(nameOf(element)),
  description: (element, search) => describe(element, search.rules),
  gist: (element) => gistOf(element),
  input_gist: (element) => gistOf(speakerOf(element)),
  aim: (element) => aimAt(element, false),
  aim_for_keys: (element) => aimAt(element, true),
  is_marker: (element) => isMarker(element),
  obstacle: (element) => whyHidden(element),
};

/**
 * @param {Element} element
 * @param {Search} search
 */
function coverNote(element, { levels, rules, read }) {
  if (rules.readsHidden && !read.includes("is_visible")) return "";
  if (rules.readsHidden && !isVisible(element)) return whyHidden(element) || "it is not visible";
  const cover = coverOf(element, Boolean(levels.at(-1)?.selectors.some(({ key }) => key.startsWith("text"))));
  return cover
    ? `it is hidden behind ${isWithin(element, cover) ? `a layer of ${openingTag(cover)}` : coverInWords(cover)}`
    : "";
}

/** The frame is on a host that is not allowed, and so only tells how many elements match. */
let isCountOnly = false;
let hasShownSomething = false;

/** An app's empty shell has shown nothing yet. */
function showsSomething() {
  const isContent = (/** @type {Element} */ element) =>
    holdsText(element) ||
    (!isPageRoot(element) &&
      (isControl(element) || isFrame(element) || is(element, "img, svg, canvas, video, embed")) &&
      isVisible(element));
  return (hasShownSomething ||= elementsBelow(document).some(isContent));
}

/** Stylesheets that failed to load, which would otherwise seem to be on their way. */
const failedLinks = new WeakSet();

/** @returns {"blank" | "closing" | "unstyled" | "parsing" | "ready"} */
function pageState() {
  if (window.closed) return "closing";
  if (window === window.top && location.href === "about:blank" && !document.body?.hasChildNodes()) return "blank";
  if (document.readyState === "complete") return "ready";
  // Until its styles have come a page shows nothing, and all that it means to hide would count as visible.
  const links = /** @type {NodeListOf<HTMLLinkElement>} */ (document.querySelectorAll("link[rel=stylesheet i][href]"));
  const applies = (/** @type {HTMLLinkElement} */ sheet) =>
    sheet.getAttribute("href")?.trim() && !sheet.disabled && matchMedia(sheet.media || "all").matches;
  if ([...links].some((sheet) => !sheet.sheet && applies(sheet) && !failedLinks.has(sheet))) return "unstyled";
  const timing = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  // A page that has called document.open() and never closes it has no load to wait for.
  const isWritten = location.href === "about:blank" || !timing || Boolean(timing.loadEventEnd);
  return isWritten || timing.domContentLoadedEventEnd > 0 ? "ready" : "parsing";
}

/** @param {Search} search */
function query(search) {
  frameLimits = search.limits;
  const read = () => {
    const { answer, found } = answerTo(isCountOnly ? { ...search, read: [], readsPage: false } : search);
    const asksWheel = answer.state === "ready" && !search.rules.takesHidden && dependsOnWheel(search, found);
    return { ...answer, needs_wheel: asksWheel, ...(isCountOnly && { title: "" }) };
  };
  return search.rules.ignoresScrollLock ? assuming({ noScrollLock: true }, read) : read();
}

/** @param {Search} search */
function answerTo(search) {
  const state = pageState();
  const isSearched = state === "ready" || !search.needsReady;
  const found = isSearched ? runSearch(search) : search.levels.map(() => ({ all: [], chosen: [] }));
  const matches = found.at(-1)?.chosen ?? [];
  const frames = (isSearched ? elementsBelow(document) : []).filter(
    (element) => isFrame(element) && (search.rules.takesHidden || isVisible(element)),
  );
  const facts = matches.length === 1 ? search.read : search.read.filter((fact) => !fact.startsWith("aim"));
  const countBefore = (/** @type {Element[]} */ elements, /** @type {Element} */ frame) =>
    elements.includes(frame) ? elements.indexOf(frame) + 1 : inDrawnOrder([...elements, frame]).indexOf(frame);
  const answer = {
    state,
    shows_something: state === "ready" && showsSomething(),
    is_by_caption: Boolean(found.at(-1)?.all.some((match) => namedByCaption(document).has(match))),
    needs_sweep: isSearched && needsSweep(),
    text: search.readsPage && document.body ? textOf(document.body) : "",
    url: location.href,
    title: tidy(document.title),
    counts: found.map(({ all }) => all.length),
    kept: found.map(({ chosen }) => chosen.length),
    matches: matches.slice(0, search.limit).map((element) => ({
      id: idOf(element),
      ...Object.fromEntries(facts.map((fact) => [fact, FACTS[fact](element, search)])),
    })),
    frames: inDrawnOrder(frames).map((frame) => ({
      id: idOf(frame),
      visible: isVisible(frame),
      reachable: isReachable(frame),
      is_match: matches.includes(frame),
      cover: search.read.includes("cover") ? coverNote(frame, search) : "",
      limits: limitsOf(frame, search),
      is_lazy: frame.getAttribute("loading") === "lazy",
      address: frame.getAttribute("src") ?? "",
      before: found.map(({ all }) => countBefore(all, frame)),
      is_scope: found.slice(0, -1).some(({ chosen }) => chosen.includes(frame)),
      kept_before: countBefore(matches, frame),
      inside: search.inside.map(
        (whole, depth) => whole || found[depth - 1].chosen.some((scope) => isWithin(frame, scope)),
      ),
    })),
  };
  return { answer, found };
}

/**
 * @param {Element} frame
 * @param {Search} search
 * @returns {FrameLimits}
 */
function limitsOf(frame, { rules }) {
  const port = portOf(frame);
  const shown = overlapOf(port, areaForBox(frame));
  // The wheel has not been tried on what cuts it, so for absence all of it counts.
  const isCut = !rules.ignoresScrollLock && AXES.some((axis) => lengthOf(shown[axis]) < lengthOf(port[axis]) - 1);
  const inner = (/** @type {Span} */ span, /** @type {number} */ axis) =>
    /** @type {Span} */ (span.map((edge) => Math.round((edge - port[axis][0]) / scaleOf(frame))));
  return {
    is_unscrollable: /^(no|off|noscroll)$/i.test(frame.getAttribute("scrolling") ?? ""),
    area: isCut && isVisible(frame) ? shown.map(inner) : null,
  };
}

/**
 * A person who scrolled there would see it.
 * @param {number} id
 */
function loadLazyFrame(id) {
  const frame = elementOf(id);
  if (frame instanceof HTMLIFrameElement && frame.loading === "lazy") {
    frame.loading = "eager";
    frame.loading = "lazy";
  }
}

/**
 * Answers the first search, and as many more as there is time for.
 * @param {{searches: Search[], ms: number}} params
 */
function queryEach({ searches, ms }) {
  let end;
  const answers = [];
  for (const search of searches) {
    frameLimits = search.limits;
    answers.push({ ...answerTo(search).answer, needs_wheel: false });
    // The first search reads the page, and the others get that for nothing.
    end ??= performance.now() + ms;
    if (performance.now() >= end) break;
  }
  return answers;
}
