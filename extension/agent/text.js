// An element's text, as a person sees it.

const NEVER_TEXT = wordSet("script style template noscript head title desc metadata iframe frame datalist");
const BUTTON_INPUTS = wordSet("button submit reset");

/** @param {string} text */
function tidy(text) {
  return text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .normalize("NFC");
}

/**
 * Upper case first, so that "ß" equals the "SS" that `text-transform` makes of it.
 * @param {string} text
 */
function foldCase(text) {
  return text.replaceAll("İ", "i").toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFC");
}

/** @param {Element} element */
function languageOf(element) {
  const language = closest(element, (above) => above.hasAttribute("lang"))?.getAttribute("lang") ?? "";
  try {
    return Intl.getCanonicalLocales(language.replaceAll("_", "-"))[0];
  } catch {
    return "en";
  }
}

/**
 * @param {string} text
 * @param {Element} parent
 * @param {string} before The text that comes just before, which says whether this begins a word.
 */
function transformed(text, parent, before = "", style = styleOf(parent)) {
  // In a frame that is not rendered, Firefox computes no styles.
  if (!/^(none|)$/.test(style.getPropertyValue("-webkit-text-security"))) return text.replace(/./gsu, "•");
  switch (style.textTransform) {
    case "uppercase":
      return text.toLocaleUpperCase(languageOf(parent));
    case "lowercase":
      return text.toLocaleLowerCase(languageOf(parent));
    case "capitalize": {
      const lead = before.slice(-2);
      return (lead + text)
        .replace(/(?<![\p{L}\p{N}\p{M}_]['’]?)\p{Ll}/gu, (letter, at) =>
          at < lead.length ? letter : letter.toUpperCase(),
        )
        .slice(lead.length);
    }
    default:
      return text;
  }
}

/** @param {HTMLInputElement} input */
function buttonCaption(input) {
  return input.getAttribute("value") ?? { submit: "Submit", reset: "Reset" }[input.type] ?? "";
}

/** @param {HTMLSelectElement} select */
function isDropDown(select) {
  return select.size === 1 || (!select.multiple && select.size === 0);
}

/** @param {HTMLOptionElement} option */
function optionLabel(option) {
  return tidy(option.label || option.text);
}

/**
 * The text of an element whose drawn content is not its child nodes, else null.
 * @param {Element} element
 */
function replacedText(element) {
  if (NEVER_TEXT.has(element.localName) || element instanceof HTMLTextAreaElement) return "";
  if (element instanceof HTMLInputElement) return BUTTON_INPUTS.has(element.type) ? buttonCaption(element) : "";
  if (element instanceof HTMLOptionElement) return optionLabel(element);
  if (element instanceof HTMLSelectElement && isDropDown(element))
    return [...element.selectedOptions].map(optionLabel).join(" ");
  return null;
}

/** @param {Element} element */
function breaksText(element) {
  if (is(element, "br, svg text")) return true;
  return !/^(inline|contents|ruby|math)/.test(styleOf(element).display);
}

// Stands at the edges of an inline control. It parts words, but not a word from its full stop.
const SOFT_BREAK = "\uffff";
// These stand round the lines of a text that are cut off.
const [CUT_START, CUT_END] = ["\ufdd0", "\ufdd1"];
const CUT_LINES = /\ufdd0[^\ufdd1]*\ufdd1/g;
const MAX_UNIT_LENGTH = 4;
const AMOUNT = /^\s*(\p{Sc}|[A-Z]{3})?\s*\d[\d\s.,'’]*(\p{Sc}|%|[A-Z]{3})?\s*$/u;

/**
 * @param {Element} element
 * @param {string} text
 */
function withBreaks(element, text) {
  if (!text.trim() && /^(absolute|fixed)$/.test(styleOf(element).position)) return "";
  const edge = breaksText(element) ? " " : is(element, "input, select, textarea, button") ? SOFT_BREAK : "";
  return edge + text + edge;
}

/** @param {string} text */
function settled(text) {
  return tidy(
    text
      .replace(CUT_LINES, "")
      .replace(/\uffff+(?=[.,;:!?)\]”])|(?<=[([“])\uffff+/g, "")
      .replaceAll(SOFT_BREAK, " "),
  );
}

/**
 * @param {Element} element
 * @param {string} text
 */
function withFirstLetter(element, text) {
  const first = /^(\s*\p{P}*)(\p{Ll})/u.exec(text);
  if (!first || styleOf(element).display === "inline") return text;
  const isRaised = /^(uppercase|capitalize)$/.test(getComputedStyle(element, "::first-letter").textTransform);
  return isRaised ? first[1] + first[2].toUpperCase() + text.slice(first[0].length) : text;
}

/** @param {Element} element */
function textBefore(element) {
  const previous = breaksText(element) ? null : element.previousSibling;
  return previous instanceof Element && breaksText(previous) ? "" : (previous?.textContent ?? "");
}

/**
 * @param {(text: Text) => boolean} counts Which of the visible text nodes are read.
 * @param {(element: Element, text: string) => string} withGenerated
 */
function textReader(counts, withGenerated) {
  /** @type {(element: Element) => string} */
  const read = memo((element) => {
    const replaced = replacedText(element);
    if (replaced !== null) return replaced && isVisible(element) ? transformed(replaced, element) : "";
    let text = "";
    for (const child of childrenOf(element)) {
      if (child instanceof Element) text += isRendered(child) ? withBreaks(child, read(child)) : "";
      else if (!(child instanceof Text)) continue;
      // White space at a line's end has no box, but still parts words.
      else if (!child.data.trim()) text += child.data;
      else {
        const part = visiblePartOf(child, element);
        if (part && counts(child))
          text += transformed(withCuts(child.data, part), element, text || textBefore(element));
      }
    }
    return withGenerated(element, withFirstLetter(element, text));
  });
  return read;
}

/**
 * @param {string} text
 * @param {Span} visible
 */
function withCuts(text, [start, end]) {
  const cut = (/** @type {string} */ lines) => lines && CUT_START + lines + CUT_END;
  return cut(text.slice(0, start)) + text.slice(start, end) + cut(text.slice(end));
}

/**
 * Of what CSS generates, only a minus before an amount is text, since the amount means the opposite without it.
 * @param {Element} element
 * @param {string} text
 */
function withMinus(element, text) {
  const sign = text.length < 40 && AMOUNT.test(text) ? drawnContent(element, "::before") : "";
  return /^(\p{Sc}?[-–−]\p{Sc}?|− )$/u.test(sign) ? sign + text.trimStart() : text;
}

/**
 * @param {Element} element
 * @param {string} text
 */
function withSignAndScale(element, text) {
  // A table on a narrow screen generates a caption for each cell, whose digits are not the number's.
  const [before, after] = /** @type {const} */ (["::before", "::after"])
    .map((pseudo) => (showsOwnText(element) ? drawnContent(element, pseudo) : ""))
    .map((drawn) => (/^\D*$|^[.,]\d+$/.test(drawn) ? drawn : ""));
  return before + (before ? text.trimStart() : text).replace(/\s+$/, after ? "" : "$&") + after;
}

const untidyText = textReader(() => true, withMinus);
const untidyUncoveredText = textReader((text) => !coverOverText(text), withMinus);
const untidyNumberText = textReader((text) => !coverOverText(text), withSignAndScale);

const textOf = memo((/** @type {Element} */ element) => (isRendered(element) ? settled(untidyText(element)) : ""));

/**
 * Without what an opaque element hides.
 * @param {Element} element
 */
function uncoveredTextOf(element) {
  return textOf(element) && settled(untidyUncoveredText(element));
}

/**
 * With the signs and scales that CSS generates, also on the wrappers that add no more than a unit.
 * @param {Element} element
 */
function numberTextOf(element) {
  const addsAUnitAtMost = (/** @type {Element} */ wrapper) => {
    const [whole, own] = [wrapper, element].map((holder) => textOf(holder).replace(/^[-–−]/, ""));
    return whole.length <= own.length + MAX_UNIT_LENGTH && !/\d/.test(whole.replace(own, ""));
  };
  let [outer, above] = [element, parentOf(element)];
  for (let level = 0; level < 2 && above && !isPageRoot(above) && addsAUnitAtMost(above); level++) {
    if (drawnContent(above, "::before") || drawnContent(above, "::after")) outer = above;
    above = parentOf(above);
  }
  return textOf(element) && settled(untidyNumberText(outer));
}

/**
 * Whether words that begin in sight and go on in lines that are cut off fit, as those of a clamped title do.
 * @param {Element} element
 * @param {(text: string) => boolean} fits
 */
function fitsWithCutLines(element, fits) {
  const text = isRendered(element) ? untidyText(element) : "";
  if (!text.includes(CUT_START)) return false;
  const whole = (/** @type {string} */ part) => settled(part.replaceAll(CUT_START, "").replaceAll(CUT_END, ""));
  return fits(whole(text)) && !text.match(CUT_LINES)?.some((lines) => fits(whole(lines)));
}

/** @type {(element: Element) => string} */
const untidyTextIfShown = memo((element) => {
  const replaced = element instanceof HTMLSelectElement ? null : replacedText(element);
  if (replaced !== null) return replaced;
  return childrenOf(element)
    .map((child) => {
      if (child instanceof Element) return withBreaks(child, untidyTextIfShown(child));
      return child instanceof Text ? transformed(child.data, element) : "";
    })
    .join("");
});

/**
 * The text that it would have if nothing in it were hidden.
 * @param {Element} element
 */
function textIfShown(element) {
  return settled(untidyTextIfShown(element));
}

const WORD_CHARACTER = /[\p{L}\p{N}\p{M}_]/u;
const UNSPACED_SCRIPT = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmer}]/u;

/**
 * @param {string} text
 * @param {string} words
 */
function hasWords(text, words) {
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    if (isWordBoundary(text, at) && isWordBoundary(text, at + words.length)) return true;
  }
  return false;
}

/**
 * @param {string} text
 * @param {number} at
 */
function isWordBoundary(text, at) {
  const left = [...text.slice(Math.max(0, at - 2), at)].at(-1) ?? "";
  const right = [...text.slice(at, at + 2)][0] ?? "";
  // "5" is no word of "1.5" or "5,000".
  if (/\d[.,]\d/.test(text.slice(Math.max(0, at - 2), at + 2))) return false;
  if (!WORD_CHARACTER.test(left) || !WORD_CHARACTER.test(right)) return true;
  if (!UNSPACED_SCRIPT.test(left + right)) return false;
  return new Intl.Segmenter(undefined, { granularity: "word" }).segment(text).containing(at)?.index === at;
}
