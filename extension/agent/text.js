// An element's text, as a person sees it.

const NEVER_TEXT = wordSet("script style template noscript head title desc metadata iframe frame datalist");
const BUTTON_INPUTS = wordSet("button submit reset");

/** @param {string} text */
function tidy(text) {
  return text
    .replace(/[\u00ad\u200b\u2060\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, "")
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
  if (style.getPropertyValue("-webkit-text-security") !== "none") return text.replace(/./gsu, "•");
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
  return tidy(text.replace(/\uffff+(?=[.,;:!?)\]”])|(?<=[([“])\uffff+/g, "").replaceAll(SOFT_BREAK, " "));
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

/** @type {(element: Element) => string} */
const untidyText = memo((element) => {
  const replaced = replacedText(element);
  if (replaced !== null) return replaced && isVisible(element) ? transformed(replaced, element) : "";
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) {
      // White space at a line's end has no box, but still parts words.
      if (!child.data.trim()) text += child.data;
      else if (isTextVisible(child, element)) text += transformed(child.data, element, text || textBefore(element));
    } else if (child instanceof Element && isRendered(child)) {
      text += withBreaks(child, untidyText(child));
    }
  }
  return withFirstLetter(element, text);
});

const textOf = memo((/** @type {Element} */ element) => (isRendered(element) ? settled(untidyText(element)) : ""));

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
