// Puts elements into words, for failure messages.

const MAX_WORDS_LENGTH = 2000;
const MAX_OUTLINE = 3000;
const SCOPE_ROLES = wordSet(`
  alertdialog article banner complementary contentinfo dialog form group listitem main menu navigation region row search
  table tabpanel toolbar`);
const NOTABLE_ROLES = wordSet("alert alertdialog dialog heading image meter progressbar status tooltip");

/**
 * @param {Element} element
 * @param {Rules} rules
 */
function describe(element, rules) {
  const role = roleOf(element);
  const scope = closest(parentOf(element), (above) => SCOPE_ROLES.has(roleOf(above)));
  return {
    tag: element.localName,
    role: role === "generic" || role === "none" ? "" : role,
    name: clipped(nameOf(element)),
    label: clipped(labelTexts(element).findLast((text) => tidy(text)) ?? ""),
    placeholder: clipped(placeholderOf(element)),
    text: clipped(textOf(element) || (isVisible(element) ? "" : textIfShown(element))),
    testid: element.getAttribute(rules.testid) ?? "",
    html_id: element.getAttribute("id") ?? "",
    html_class: element.getAttribute("class")?.trim() ?? "",
    is_control: isControl(element),
    is_reachable: isReachable(element),
    scope: scope && {
      role: roleOf(scope),
      name: isNamedByContent(scope) ? "" : clipped(nameOf(scope)),
      words: leadingWords(scope, element),
    },
  };
}

/**
 * Words past the limit are left out whole: a cut could fall inside a secret, which then could not be recognised.
 * @param {string} text
 */
function clipped(text) {
  return text.length > MAX_WORDS_LENGTH * 10 ? "" : tidy(text);
}

/**
 * The first few texts in a row or an item, which tell it from its neighbours.
 * @param {Element} scope
 * @param {Element} element
 */
function leadingWords(scope, element) {
  if (!/^(row|listitem|article)$/.test(roleOf(scope))) return [];
  const texts = [];
  for (const holder of [scope, ...elementsBelow(scope)]) {
    if (texts.length >= 3) break;
    if (isWithin(holder, element) || !holdsText(holder)) continue;
    const own = childrenOf(holder).find((child) => child instanceof Text && child.data.trim());
    texts.push(clipped(transformed(own?.textContent ?? "", holder)));
  }
  return texts;
}

/** @param {Element} element */
function holdsText(element) {
  const hasOwn = childrenOf(element).some((child) => child instanceof Text && child.data.trim() !== "");
  return (hasOwn || element instanceof HTMLInputElement) && textOf(element) !== "";
}

/**
 * The words of what a click on the element would set off. Enter in a field presses its form's first button.
 * @param {{id: number, isKey: boolean}} params
 */
function textOfActivation({ id, isKey }) {
  const element = elementOf(id);
  if (!element || isPageRoot(element)) return "";
  const control = closest(element, isControl) ?? element;
  const form = isKey && control instanceof HTMLInputElement ? control.form : null;
  const submit =
    form && elementsBelow(form).find((other) => /** @type {HTMLButtonElement} */ (other).type === "submit");
  const pressed = submit || (/^(textbox|searchbox|combobox|checkbox|radio)$/.test(roleOf(control)) ? null : control);
  return pressed ? clipped(`${nameOf(pressed)} ${textOf(pressed)}`) : "";
}

/** @param {Search} search Its levels are the scopes. */
function elementsInScope(search) {
  const isWhole = search.inside[search.levels.length];
  const scopes = isWhole ? [] : (runSearch(search).at(-1)?.chosen ?? []);
  return isWhole ? elementsBelow(document) : [...new Set(scopes.flatMap((scope) => [scope, ...elementsBelow(scope)]))];
}

/**
 * What a script might want to name in this frame, or in the given scopes.
 * @param {Search} search Its levels are the scopes.
 */
function outline(search) {
  const entries = [];
  for (const element of elementsInScope(search)) {
    if (entries.length >= MAX_OUTLINE) break;
    const isNotable = isControl(element) || element.hasAttribute(search.rules.testid) || isLandmark(element);
    const shown = element instanceof HTMLSlotElement ? parentOf(element) : element;
    if (!shown || (isNotable ? !isUsable(element) : !holdsText(element) || repeatsItsOwner(shown))) continue;
    entries.push({ id: idOf(shown), ...describe(shown, search.rules) });
  }
  return entries;
}

/** @param {Element} element */
function isLandmark(element) {
  return NOTABLE_ROLES.has(roleOf(element)) && (roleOf(element) !== "image" || nameOf(element) !== "");
}

/** @param {Element} element */
function repeatsItsOwner(element) {
  const isOwner = (/** @type {Element} */ above) =>
    isControl(above) || roleOf(above) === "heading" || (above instanceof HTMLLabelElement && above.control !== null);
  const owner = closest(element, isOwner);
  return owner !== null && textOf(owner) === textOf(element);
}

/**
 * @param {Element} element
 * @returns {string} Empty if nothing in this frame hides it.
 */
function whyHidden(element) {
  const blame = (/** @type {(above: Element) => boolean} */ isGuilty, /** @type {string} */ what) => {
    const guilty = closest(element, isGuilty);
    return guilty && `${guilty === element ? "it" : `its ancestor ${openingTag(guilty)}`} ${what}`;
  };
  if (isVisible(element) && !hasHiddenText(element)) {
    if (isInert(element)) return openModal(document) ? "it is behind a modal dialog" : "it is inert";
    return blame(saysAriaHidden, "is aria-hidden, which role: skips") ?? "";
  }
  return (
    blame((above) => styleOf(above).display === "none", "has display: none") ??
    blame((above) => above instanceof HTMLDetailsElement && !above.open && above !== element, "is closed") ??
    blame((above) => +styleOf(above).opacity < FAINTEST, "is fully transparent") ??
    (styleOf(element).visibility === "visible" ? null : "it has visibility: hidden") ??
    (isRendered(element) ? null : "it is not rendered") ??
    blame(
      (above) => isTurnedAway(above) && styleOf(above).backfaceVisibility === "hidden",
      "is turned away, with its back to the screen",
    ) ??
    blame((above) => isSliver(clipOf(above)), "is clipped to nothing") ??
    blame((above) => above === element && hasNoInk(above), "has text in a fully transparent colour") ??
    (hasBox(element) ? whyOutOfReach(element) : "it has no size")
  );
}

/**
 * Whether some of its own text cannot be seen, though it may be visible itself.
 * @param {Element} element
 */
function hasHiddenText(element) {
  const isHidden = (/** @type {Node} */ child) =>
    child instanceof Text && child.data.trim() && !isWholeTextVisible(child, element);
  return replacedText(element) === null && childrenOf(element).some(isHidden);
}

/** @param {Element} element */
function whyOutOfReach(element) {
  const own = rectOf(element);
  if (own.width <= 1 && own.height <= 1) return "it is only a dot, as words for screen readers are";
  const lines = childrenOf(element).flatMap((child) => (child instanceof Text ? rectsOfText(child) : []));
  const isOut = (/** @type {DOMRect} */ line) => !showsIn(line, areaForContent(element), line.height / 3);
  const [what, rect] = isVisible(element) ? ["its text is", lines.find(isOut) ?? own] : ["it is", own];
  const boxes = boxesRound(element);
  const cutter = boxes.find((box) =>
    AXES.some((axis) => {
      const left = lengthOf(overlapOf(areaOfRect(rect), portOf(box))[axis]);
      return overflowOf(box)[axis] === "hidden" && left <= Math.max(1, rect.height / 3);
    }),
  );
  if (cutter === document.documentElement) return `${what} outside the window, and the page cannot be scrolled there`;
  if (cutter) return `${what} cut off by ${openingTag(cutter)}, which cannot be scrolled`;
  const drawer = boxes.includes(document.documentElement) ? null : closest(element, isFixed);
  if (drawer) return `${what} in a drawer outside the window: ${openingTag(drawer)}`;
  const clipped = closest(element, (above) => !showsIn(rect, clipOf(above)));
  return clipped ? `${what} clipped away by ${openingTag(clipped)}` : `${what} placed where no scrolling reaches`;
}

/**
 * Its opening tag, and its words if they are few.
 * @param {Element} cover
 */
function coverInWords(cover) {
  const words = textOf(cover);
  return `${openingTag(cover)}${words && words.length < MAX_WORDS_LENGTH ? ` "${words}"` : ""}`;
}

/** @param {Element} element */
function openingTag(element) {
  const attribute = ["id", "class", "role"].find((name) => element.getAttribute(name)?.trim());
  return `<${element.localName}${attribute ? ` ${attribute}="${element.getAttribute(attribute)}"` : ""}>`;
}
