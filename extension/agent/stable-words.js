// Tells the words that may differ in the next run, such as a count, a time or a generated id, from those that stay.

const MONTH_NAME = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?\b\.?`;
const TIME_SPAN = String.raw`(?:(?:\d+ ?|an? |a few )(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month|year)s?|\d+ ?(?:[smhdwy]|mo))\b`;
const anyOf = (/** @type {string[]} */ patterns) => new RegExp(patterns.join("|"), "giu");
/** These never name an element. */
const CHANGING_WORDS = anyOf([
  String.raw`\b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\b\d{1,2}([./])\d{1,2}\1(?:\d{4}|\d\d)\b`,
  String.raw`\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\b\.?)?|\b\d{1,2} ?[ap]\.?m\b\.?`,
  String.raw`\b${MONTH_NAME} \d{1,2}(?:st|nd|rd|th)?\b(?:,? \d{4})?|\b\d{1,2}\.? ${MONTH_NAME}(?:,? \d{4})?|\b${MONTH_NAME} \d{4}`,
  String.raw`(?:\b(?:about|over|less than) )?(?:\b${TIME_SPAN},? )+(?:ago|left)\b|\bjust now\b|\bin ${TIME_SPAN}`,
  String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)[\da-f]{7,}\b`,
  String.raw`\b[a-z]+_(?:[a-z]+_)?[a-z\d]{16,}`,
  // A token, such as the script language's own unique one.
  String.raw`(?<![a-z\d])(?:[a-z]\d[a-z\d]{6}|(?=[a-z\d]{6})[a-z]*\d+[a-z]+\d[a-z\d]*)(?![a-z\d])`,
]);
/** These name an element only if nothing else tells it from its neighbours, as with "10 per page". */
const COUNTING_WORDS = anyOf([
  String.raw`[(\[]\s*\d[^)\]]*[)\]]|\b\d+ ?(?:of|/) ?\d+\b`,
  String.raw`(?<![\p{L}\d])[#\p{Sc}]?\d+(?:[.,]\d+)*[+%]?(?![\p{L}\d])`,
]);
const MIN_STABLE_PART = 3;
const STATE_WORDS = wordSet(`
  active checked closed collapsed current dirty disabled empty error expanded filled focus focused has hidden hover
  hovered invalid is loading open opened pristine selected show shown touched valid visible`);

/** What the script itself has typed or made, and so is the same in each run whatever it looks like. @type {string[]} */
let ownWords = [];

/**
 * With each character of what the script has typed replaced by one that no pattern takes for a number or a token.
 * @param {string} words
 */
function withoutOwnWords(words) {
  const own = ownWords.filter((one) => one.length > MIN_STABLE_PART);
  return own.reduce((text, one) => text.replaceAll(one, "~".repeat(one.length)), words);
}

/** @param {string} found */
const blanked = (found) => "\0".repeat(found.length);

/**
 * @param {string} words
 * @returns {{kind: "stable" | "counting" | "changing", parts: string[]}} The parts that stay, the longest first.
 */
function stabilityOf(words) {
  if (!/[\d_]|ago|just now|\bin a/i.test(words)) return { kind: "stable", parts: [words] };
  const masked = withoutOwnWords(words);
  const timeless = masked.replace(CHANGING_WORDS, blanked);
  const left = timeless.replace(COUNTING_WORDS, blanked);
  if (left === masked) return { kind: "stable", parts: [words] };
  const parts = [...left.matchAll(/[^\0]+/g)]
    .map(({ index, 0: { length } }) => words.slice(index, index + length).replace(/^[\s\p{P}|]+|[\s\p{P}|]+$/gu, ""))
    .filter((part) => /\p{L}/u.test(part) && (part.length >= MIN_STABLE_PART || /[^ -~]/.test(part)))
    // One thing is counted in the singular.
    .map((part) =>
      timeless === masked && /^\p{L}{3,}s$/u.test(part) && !words.startsWith(part) ? part.slice(0, -1) : part,
    );
  return { kind: timeless === masked ? "counting" : "changing", parts: parts.sort((a, b) => b.length - a.length) };
}

/**
 * Whether an id or a class was written by a person, and does not tell a passing state.
 * @param {string} mark
 */
function isWrittenMark(mark) {
  const words = mark.split(/[-_]+|(?<=[a-z])(?=[A-Z])/);
  const isWord = (/** @type {string} */ word) =>
    /^[A-Z]?[a-z]+$/.test(word) && (word.length < 4 || /[aeiouy]/i.test(word));
  const isHash = /[a-z][A-Z][a-z]?([A-Z]|$)/.test(mark);
  return mark.length > 2 && !isHash && words.every((word) => isWord(word) && !STATE_WORDS.has(word.toLowerCase()));
}
