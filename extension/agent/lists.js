// Lists that draw only the rows in view. An absence check scrolls through each, and puts it back.

const MIN_ROWS = 2;
const MIN_ROW_SIZE = 8;
// Some lists draw their rows only once the scrolling has paused.
const ROW_PATIENCE_MS = 400;
// With a sign that rows are still to come. Room that stays blank for longer is taken to be empty.
const SLOW_ROW_PATIENCE_MS = 2000;
const SIZED_BY_SCRIPT = [
  ["width", "left", "transform", "translate"],
  ["height", "top", "transform", "translate", "padding"],
].map((names) => names.map((name) => `[style*=${name}]`).join());
// These belong to the page. A list is searched for one only if its drawn rows have some.
const PAGE_ROLES = wordSet(`
  alertdialog banner complementary contentinfo dialog main menu menubar menuitem menuitemcheckbox menuitemradio
  navigation search tab tablist tabpanel tooltip`);

/** @typedef {{id: number, axis: number}} ListId */

/** By axis, the length that a box had when it was found to draw all its rows. @type {WeakMap<Element, number>[]} */
const wholeLists = AXES.map(() => new WeakMap());

/**
 * In the box's own pixels.
 * @param {Element} box
 * @param {number} axis
 */
function measureList(box, axis) {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight } = scrollerOf(box);
  const [size, length] = axis ? [clientHeight, scrollHeight] : [clientWidth, scrollWidth];
  return { size, length, offset: length > size ? scrollRoomOf(box, axis)[0] / scaleOf(box) : 0 };
}

/**
 * A list keeps room for its other rows by setting a size, on them, round them or beside them.
 * @param {Element} holder
 * @param {Element} box
 * @param {number} axis
 */
function isSizedByScript(holder, box, axis) {
  for (let /** @type {Element?} */ above = holder, level = 0; above && level < 4; above = parentOf(above), level++) {
    if (childrenOf(above).some((child) => child instanceof Element && is(child, SIZED_BY_SCRIPT[axis]))) return true;
    if (above === box) break;
  }
  return false;
}

/**
 * The stretches of a box's scroll range that are blank and lie next to rows, and the elements that hold those rows.
 * @param {Element} box
 * @param {number} axis
 * @returns {{blanks: Span[], holders: Element[]}} The stretches are measured from the start of the range.
 */
function layoutOfList(box, axis) {
  const { size, length } = measureList(box, axis);
  const [scale, start] = [scaleOf(box), portOf(box)[axis][0] - scrollRoomOf(box, axis)[0]];
  const spanOf = (/** @type {DOMRect} */ rect) => areaOfRect(rect)[axis].map((edge) => (edge - start) / scale);
  /** @type {number[][]} */
  const drawn = [];
  /** @type {{holder: Element, from: number, to: number, rowSize: number}[]} */
  const runs = [];
  /** @param {Element} parent */
  const read = (parent) => {
    /** @type {{tag: string, from: number, to: number}[]} */
    const rows = [];
    const emptyTags = [];
    for (const child of childrenOf(parent)) {
      if (child instanceof Text && child.data.trim()) drawn.push(...rectsOfText(child).map(spanOf));
      if (!(child instanceof Element) || !isRendered(child) || styleOf(child).position === "fixed") continue;
      const [from, to] = spanOf(rectOf(child));
      const isLeaf = is(child, "img, svg, canvas, video, iframe, input, select, textarea");
      const holdsContent = (/** @type {Element} */ inner) => shadowOf(inner) || is(inner, "img, svg, input");
      if (!isLeaf && !child.textContent?.trim() && ![child, ...elementsBelow(child)].some(holdsContent)) {
        if (to - from >= MIN_ROW_SIZE) emptyTags.push(child.localName);
        continue;
      }
      const own = measureList(child, axis);
      const scrollsItself = overflowOf(child)[axis] === "scroll" && own.length > own.size + 1;
      const runsBefore = runs.length;
      // What is longer than the box may be the rail of a list, or one long row.
      if (!isLeaf && !scrollsItself && (to - from < 1 || to - from > size || own.length > size)) read(child);
      if (runs.length === runsBefore) drawn.push([from, to]);
      if (to - from >= MIN_ROW_SIZE) rows.push({ tag: child.localName, from, to });
    }
    const isRun = (/** @type {typeof rows} */ some) =>
      some.length >= MIN_ROWS && some.some(({ from }) => from !== some[0].from);
    const alike = [...Map.groupBy(rows, ({ tag }) => tag).values()].find(isRun);
    const hasEmptyRows = emptyTags.filter((tag) => tag === alike?.[0].tag).length > MIN_ROWS;
    if (!alike || !(hasEmptyRows || isSizedByScript(parent, box, axis))) return;
    const from = alike.reduce((least, row) => Math.min(least, row.from), Infinity);
    const to = alike.reduce((most, row) => Math.max(most, row.to), -Infinity);
    runs.push({ holder: parent, from, to, rowSize: Math.min(...alike.slice(0, 2).map((row) => row.to - row.from)) });
  };
  read(box);
  /** @type {Span[]} */
  const blanks = [];
  const holders = new Set();
  let reached = 0;
  for (const [next, end] of [...drawn.sort((one, other) => one[0] - other[0]), [length, length]]) {
    const beside = runs.filter(
      ({ from, to, rowSize }) => next - reached >= rowSize * 0.9 && next >= from - rowSize && reached <= to + rowSize,
    );
    if (beside.length) blanks.push([reached, next]);
    for (const { holder } of beside) holders.add(holder);
    reached = Math.max(reached, end);
  }
  return { blanks, holders: [...holders] };
}

/**
 * @param {{offset: number, size: number}} list
 * @param {Span} blank
 */
function isBlankInView({ offset, size }, [from, to]) {
  return Math.min(to, offset + size) - Math.max(from, offset) >= Math.min(to - from - 1, size / 2);
}

/**
 * The boxes in a search's scope that may be such lists: they hold rows, and are blank where they are scrolled away.
 * @param {{search: Search, role: string | null}} params The search's levels are the scopes. The role is the target's.
 */
function virtualLists({ search, role }) {
  const isWhole = search.inside[search.levels.length];
  return assuming({ noScrollLock: true }, () => {
    const scopes = isWhole ? [document.documentElement] : (runSearch(search).at(-1)?.chosen ?? []);
    const mayHoldTarget = (/** @type {Element} */ holder) =>
      scopes.some((scope) => isWithin(holder, scope)) &&
      (!PAGE_ROLES.has(role ?? "") || elementsBelow(holder).some((inner) => roleOf(inner) === role));
    /** @type {(box: Element, axis: number) => object[]} */
    const listIn = (box, axis) => {
      const isPage = box === document.documentElement;
      if (!isPage && (overflowOf(box)[axis] === "visible" || lendsOverflowToViewport(box))) return [];
      const list = measureList(box, axis);
      if (list.length < list.size + MIN_ROW_SIZE || wholeLists[axis].get(box) === list.length) return [];
      if (!isVisible(box) || !mayMoveByWheel(box)) return [];
      const { blanks, holders } = layoutOfList(box, axis);
      // A blank that is in view would have been filled.
      const [undrawn] = blanks.filter((blank) => !isBlankInView(list, blank)).sort((a, b) => lengthOf(b) - lengthOf(a));
      if (!undrawn || !holders.some(mayHoldTarget)) return [];
      const blank = (undrawn[0] + undrawn[1] - list.size) / 2;
      return [{ id: idOf(box), axis, offset: list.offset, blank, tag: isCountOnly ? "" : openingTag(box) }];
    };
    return elementsBelow(document).flatMap((box) => [...listIn(box, 1), ...listIn(box, 0)]);
  });
}

let timersBeforeScroll = 0;

/** @param {ListId & {offset: number}} params */
async function scrollListTo({ id, axis, offset }) {
  timersBeforeScroll = pageTimerCount();
  const box = elementOf(id);
  const shift = box ? offset - measureList(box, axis).offset : 0;
  if (box) scrollerOf(box).scrollBy({ [axis ? "top" : "left"]: shift, behavior: "instant" });
  await nextTurn();
}

/**
 * Waits for the rows in view, and tells where the list is still blank.
 * @param {ListId & {awaitsChange: boolean}} params With `awaitsChange`, the rows that come first may be placeholders.
 */
async function readList({ id, axis, awaitsChange }) {
  /** @type {string | null} */
  let first = null;
  let mayBeSlow = false;
  for (const began = performance.now(); ; await nextTurn()) {
    const list = afresh(() => {
      const box = elementOf(id);
      if (!box) return null;
      const [measured, { blanks, holders }, text] = [measureList(box, axis), layoutOfList(box, axis), textOf(box)];
      const hasContent = text || elementsBelow(box).some((inner) => is(inner, "img, svg"));
      const is_blank = !hasContent || blanks.some((blank) => isBlankInView(measured, blank));
      first ??= is_blank ? null : text;
      const hasSetTimer = pageTimerCount() > timersBeforeScroll;
      const isLong = (/** @type {Span} */ blank) => isBlankInView(measured, blank) && lengthOf(blank) > measured.size;
      mayBeSlow = is_blank ? hasSetTimer || blanks.some(isLong) : hasSetTimer && holders.some(showsPlaceholders);
      return { ...measured, blanks, is_blank, has_changed: first !== null && first !== text };
    });
    const isDone = !list || (!list.is_blank && (list.has_changed || !awaitsChange));
    if (isDone || performance.now() - began > (mayBeSlow ? SLOW_ROW_PATIENCE_MS : ROW_PATIENCE_MS)) return list;
  }
}

/**
 * Placeholders all say the same, as rows seldom do.
 * @param {Element} holder
 */
function showsPlaceholders(holder) {
  const texts = childrenOf(holder).flatMap((row) => (row instanceof Element && textOf(row)) || []);
  return new Set(texts).size <= texts.length / 2;
}

/**
 * Where the matches in a list are, from the start of its scroll range and from the edge of the window.
 * @param {ListId & {search: Search}} params
 */
function placesInList({ id, axis, search }) {
  const box = elementOf(id);
  if (!box) return [];
  const start = portOf(box)[axis][0] - scrollRoomOf(box, axis)[0];
  // What holds the rows is no row, though it may move with them.
  const { holders } = layoutOfList(box, axis);
  const isInRows = (/** @type {Element} */ match) =>
    isWithin(match, box) && !holders.some((holder) => isWithin(holder, match));
  return (runSearch(search).at(-1)?.chosen ?? []).filter(isInRows).map((match) => {
    const [edge] = areaOfRect(rectOf(match))[axis];
    const text = isCountOnly ? "" : textOf(match);
    return { id: idOf(match), text, in_list: edge - start, in_view: Math.round(edge) };
  });
}

/** @param {ListId} params */
function noteWholeList({ id, axis }) {
  const box = elementOf(id);
  if (box) wholeLists[axis].set(box, measureList(box, axis).length);
}
