// What lies under a point, and whether a click there is a click on a given element.

/** @param {Point} point */
function elementAt([x, y]) {
  let hit = document.elementFromPoint(x, y);
  for (let root = hit && shadowOf(hit); hit && root; root = shadowOf(hit)) {
    const inner = root.elementFromPoint(x, y);
    // A hit on slotted text is reported as a hit on the host.
    if (!inner || inner === hit) return slotAt(hit, [x, y]) ?? hit;
    hit = inner;
  }
  return hit;
}

/**
 * @param {Element} host
 * @param {Point} point
 */
function slotAt(host, [x, y]) {
  const holds = (/** @type {DOMRect} */ rect) =>
    x >= rect.left - 1 && x <= rect.right + 1 && y >= rect.top - 1 && y <= rect.bottom + 1;
  const text = [...host.childNodes].find((child) => child instanceof Text && rectsOfText(child).some(holds));
  let slot = text && parentOf(text);
  // The slot may itself be handed on to a slot further in.
  while (slot && parentOf(slot) instanceof HTMLSlotElement) slot = parentOf(slot);
  return slot && text ? parentOf(text) : null;
}

/**
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function rectsOf(element) {
  if (element instanceof HTMLAreaElement) return imagesOfArea(element).map((image) => rectOfArea(element, image));
  if (isPageRoot(element)) return [new DOMRect(0, 0, innerWidth, innerHeight)];
  const own = [...element.getClientRects()].filter((rect) => rect.width > 0 && rect.height > 0);
  if (own.length) return own;
  return childrenOf(element).flatMap((child) => (child instanceof Element ? rectsOf(child) : rectsOfText(child)));
}

/**
 * @param {HTMLAreaElement} area
 * @param {HTMLImageElement} image
 */
function rectOfArea(area, image) {
  const box = image.getBoundingClientRect();
  let coords = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [0, 0, box.width, box.height];
  if (area.shape.startsWith("circ"))
    coords = [-1, 1].flatMap((side) => [coords[0] + side * coords[2], coords[1] + side * coords[2]]);
  const [xs, ys] = [0, 1].map((axis) => coords.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(box.left + left, box.top + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/**
 * What may be pressed to press this element: itself, and for a hidden control its labels or its widget.
 * @param {Element} element
 */
function surfacesOf(element) {
  const editor = editorOfKeyField(element);
  if (is(element, "input[role=combobox]"))
    return [...new Set([element, drawnBoxOf(element), ...widgetIfHidden(element)])];
  if (editor || !is(element, RESTYLED)) return editor ? [element, editor] : [element];
  const labels = labelsOf(element).filter(isVisible);
  return [element, ...labels, ...(labels.length || !hasBox(element) ? [] : widgetIfHidden(element))];
}

/** @param {Element} control */
function widgetIfHidden(control) {
  const widget = isClippedAway(control) ? widgetRound(control) : null;
  return widget && rectOf(widget).height <= MAX_KEY_FIELD_HEIGHT * 2 ? [widget] : [];
}

/**
 * How well a hit serves as a click on the element.
 * @param {Element | null} hit
 * @param {Element} element
 * @returns {0 | 1 | 2} Not at all; on another control inside it; on its own surface.
 */
function hitQuality(hit, element) {
  if (!hit) return 0;
  if (isPageRoot(element) && isPageRoot(hit)) return 2;
  const surface = surfacesOf(element).find((candidate) => isWithin(hit, candidate));
  if (!surface) return isStandIn(hit, element) ? 2 : 0;
  const looksPressable = (/** @type {Element} */ inner) =>
    inner.hasAttribute("onclick") || (styleOf(inner).cursor === "pointer" && styleOf(surface).cursor !== "pointer");
  const nested = closest(
    hit,
    (above) =>
      above === surface || isControl(above) || isFrame(above) || (!isControl(element) && looksPressable(above)),
  );
  if (nested === surface || nested === element || nested === controlOf(element)) return 2;
  if (nested && surface === element && isMereWrapper(element, nested)) return 2;
  return surface === element && !(nested && isFrame(nested)) ? 1 : 0;
}

/**
 * A close wrapper that says no more than the control in it is that control to a person.
 * @param {Element} element
 * @param {Element} control
 */
function isMereWrapper(element, control) {
  const [outer, inner] = [element, control]
    .map((box) => box.getBoundingClientRect())
    .map(({ width, height }) => width * height);
  const actsItself = isControl(element) || element.hasAttribute("onclick") || styleOf(element).cursor === "pointer";
  return !actsItself && !isFrame(control) && inner * 2 >= outer && textOf(control) === textOf(element);
}

/**
 * Whether the hit is the control that these words belong to, or a label that lies over its own field.
 * @param {Element} hit
 * @param {Element} element
 */
function isStandIn(hit, element) {
  if (labelsOf(element).some((label) => closest(hit, (above) => above === label || isControl(above)) === label))
    return true;
  if (isOwnFileInput(hit, element)) return true;
  if (isControl(element)) return false;
  if (isStretchedOver(hit, element) || hit === dropDownRound(element)) return true;
  const owner = closest(element, (above) => isControl(above) || above instanceof HTMLLabelElement);
  const hitOwner = closest(hit, (above) => isControl(above) || above instanceof HTMLLabelElement);
  if (owner instanceof HTMLLabelElement && hitOwner === owner.control) return true;
  return owner !== null && owner === hitOwner && !/^(listbox|radiogroup|combobox|textbox)$/.test(roleOf(owner));
}

/**
 * A transparent file input that is laid over the button or the zone which is drawn for it.
 * @param {Element} hit
 * @param {Element} element
 */
function isOwnFileInput(hit, element) {
  const holder = is(hit, "input[type=file i]") && isTransparent(hit) ? containerOf(hit) : null;
  if (!holder || isPageRoot(holder) || !isWithin(element, holder)) return false;
  // A zone may hold other buttons, such as one that removes a file.
  const control = closest(element, isControl);
  const sizeOf = (/** @type {Element} */ box) => rectOf(box).width * rectOf(box).height;
  return !control || sizeOf(hit) <= sizeOf(control) * 4 || /browse|choose|select|upload|attach/i.test(nameOf(control));
}

/**
 * A card's link that is stretched over the whole card, by a box that it generates or as an empty one.
 * @param {Element} hit
 * @param {Element} element
 */
function isStretchedOver(hit, element) {
  if (!/^(link|button)$/.test(roleOf(hit))) return false;
  const card = cardUnder(hit);
  if (!card || !isWithin(element, card)) return false;
  const actsItself = (/** @type {Element} */ above) =>
    isControl(above) ||
    is(above, "label, [onclick]") ||
    (styleOf(above).cursor === "pointer" && styleOf(card).cursor !== "pointer");
  if (closest(element, (above) => above === card || actsItself(above)) !== card) return false;
  // Of several links that are stretched over one box, all but the last have lost their own cards.
  return !elementsBelow(card).some((other) => other !== hit && roleOf(other) === "link" && cardUnder(other) === card);
}

/**
 * The box over which a link is stretched.
 * @param {Element} hit
 */
function cardUnder(hit) {
  const isStretched = (/** @type {CSSStyleDeclaration} */ style) =>
    style.position === "absolute" && !hasOpaqueBackground(style) && parseFloat(style.width) > 0;
  const generated = ["::before", "::after"].map((pseudo) => getComputedStyle(hit, pseudo));
  const own = isStretched(styleOf(hit)) && !textOf(hit) && roleOf(hit) === "link" ? [styleOf(hit)] : [];
  const isPositioned = (/** @type {Element} */ box) =>
    styleOf(box).position !== "static" || holdsFixedBoxes(styleOf(box));
  const card = closest(own.length ? parentOf(hit) : hit, isPositioned);
  if (!card || isPageRoot(card) || is(card, "main")) return null;
  // A backdrop that closes a menu is as large as the window.
  if (card.clientWidth > innerWidth * 0.9 && card.clientHeight > innerHeight * 0.9) return null;
  const fillsCard = (/** @type {CSSStyleDeclaration} */ { width, height }) =>
    parseFloat(width) * parseFloat(height) > card.clientWidth * card.clientHeight * 0.8;
  return [...own, ...generated.filter((style) => style.content !== "none" && isStretched(style))].some(fillsCard)
    ? card
    : null;
}
