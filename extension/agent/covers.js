// What an opaque element hides wholly, however the page is scrolled.
//
// Hit testing cannot tell: it skips what takes no pointer events, and all that is scrolled out of view.

/** @typedef {{element: Element, pseudo: string | null, area: Area, boxes: Element[], layers: Layer[]}} Cover */
/** @typedef {{element: Element, z: number, isAfter?: boolean}} Layer */

const IN_FLOW = -0.5;
const LONG_LIST = 50;

/** @param {CSSStyleDeclaration} style */
function hasOpaqueBackground({ backgroundColor, backgroundImage }) {
  const isSolid = (/** @type {string} */ colours) => !/rgba\(|\/|url\(/.test(colours);
  return isSolid(backgroundColor) || (backgroundImage.includes("gradient(") && isSolid(backgroundImage));
}

/** @param {CSSStyleDeclaration} style */
function letsLightThrough({ opacity, mixBlendMode, maskImage, clipPath, filter }) {
  return (
    +opacity < 1 || mixBlendMode !== "normal" || maskImage !== "none" || clipPath !== "none" || /opacity/.test(filter)
  );
}

/** @param {Element} element */
function isOpaque(element) {
  // Reading a lazy frame that has not loaded would leave it with a world and no agent.
  const page = element instanceof HTMLIFrameElement && element.loading !== "lazy" ? element.contentDocument : null;
  const roots = page?.body ? [page.documentElement, page.body] : [];
  return [element, ...roots].some((one) => beforeMask(one)?.wasOpaque ?? hasOpaqueBackground(styleOf(one)));
}

const isLongList = memo((/** @type {ParentNode} */ parent) => parent.childElementCount > LONG_LIST);

/** The rows of a long list are left out, since reading every style would take longer than the search. */
const opaqueBelow = memo((/** @type {Element} */ top) => {
  const found = [];
  for (const stack = [top]; stack.length;) {
    const element = /** @type {Element} */ (stack.pop());
    if (!isRendered(element)) continue;
    if (!isPageRoot(element) && element !== ownHost && isOpaque(element)) found.push(element);
    const children = childrenOf(element).filter((child) => child instanceof Element);
    stack.push(...(children.length > LONG_LIST ? [...children.slice(0, 5), ...children.slice(-5)] : children));
  }
  return found;
});

/**
 * All but those in the rows of long lists. Of these, the holder's own rows count, and those that a hit finds.
 * @param {Element} holder
 * @param {DOMRect} rect
 */
function opaqueElementsNear(holder, rect) {
  const hits = [
    elementAt([innerWidth / 2, innerHeight / 2]),
    elementAt([rect.x + rect.width / 2, rect.y + rect.height / 2]),
  ];
  const rows = new Set();
  for (let above of [holder, ...hits])
    for (; above; above = parentOf(above)) if (above.parentNode && isLongList(above.parentNode)) rows.add(above);
  return [document.documentElement, ...rows].flatMap(opaqueBelow);
}

/** @type {(element: Element) => Cover | null} */
const asCover = memo((element) => {
  const style = styleOf(element);
  const { b, c, is2D } = turnOf(element);
  const isSeeThrough = closest(element, (above) => letsLightThrough(styleOf(above)));
  if (!isVisible(element) || isSeeThrough || b || c || !is2D || style.display === "inline") return null;
  if (!/^(border|padding)-box/.test(style.backgroundClip)) return null;
  const rect = rectOf(element);
  const corner = Math.min(pixelsOf(style.borderTopLeftRadius, rect.width), rect.width / 2, rect.height / 2) * 0.3 || 0;
  const area = areaOfRect(rect).map(([from, to]) => /** @type {Span} */ ([from + corner, to - corner]));
  const boxes = boxesRound(element).filter((box) => box !== element);
  // A sticky box stays while its scroller moves.
  const sticks = closest(element, (above) => styleOf(above).position === "sticky");
  const moving = sticks ? boxes.filter((box) => box !== boxesRound(parentOf(sticks) ?? sticks)[0]) : boxes;
  return {
    element,
    pseudo: null,
    area: overlapOf(area, areaForBox(element)),
    boxes: moving,
    layers: layersOf(element),
  };
});

/** The generated boxes that are laid over an element or the window. @type {(element: Element) => Cover[]} */
const generatedCovers = memo((element) =>
  (isInTopLayer(element) ? ["::backdrop"] : ["::before", "::after"]).flatMap((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const isBackdrop = pseudo === "::backdrop";
    if (!isBackdrop && /^(none|normal)$/.test(style.content)) return [];
    const isDrawn = style.display !== "none" && style.visibility === "visible" && !letsLightThrough(style);
    const isOverWindow = style.position === "fixed";
    const isOverElement = style.position === "absolute" && styleOf(element).position !== "static";
    const isSeeThrough = !isBackdrop && closest(element, (above) => letsLightThrough(styleOf(above)));
    if (!isDrawn || !hasOpaqueBackground(style) || !(isOverWindow || isOverElement)) return [];
    if (isSeeThrough || style.transform !== "none" || style.translate !== "none" || style.scale !== "none") return [];
    const above = layersOf(element).filter(({ element: other }) => isStackingContext(other));
    const layers = isBackdrop
      ? [{ element, z: Number.MAX_SAFE_INTEGER }]
      : [...new Map(above.reverse().map((layer) => [layer.element, layer])).values()]
          .reverse()
          .concat({ element, z: parseInt(style.zIndex) || 0, isAfter: pseudo === "::after" });
    const [[left], [top]] = portOf(isOverWindow ? document.documentElement : element);
    const [x, y, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
    const area = areaOfRect(new DOMRect(left + x, top + y, width, height));
    return [{ element, pseudo, area, boxes: isOverWindow ? [] : boxesRound(element), layers }];
  }),
);

/** @param {Element} element */
function isFlexOrGridItem(element) {
  const parent = closestBox(parentOf(element));
  return parent !== null && /flex|grid/.test(styleOf(parent).display);
}

const isStackingContext = memo((/** @type {Element} */ element) => {
  const style = styleOf(element);
  if (element === document.documentElement || style.display === "contents") return false;
  const takesZ = style.zIndex !== "auto" && (style.position !== "static" || isFlexOrGridItem(element));
  return (
    takesZ ||
    /^(fixed|sticky)$/.test(style.position) ||
    style.isolation === "isolate" ||
    /opacity/.test(style.willChange) ||
    holdsFixedBoxes(style) ||
    letsLightThrough(style) ||
    isInTopLayer(element)
  );
});

/**
 * An element's place in the order of painting: its stacking contexts from the outside, the positioned box in the last
 * of them, and itself.
 * @type {(element: Element) => Layer[]}
 */
const layersOf = memo((element) => {
  const isRaised = (/** @type {Element} */ box) => isStackingContext(box) || styleOf(box).position !== "static";
  /** @type {Layer[]} */
  const layers = [{ element, z: isRaised(element) ? -Infinity : IN_FLOW }];
  for (let above = closest(element, isRaised); above; above = closest(parentOf(above), isStackingContext)) {
    if (isInTopLayer(above)) return [{ element: above, z: Infinity }, ...layers];
    const takesZ = styleOf(above).position !== "static" || isFlexOrGridItem(above);
    layers.unshift({ element: above, z: (takesZ && parseInt(styleOf(above).zIndex)) || 0 });
  }
  return layers;
});

/**
 * @param {Cover} cover
 * @param {Element} holder The element whose own content is asked about.
 */
function isPaintedOver(cover, holder) {
  const under = layersOf(holder);
  const depth = cover.layers.findIndex(({ element, z }, at) => element !== under[at]?.element || z !== under[at].z);
  const [upper, lower] = [cover.layers[depth], under[depth]];
  if (!upper || !lower) return false;
  if (upper.z !== lower.z) return upper.z > lower.z;
  if (isWithin(lower.element, upper.element)) return Boolean(upper.isAfter);
  // Text is painted over the backgrounds of all blocks in the flow. Flex and grid items are painted whole.
  const item = closest(cover.element, (above) => isWithin(holder, above) || isFlexOrGridItem(above));
  if (upper.z === IN_FLOW && (!item || isWithin(holder, item))) return false;
  return placesInPage(document).get(upper.element) > placesInPage(document).get(lower.element);
}

/**
 * All the places to which scrolling can bring a rectangle, while the cover stays.
 * @param {DOMRect} rect
 * @param {Element[]} boxes Those round the rectangle.
 * @param {Cover} cover
 */
function pathUnder(rect, boxes, cover) {
  let path = areaOfRect(rect);
  for (const box of boxes.filter((other) => !cover.boxes.includes(other))) {
    path = path.map(([from, to], axis) => {
      const overflow = overflowOf(box)[axis];
      if (overflow === "visible") return [from, to];
      const [back, on] =
        overflow === "scroll" ? scrollRoomOf(box, axis) : movesByWheel(box, axis) ? [1e9, 1e9] : [0, 0];
      const size = axis ? scrollerOf(box).clientHeight : scrollerOf(box).clientWidth;
      const [start] = portOf(box)[axis];
      return [Math.max(from - on, start), Math.min(to + back, start + size * scaleOf(box))];
    });
  }
  return path;
}

/**
 * @param {DOMRect[]} rects
 * @param {Element} holder
 * @param {(cover: Element) => boolean} counts
 */
function opaqueOver(rects, holder, counts) {
  const boxes = boxesRound(holder);
  const fills = (/** @type {Area} */ outer, /** @type {Area} */ inner) =>
    outer.every(([from, to], axis) => from <= inner[axis][0] + 1 && to >= inner[axis][1] - 1);
  // Of two sticky boxes, scrolling back takes the later off the earlier.
  const sticks = (/** @type {Element} */ element) => closest(element, (above) => styleOf(above).position === "sticky");
  const staysPut = (/** @type {Element} */ box) =>
    boxes.includes(box) ||
    AXES.every((axis) => overflowOf(box)[axis] !== "scroll" || scrollRoomOf(box, axis).every((room) => room < 1));
  const hides = (/** @type {Cover | null} */ cover) =>
    cover !== null &&
    (!sticks(holder) || [null, sticks(holder)].includes(sticks(cover.element))) &&
    rects.every((rect) => fills(cover.area, pathUnder(rect, boxes, cover))) &&
    cover.boxes.every(staysPut) &&
    isPaintedOver(cover, holder);
  // Most are ruled out by lying elsewhere, unless the rectangle is scrolled out of view.
  const now = areaOfRect(rects[0]);
  const views = boxes.map(portOf).filter((port) => !fills(port, now));
  const mayHide = (/** @type {Element} */ other) => {
    const area = areaOfRect(rectOf(other));
    return fills(area, now) || views.some((view) => !isSliver(overlapOf(area, view)));
  };
  // A hit on a generated box is a hit on its element.
  const hosts = [openModal(document), elementAt([innerWidth / 2, innerHeight / 2])].filter((host) => host !== null);
  for (let /** @type {Element?} */ above = holder; above; above = parentOf(above)) hosts.push(above);
  return (
    opaqueElementsNear(holder, rects[0]).find((other) => mayHide(other) && counts(other) && hides(asCover(other))) ??
    hosts.flatMap(generatedCovers).find((cover) => counts(cover.element) && hides(cover))?.element ??
    null
  );
}

/** @type {(text: Text) => Element | null} */
const coverOverText = memo((text) =>
  opaqueOver(rectsOfText(text), /** @type {Element} */ (parentOf(text)), () => true),
);

/**
 * The opaque element that hides all of this one, or all of its text.
 * @param {Element} element
 * @param {boolean} isForText Its own child may hide its text, and leave the element itself in sight.
 */
function coverOf(element, isForText) {
  const rects = isPageRoot(element) || !isVisible(element) ? [] : rectsOf(element);
  const isOutside = (/** @type {Element} */ cover) => !isWithin(cover, element);
  const whole = rects.length ? opaqueOver(rects, element, isOutside) : null;
  if (whole || !textOf(element)) return whole;
  let cover = null;
  for (const holder of [element, ...elementsBelow(element)]) {
    if (replacedText(holder) && isVisible(holder)) return null;
    for (const child of childrenOf(holder)) {
      if (!(child instanceof Text && child.data.trim() && isTextVisible(child, holder))) continue;
      cover = coverOverText(child);
      if (!cover || !(isForText || isOutside(cover))) return null;
    }
  }
  return cover;
}
