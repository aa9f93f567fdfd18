// The controls that a person would take a caption to name, where the markup ties the caption to nothing.

const GROUP_ROLES = wordSet("row listitem region article form dialog alertdialog tabpanel main radiogroup");
const CAPTION_TAGS = "label, legend, dt, th, h1, h2, h3, h4, h5, h6, [role=heading]";
const MAX_CAPTION_GAP = 120;
const MIN_HINT_WORDS = 4;
const IS_HELP = /\b(help|info|forgot)|\?$/i;
const IS_EXAMPLE = /[\d@]|:\/\/|\be\.g\b/i;
const PROMPT_WORDS = wordSet("an the your please enter type input write select choose pick here one option optional");
const WHOLE_FORM = "form, main, body, dialog, [role=form], [role=main], [role=dialog]";
const IS_REMARK = /^\(.*\)$|^(optional|required)$/i;

/**
 * @typedef {{holder: Element, text: Text, field?: undefined} | {field: Element, holder?: undefined, text?: undefined}} Part
 * @typedef {{holder: Element, texts: Text[]}} Caption
 */

/** The visible texts and the fields in a box, in order. @type {(box: Element) => Part[]} */
const partsOf = memo((box) =>
  childrenOf(box).flatMap((child) => {
    if (child instanceof Text)
      return child.data.trim() && isTextVisible(child, box) ? [{ holder: box, text: child }] : [];
    if (!(child instanceof Element) || roleOf(child) === "toolbar") return [];
    if (isFieldInUse(child)) return [{ field: child }];
    return isRendered(child) && replacedText(child) === null && !isControl(child) ? partsOf(child) : [];
  }),
);

/**
 * @param {(text: string) => boolean} fits
 * @param {(element: Element) => boolean} maySay
 * @returns {Caption[]}
 */
function captionsFor(fits, maySay) {
  const isFree = (/** @type {Element} */ element) =>
    !closest(
      element,
      (above) =>
        isControl(above) || (above instanceof HTMLLabelElement && above.control && isFieldInUse(above.control)),
    );
  const holders = innermost(elementsBelow(document), (element) => maySay(element) && fits(textOf(element)));
  const whole = holders.filter((holder) => !elementsBelow(holder).some(isField));
  const bare = elementsBelow(document)
    .filter((holder) => holder.firstElementChild && maySay(holder) && !whole.some((one) => isWithin(holder, one)))
    .flatMap((holder) =>
      childrenOf(holder)
        .filter((child) => child instanceof Text)
        .filter((text) => text.data.trim() && fits(text.data) && isTextVisible(text, holder))
        .map((text) => ({ holder, texts: [text] })),
    );
  const read = whole.map((holder) => ({ holder, texts: partsOf(holder).flatMap(({ text }) => text ?? []) }));
  return [...read, ...bare].filter(({ holder, texts }) => texts.length && isFree(holder));
}

/** @param {Element} field */
function isCheckField(field) {
  return CHECKABLE_ROLES.has(roleOf(field));
}

/** @param {Part} part */
function rectOfPart({ field, text }) {
  return field ? rectOf(drawnBoxOf(field)) : (rectsOfText(text)[0] ?? new DOMRect());
}

/** @type {(one: Part | undefined, other: Part | undefined) => boolean} */
function areOnOneLine(one, other) {
  if (!one || !other) return false;
  const [first, second] = [rectOfPart(one), rectOfPart(other)];
  return Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top) > 2;
}

/**
 * The texts on a checkbox's line that name it. Among several boxes, each text follows its box, unless the line begins
 * with a text and ends with a box.
 * @param {Part[]} parts
 * @param {number} at The checkbox's place among them.
 * @returns {{before: boolean, after: boolean}}
 */
function sidesOfCheckbox(parts, at) {
  const isOnLine = (/** @type {Part | undefined} */ part) =>
    areOnOneLine(part, parts[at]) && (!part?.field || isCheckablePart(part));
  let [first, last] = [at, at];
  while (isOnLine(parts[first - 1])) first--;
  while (isOnLine(parts[last + 1])) last++;
  const [hasBefore, hasAfter] = [first < at && !parts[at - 1].field, last > at && !parts[at + 1].field];
  if (parts.slice(first, last + 1).filter(isCheckablePart).length === 1) return { before: hasBefore, after: hasAfter };
  const textsLead = !parts[first].field && Boolean(parts[last].field);
  return { before: hasBefore && textsLead, after: hasAfter && !textsLead };
}

/** @param {Part | undefined} part */
function isCheckablePart(part) {
  return Boolean(part?.field && isCheckField(part.field));
}

/**
 * Whether a text after a caption begins something else. A hint, a unit or a star does not.
 * @param {Element} holder
 * @param {string} words
 * @param {Element} caption
 */
function isNextCaption(holder, words, caption) {
  if (!/\p{L}/u.test(words) || IS_REMARK.test(words)) return false;
  const [red, green, blue] =
    styleOf(holder)
      .color.match(/[\d.]+/g)
      ?.map(Number) ?? [];
  const isError = red > 150 && red > 2 * Math.max(green, blue) && styleOf(holder).color !== styleOf(caption).color;
  if (isError || /^\d+ ?\/ ?\d+/.test(words)) return false;
  if (words.endsWith(":") || closest(holder, (above) => is(above, CAPTION_TAGS) && !isWithin(caption, above)))
    return true;
  const [own, first] = [styleOf(holder), styleOf(caption)];
  const isHeading = closest(caption, (above) => roleOf(above) === "heading" || is(above, "legend")) !== null;
  if (own.font === first.font && own.color === first.color && !is(caption, CAPTION_TAGS)) return true;
  if (words.split(" ").length >= MIN_HINT_WORDS && +own.fontWeight < 500) return words.endsWith("?");
  return isHeading || parseFloat(own.fontSize) >= parseFloat(first.fontSize) || +own.fontWeight > +first.fontWeight;
}

/**
 * An editor's own name, such as "Rich text area", is not drawn, and says nothing of what it is for.
 * @param {Element} field
 */
function hasOwnLabel(field) {
  if (fieldKind(field) === "editor") return [...labelsOf(field), ...labellers(field)].some(isVisible);
  const shown = labellers(field).every((other) => isWithin(other, drawnBoxOf(field))) && !ariaOf(field, "aria-label");
  return labelsOf(field).length > 0 || (!shown && labelTexts(field).some((text) => tidy(text)));
}

/**
 * The nearest box round a caption that has a field as well. A row or a section is not left.
 * @param {Element} holder
 */
function fieldGroupOf(holder) {
  const hasField = (/** @type {Element} */ box) => partsOf(box).some(({ field }) => field);
  const ends = (/** @type {Element} */ box) => GROUP_ROLES.has(roleOf(box)) || is(box, "section, fieldset, body");
  const group = closest(holder, (above) => hasField(above) || ends(above));
  return group && hasField(group) ? group : null;
}

/**
 * @param {Caption} caption
 * @returns {Element[]}
 */
function fieldsNamedBy({ holder, texts }) {
  const group = fieldGroupOf(holder);
  const all = group ? partsOf(group) : [];
  const boxes = all.flatMap(({ field }) => (field && !isCheckField(field) ? [drawnBoxOf(field)] : []));
  // What is drawn in a field's box is its value, unless the box is a card that holds the caption too.
  const isValue = (/** @type {Element} */ inner) =>
    boxes.some((box) => isWithin(inner, box) && !(isWithin(holder, box) && isCard(box)));
  const parts = all.filter((part) => part.field || !isValue(part.holder) || is(part.holder, "label"));
  const [first, last] = [texts[0], texts.at(-1)].map((text) => parts.findIndex((part) => part.text === text));
  if (first < 0) return [];

  const own = rectOfPart(parts[first]);
  const holdsCaption = (/** @type {Part | undefined} */ part) =>
    part?.field && !isCheckField(part.field) && showsIn(own, areaOfRect(rectOfPart(part)));
  const before = parts[first - 1];
  if (holdsCaption(before) || (isCheckablePart(before) && sidesOfCheckbox(parts, first - 1).after))
    return before.field && !hasOwnLabel(before.field) ? [before.field] : [];

  // Where a group begins with a field and ends with a text, its captions may stand after their fields.
  const opening = parts[0].field;
  if (before?.field && opening && !isCheckField(opening) && !hasOwnLabel(opening) && parts.at(-1)?.text) return [];

  const named = [];
  for (let at = last + 1; at < parts.length; at++) {
    const { field, holder: next, text } = parts[at];
    if (!field) {
      if (isNextCaption(next, tidy(text.data), holder) && !isAddOn(next, parts[at + 1])) break;
      continue;
    }
    // The open list of a drop-down is part of it.
    if (roleOf(field) === "listbox" && named.length) continue;
    const sides = isCheckField(field) ? sidesOfCheckbox(parts, at) : null;
    const isAnothers = sides?.after && !(sides.before && at === last + 1);
    const { top, bottom, left, right } = rectOfPart(parts[at]);
    const isBelow = top >= own.bottom - 2;
    // In another column.
    if (
      isBelow &&
      (right <= rectOf(holder).left || (styleOf(holder).direction === "rtl" && left >= rectOf(holder).right))
    )
      continue;
    if (isBelow && hasOwnContent(holder, field, texts)) break;
    const isFar = !named.length && top - own.bottom > MAX_CAPTION_GAP && fieldKind(field) !== "editor";
    if (hasOwnLabel(field) || isAnothers || isFar || bottom <= own.top) break;
    if (!named.length && fieldKind(field) !== "editor") {
      if (hasButtonBefore({ holder, texts }, field) || isInAnotherGroup({ holder, texts }, field, isBelow)) break;
      if (sides && !sides.before && before?.field && mayFollowItsBox(parts, first)) named.push(before.field);
    }
    named.push(field);
  }
  return named;
}

/**
 * Whether a text may as well name the checkbox above it. Only a run that begins with a text and ends with a box tells.
 * @param {Part[]} parts
 * @param {number} at The text's place among them.
 */
function mayFollowItsBox(parts, at) {
  const isBare = (/** @type {Part} */ part, /** @type {number} */ place) =>
    Boolean(part.field && isCheckField(part.field) && !hasOwnLabel(part.field)) &&
    !Object.values(sidesOfCheckbox(parts, place)).includes(true);
  if (!isBare(parts[at - 1], at - 1)) return false;
  return !parts[parts.findIndex(isBare) - 1]?.text || Boolean(parts[parts.findLastIndex(isBare) + 1]?.text);
}

/**
 * What a field's placeholder says of its purpose: the caption's, another one, or nothing, as an example or a prompt does.
 * @param {Element} field
 * @param {Text[]} texts The caption's.
 * @returns {"same" | "other" | null}
 */
function purposeOf(field, texts) {
  const wordsIn = (/** @type {string} */ text) =>
    (text.toLowerCase().match(/\p{L}{2,}/gu) ?? []).filter((word) => !PROMPT_WORDS.has(word));
  const placeholder = field.getAttribute("placeholder") ?? ariaOf(field, "aria-placeholder") ?? "";
  const [own, captions] = [wordsIn(placeholder), texts.flatMap(({ data }) => wordsIn(data))];
  if (own.some((word) => captions.includes(word))) return "same";
  return own.length && !IS_EXAMPLE.test(placeholder) ? "other" : null;
}

/**
 * Whether a button with words comes between a caption and a field. The caption is then the button's, as with a picker.
 * @param {Caption} caption
 * @param {Element} field
 */
function hasButtonBefore({ holder, texts }, field) {
  const group = closest(holder, (above) => isWithin(field, above));
  if (!group || purposeOf(field, texts) === "same") return false;
  const all = elementsBelow(group);
  const follows = (/** @type {Element} */ button) =>
    !isWithin(button, holder) || texts[0].compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
  const isPartOfField = (/** @type {Element} */ button) =>
    isWithin(button, drawnBoxOf(field)) ||
    closest(button, (above) => roleOf(above) === "toolbar") ||
    isAddOn(button, { field });
  return all
    .slice(all.indexOf(holder) + 1, all.indexOf(field))
    .filter((one) => roleOf(one) === "button" && isVisible(one) && follows(one) && !isPartOfField(one))
    .some((button) => /\p{L}{2}/u.test(textOf(button)) && !IS_HELP.test(textOf(button)));
}

/**
 * Whether a caption and a field have boxes of their own, and the layout or the placeholder speaks against a pair.
 * @param {Caption} caption
 * @param {Element} field
 * @param {boolean} isBelow
 */
function isInAnotherGroup({ holder, texts }, field, isBelow) {
  const purpose = purposeOf(field, texts);
  const group = closest(holder, (above) => isWithin(field, above));
  if (!group || group === holder || purpose === "same" || roleOf(group) === "row") return false;
  const [ownBox, fieldBox] = [holder, field].map((one) => closest(one, (above) => parentOf(above) === group) ?? one);
  const [own, other] = [rectOf(ownBox), rectOf(fieldBox)];
  const isFarAside = Math.max(other.left - own.right, own.left - other.right) > MAX_CAPTION_GAP;
  if (isFarAside) return isBelow || purpose === "other";
  const isLoose = ownBox === holder && fieldBox === drawnBoxOf(field);
  if (purpose !== "other" || isLoose || is(ownBox, CAPTION_TAGS) || styleOf(ownBox).display === "inline") return false;
  return is(group, WHOLE_FORM) || partsOf(group).some((part) => part.field && !isWithin(part.field, fieldBox));
}

/**
 * Whether a caption shares a box of its own, which the field is outside, with a value or with a hidden field.
 * @param {Element} holder
 * @param {Element} field
 * @param {Text[]} texts The caption's.
 */
function hasOwnContent(holder, field, texts) {
  const box = closest(holder, (above) => isWithin(field, /** @type {Element} */ (parentOf(above))));
  if (!box || isWithin(field, holder) || fieldKind(field) === "editor") return false;
  const isValue = (/** @type {Part} */ { text }) =>
    text && !texts.includes(text) && /[\p{L}\p{N}]/u.test(text.data) && !IS_REMARK.test(tidy(text.data));
  return elementsBelow(box).some(isField) || partsOf(box).some(isValue);
}

/**
 * A unit or a prefix, in a box that is joined to the field.
 * @param {Element} holder
 * @param {Part | undefined} next
 */
function isAddOn(holder, next) {
  const box = [holder, parentOf(holder)].find((one) => one && isOutlined(one));
  return Boolean(box && next?.field && Math.abs(rectOf(box).right - rectOfPart(next).left) <= 2);
}

/**
 * Whether it has room for a caption above or beside its field.
 * @param {Element} box
 */
function isCard(box) {
  return rectOf(box).height > MAX_KEY_FIELD_HEIGHT * 1.5 || elementsBelow(box).some((inner) => is(inner, CAPTION_TAGS));
}

/**
 * @param {Selector} selector A `label:` or a `label~:`.
 * @returns {(element: Element) => boolean}
 */
function captionTest({ key, value }) {
  const wanted = plainName(value);
  const fits = (/** @type {string} */ text) =>
    key === "label" ? plainName(text) === wanted : plainName(text).includes(wanted);
  const named = new Set(captionsFor(fits, sieveFor(value, false)).flatMap(fieldsNamedBy));
  // A style may draw the caption, at the start of the field's parent.
  for (const field of named.size ? [] : elementsBelow(document).filter((one) => is(one, "input, textarea, select"))) {
    const parent = parentOf(field);
    const isFirst = () => parent && partsOf(parent)[0]?.field === field;
    if (parent && fits(drawnContent(parent, "::before")) && isFirst() && !hasOwnLabel(field)) named.add(field);
  }
  return (element) => named.has(element);
}

/**
 * A heading's own link or toggle may take its name from it, and is not what the heading is a caption for.
 * @param {Element} control
 */
function onlyBorrowsName(control) {
  return !isField(control) && labellers(control).some((other) => !isWithin(other, control));
}
