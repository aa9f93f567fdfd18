// Lists that draw only the rows in view. An absence check scrolls through each, and puts it back.

const MIN_ROWS = 2;
const MIN_ROW_HEIGHT = 8;
// Some lists draw their rows only once the scrolling has paused.
const ROW_PATIENCE_MS = 400;
const SIZED_BY_SCRIPT = ["height", "top", "transform", "translate", "padding"].map((name) => `[style*=${name}]`).join();

/** The height that a box had when it was found to draw all its rows. @type {WeakMap<Element, number>} */
const wholeLists = new WeakMap();

/**
 * A list can keep room for its other rows only by setting a size, on them, round them or beside them.
 * @param {Element} holder
 * @param {Element} box
 */
function isSizedByScript(holder, box) {
  for (let /** @type {Element?} */ above = holder, level = 0; above && level < 4; above = parentOf(above), level++) {
    if (childrenOf(above).some((child) => child instanceof Element && is(child, SIZED_BY_SCRIPT))) return true;
    if (above === box) break;
  }
  return false;
}

/**
 * The stretches of a box's scroll range that are blank and lie next to rows, and the elements that hold those rows.
 * @param {Element} box
 * @returns {{blanks: Span[], holders: Element[]}} The stretches are measured from the start of the range.
 */
function layoutOfList(box) {
  const { clientHeight, scrollHeight } = scrollerOf(box);
  const [scale, start] = [scaleOf(box), portOf(box)[1][0] - scrollRoomOf(box, 1)[0]];
  const spanOf = (/** @type {DOMRect} */ { top, bottom }) => [(top - start) / scale, (bottom - start) / scale];
  /** @type {number[][]} */
  const drawn = [];
  /** @type {{holder: Element, top: number, bottom: number, height: number}[]} */
  const runs = [];
  /**
   * @param {Element} parent
   * @param {boolean} isDrawn All of it counts as drawn, and only its rows are sought.
   */
  const read = (parent, isDrawn) => {
    const rows = [];
    for (const child of childrenOf(parent)) {
      if (child instanceof Text && child.data.trim()) drawn.push(...rectsOfText(child).map(spanOf));
      if (!(child instanceof Element) || !isRendered(child) || styleOf(child).position === "fixed") continue;
      const span = spanOf(rectOf(child));
      const height = span[1] - span[0];
      const isLeaf = is(child, "img, svg, canvas, video, iframe, input, select, textarea");
      const hasContent =
        isLeaf || child.textContent?.trim() || shadowOf(child) || child.querySelector("img, svg, input");
      if (!hasContent) continue;
      const scrollsItself = overflowOf(child)[1] === "scroll" && child.scrollHeight > child.clientHeight + 1;
      const isWrapper = !isLeaf && !scrollsItself && (height === 0 || height > clientHeight / 2);
      if (isWrapper || (!isLeaf && !scrollsItself && !isDrawn && parent === box)) read(child, !isWrapper);
      if (!isWrapper || (height > 0 && height <= clientHeight && is(child, "tr, li, [role=row]"))) drawn.push(span);
      if (height >= MIN_ROW_HEIGHT) rows.push({ tag: child.localName, span, height });
    }
    const alike = [...Map.groupBy(rows, ({ tag }) => tag).values()].find((some) => some.length >= MIN_ROWS);
    if (!alike || !isSizedByScript(parent, box)) return;
    const top = alike.reduce((least, { span }) => Math.min(least, span[0]), Infinity);
    const bottom = alike.reduce((most, { span }) => Math.max(most, span[1]), -Infinity);
    runs.push({ holder: parent, top, bottom, height: Math.min(alike[0].height, alike[1].height) });
  };
  read(box, false);
  /** @type {Span[]} */
  const blanks = [];
  const holders = new Set();
  let reached = 0;
  for (const [from, to] of [...drawn.sort((one, other) => one[0] - other[0]), [scrollHeight, scrollHeight]]) {
    const beside = runs.filter(
      ({ top, bottom, height }) => from - reached >= height * 0.9 && from >= top - height && reached <= bottom + height,
    );
    if (beside.length) blanks.push([reached, from]);
    for (const { holder } of beside) holders.add(holder);
    reached = Math.max(reached, to);
  }
  return { blanks, holders: [...holders] };
}

/** @param {Element} box */
function offsetOf(box) {
  return scrollRoomOf(box, 1)[0] / scaleOf(box);
}

/**
 * @param {Element} box
 * @param {Span} blank
 */
function isBlankInView(box, [from, to]) {
  const [top, height] = [offsetOf(box), scrollerOf(box).clientHeight];
  return Math.min(to, top + height) - Math.max(from, top) >= Math.min(to - from - 1, height / 2);
}

/**
 * The boxes in a search's scope that may be such lists: they hold rows, and are blank where they are scrolled away.
 * @param {Search} search Its levels are the scopes.
 */
function partlyDrawnLists(search) {
  const isWhole = search.inside[search.levels.length];
  return assuming({ noScrollLock: true }, () => {
    const scopes = isWhole ? [document.documentElement] : (runSearch(search).at(-1)?.chosen ?? []);
    return elementsBelow(document).flatMap((box) => {
      const { clientHeight, scrollHeight } = scrollerOf(box);
      if (scrollHeight < clientHeight + MIN_ROW_HEIGHT || wholeLists.get(box) === scrollHeight) return [];
      const scrolls =
        box === document.documentElement || (!lendsOverflowToViewport(box) && overflowOf(box)[1] !== "visible");
      if (!scrolls || !isVisible(box) || !mayMoveByWheel(box)) return [];
      const { blanks, holders } = layoutOfList(box);
      // A blank that is in view would have been filled.
      const [undrawn] = blanks.filter((blank) => !isBlankInView(box, blank)).sort((a, b) => lengthOf(b) - lengthOf(a));
      if (!undrawn || !holders.some((holder) => scopes.some((scope) => isWithin(holder, scope)))) return [];
      const blank = (undrawn[0] + undrawn[1] - clientHeight) / 2;
      return [{ id: idOf(box), offset: offsetOf(box), blank, tag: isCountOnly ? "" : openingTag(box) }];
    });
  });
}

/**
 * @param {{id: number, offset: number}} params
 */
async function scrollListTo({ id, offset }) {
  const box = elementOf(id);
  if (box) scrollerOf(box).scrollBy({ top: offset - offsetOf(box), behavior: "instant" });
  await nextTurn();
}

/**
 * Waits for the rows in view, and tells where the list is still blank.
 * @param {number} id
 */
async function readList(id) {
  for (const began = performance.now(); ; await nextTurn()) {
    const list = afresh(() => {
      const box = elementOf(id);
      if (!box) return null;
      const { clientHeight: height, scrollHeight: length } = scrollerOf(box);
      const { blanks } = layoutOfList(box);
      const is_blank = blanks.some((blank) => isBlankInView(box, blank)) || !box.textContent?.trim();
      return { offset: offsetOf(box), height, length, blanks, is_blank };
    });
    if (!list?.is_blank || performance.now() - began > ROW_PATIENCE_MS) return list;
  }
}

/** @param {number} id */
function noteWholeList(id) {
  const box = elementOf(id);
  if (box) wholeLists.set(box, scrollerOf(box).scrollHeight);
}
