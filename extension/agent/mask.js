// Keeps secrets out of screenshots and texts. An animation changes how an element is drawn, and not the DOM.

const MASKED = {
  filter: "contrast(0)",
  color: "transparent",
  backgroundColor: "rgb(128, 128, 128)",
  textShadow: "none",
};
const UNDRAWN = { maskImage: "linear-gradient(transparent, transparent)" };

/** @type {Animation[]} */
let masks = [];
/** @type {WeakMap<Element, {animations: Animation[], hadInk: boolean, wasOpaque: boolean}>} */
const beforeMasks = new WeakMap();

/**
 * How a masked element looked before. A demo's masks stay on while checks run, and must change no verdict.
 * @param {Element} element
 */
function beforeMask(element) {
  const before = beforeMasks.get(element);
  return before?.animations.some(({ playState }) => playState !== "idle") ? before : undefined;
}

/**
 * Whether it can be seen or not, since a part of a secret may show where the rest is cut off.
 * @param {Node} node
 * @returns {string}
 */
function writtenIn(node) {
  if (node instanceof Text) return node.data;
  return node instanceof Element && !is(node, "script, style") ? writtenTextOf(node) : "";
}
const writtenTextOf = memo((/** @type {Element} */ element) => childrenOf(element).map(writtenIn).join(""));

/** @param {string} text */
function literalPattern(text) {
  return text.replace(/[^\w\s]/g, "\\$&");
}

/** @param {string[]} secrets */
function secretHolders(secrets) {
  const wanted = secrets.map((secret) => foldCase(tidy(secret))).filter(Boolean);
  const pattern = new RegExp(wanted.map(literalPattern).join("|") || "(?!)");
  const tells = (/** @type {string} */ text) => pattern.test(foldCase(tidy(text)));
  // What is hidden now may be shown by a style alone.
  const elements = elementsBelow(document).filter((element) => !is(element, "script, style"));
  const fields = elements.filter(
    (element) =>
      secretFields.has(element) ||
      (is(element, "input, textarea") && tells(`${fieldValue(element)} ${placeholderOf(element)}`)),
  );
  const texts = innermost(elements.filter((element) => tells(textOf(element)) || tells(writtenTextOf(element))));
  // A parent of such an element may show the secret a second time, in text of its own.
  const own = elements.filter((element) =>
    childrenOf(element).some((child) => child instanceof Text && tells(child.data)),
  );
  // A style may draw an attribute, and a broken image draws its `alt`.
  const drawsAttribute = (/** @type {Element} */ element) =>
    (element instanceof HTMLImageElement && !element.naturalWidth) ||
    ["::before", "::after"].some((part) => tells(getComputedStyle(element, part).content));
  const marked = elements.filter(
    (element) => [...element.attributes].some(({ value }) => tells(value)) && drawsAttribute(element),
  );
  const boxes = [...fields, ...texts, ...own, ...marked].flatMap((element) => closestBox(element) ?? []);
  return [...new Set(boxes)];
}

/**
 * Where the page's `!important` outranks the grey box, or there is no box, nothing is drawn at all.
 * @param {Element} element
 */
function masked(element) {
  const before = beforeMask(element) ?? { animations: [], hadInk: !hasNoInk(element), wasOpaque: isOpaque(element) };
  const animation = element.animate([MASKED, MASKED], { duration: 1, fill: "both" });
  // A screenshot's mask may lie on a demo's.
  before.animations.push(animation);
  beforeMasks.set(element, before);
  const { filter, backgroundColor } = getComputedStyle(element);
  if (element instanceof SVGElement || filter !== MASKED.filter || backgroundColor !== MASKED.backgroundColor) {
    const keyframe = { ...MASKED, ...UNDRAWN };
    /** @type {KeyframeEffect} */ (animation.effect).setKeyframes([keyframe, keyframe]);
  }
  animation.persist();
  return animation;
}

/**
 * @param {{secrets: string[]}} params
 * @returns {number[]} The iframes, into which this does not reach.
 */
function mask({ secrets }) {
  unmask();
  masks = secretHolders(secrets).map(masked);
  return elementsBelow(document).filter(isFrame).map(idOf);
}

/** @param {number[]} ids */
function maskWhole(ids) {
  masks.push(...ids.flatMap((id) => elementOf(id) ?? []).map(masked));
}

function unmask() {
  for (const animation of masks.splice(0)) animation.cancel();
}

/** @type {RegExp[]} */
let wholeSecrets = [];

/** @param {{secrets: string[]}} params */
function keepWhole({ secrets }) {
  wholeSecrets = secrets.map((secret) => new RegExp(literalPattern(secret).replace(/\s+/g, "\\s+"), "gi"));
}

/**
 * A secret that goes on in a cut-off line is read whole, since the runner cannot recognise a part and hide it.
 * @param {string} text
 * @param {Span} visible
 * @returns {Span}
 */
function withWholeSecrets(text, [start, end]) {
  for (const { 0: secret, index } of wholeSecrets.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const after = index + secret.length;
    if (index < end && after > start) [start, end] = [Math.min(start, index), Math.max(end, after)];
  }
  return [start, end];
}
