// On a large page, rules out the elements that cannot show some words, before their styles and boxes are read.
// It compares letters and digits alone, and lets through whatever it is unsure of.

const MAX_UNSIEVED = 2000;

/** @typedef {{letters: string, holder: Element, node: Text | null}} Piece */

/** @param {string} text */
function lettersOf(text) {
  if (/^[\s -~]*$/.test(text)) return text.toLowerCase().replace(/[^a-z0-9]+/g, "");
  return foldCase(text)
    .normalize("NFD")
    .replace(/[^\p{L}\p{N}]+/gu, "");
}

/** The page's texts in order, hidden or not, and which of them each element holds. */
const piecesOf = memo((/** @type {Document} */ page) => {
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Map<Element, [number, number]>} */
  const ranges = new Map();
  /** @type {(text: string, holder: Element, node: Text | null) => void} */
  const add = (text, holder, node) => {
    const letters = lettersOf(text);
    if (letters) pieces.push({ letters, holder, node });
  };
  /** @param {Element} element */
  const read = (element) => {
    const start = pieces.length;
    const replaced = replacedText(element);
    if (replaced) add(replaced, element, null);
    for (const child of childrenOf(element)) {
      if (child instanceof Element) read(child);
      else if (child instanceof Text && replaced === null) add(child.data, element, child);
    }
    ranges.set(element, [start, pieces.length]);
  };
  read(page.documentElement);
  return { pieces, ranges };
});

/**
 * Whether it is surely in the text of each element round it.
 * @param {Piece} piece
 */
function isSurelyShown({ holder, node }) {
  return (
    node !== null &&
    isWholeTextVisible(node, holder) &&
    styleOf(holder).getPropertyValue("-webkit-text-security") === "none" &&
    !closest(holder, (above) => replacedText(above) !== null || !isRendered(above))
  );
}

/**
 * The elements round each piece in which the letters may end, having begun there or in the pieces before.
 * @param {string} wanted
 */
function holdersOf(wanted) {
  /** @type {Set<Element>} */
  const holders = new Set();
  /** How many letters each match that is under way has so far. @type {number[]} */
  let begun = [];
  for (const piece of piecesOf(document).pieces) {
    const { letters } = piece;
    if (letters.includes(wanted) || begun.some((count) => letters.startsWith(wanted.slice(count)))) {
      closest(piece.holder, (above) => holders.has(above) || !holders.add(above));
    }
    const next = begun.filter((count) => wanted.startsWith(letters, count)).map((count) => count + letters.length);
    for (let at = Math.max(0, letters.length - wanted.length + 1); at < letters.length; at++) {
      if (letters[at] === wanted[0] && wanted.startsWith(letters.slice(at))) next.push(letters.length - at);
    }
    if (begun.length && !isSurelyShown(piece)) next.push(...begun);
    begun = next.length > 1 ? [...new Set(next)] : next;
  }
  return holders;
}

/**
 * @param {string} words
 * @param {boolean} isWhole They must be all of the element's text.
 * @returns {(element: Element) => boolean}
 */
function sieveFor(words, isWhole) {
  const wanted = lettersOf(words);
  if (!wanted || elementsBelow(document).length <= MAX_UNSIEVED) return () => true;
  const holders = holdersOf(wanted);
  const { pieces, ranges } = piecesOf(document);
  const saysMore = (/** @type {Piece} */ piece) => !wanted.includes(piece.letters) && isSurelyShown(piece);
  return (element) => holders.has(element) && !(isWhole && pieces.slice(...(ranges.get(element) ?? [])).some(saysMore));
}
