// What an action has brought about, as checks that fail where it brings about nothing.

const MAX_SHOWN_TEXTS = 1500;
const MAX_OUTCOMES = 10;
const NUMBER_OR_TOKEN = /[A-Za-z_-]*\d(?:[\w-]|[.,](?=\d))*|(?=[a-z]*[A-Z_]\w*[A-Z_])[\w-]{16,}|[\w-]{24,}/g;

/**
 * @typedef {object} TextCheck
 * @property {Levels} target
 * @property {string[]} [pieces] Its text must be these, with anything between them.
 * @property {boolean} [is_start] More may follow.
 */

function textHolders() {
  return elementsBelow(document).filter((element) => holdsText(element) && !isField(element));
}

/** Null if there are too many to tell a new one. */
function shownTexts() {
  const texts = [...new Set(textHolders().map(textOf))];
  return texts.length > MAX_SHOWN_TEXTS ? null : texts.map((text) => text.slice(0, MAX_WORDS_LENGTH));
}

/**
 * A text is checked whole, but for its numbers, times and tokens, which may be others in a replay.
 * @param {Element} holder
 * @param {string[]} before
 * @returns {TextCheck[]}
 */
function checksOfText(holder, before) {
  const whole = textOf(holder);
  // A message may end in links, such as "View live".
  const first = tidy(childrenOf(holder).find((child) => child instanceof Text && child.data.trim())?.textContent ?? "");
  const text = /[.!]$/.test(first) && whole.startsWith(first) && elementsBelow(holder).some(isControl) ? first : whole;
  const left = withoutOwnWords(text).replace(CHANGING_WORDS, blanked).replace(NUMBER_OR_TOKEN, blanked);
  const pieces = [...`${left}\0`.matchAll(/([^\0]*)\0+/g)].map(({ index, 1: piece }) =>
    text.slice(index, index + piece.length),
  );
  if (text.length > 2 * MAX_TARGET_WORDS) return [];
  if (!left.includes("\0")) return [{ target: [[[text === whole ? "text" : "text~", text]]] }];
  if (left.endsWith("\0")) pieces.push("");
  const longest = pieces.map((piece) => piece.trim()).sort((one, other) => other.length - one.length)[0];
  if (!/\p{L}{2}/u.test(longest)) return [];
  if (!before.some((earlier) => pieces.every((piece) => earlier.includes(piece))))
    return [{ target: [[["text~", longest]]], pieces, is_start: text !== whole }];
  // Only a count has changed.
  return stabilityOf(text).kind === "counting" && text === whole ? [{ target: [[["text", text]]] }] : [];
}

/**
 * The most telling come first.
 * @param {string[]} before The texts that were shown.
 * @returns {{messages: TextCheck[], texts: TextCheck[], gone: string[]}}
 */
function outcomeSince(before) {
  const isPassing = (/** @type {Element} */ holder) =>
    /(…|\.{3})$/.test(textOf(holder)) ||
    closest(holder, (above) => /^(tooltip|timer)$/.test(roleOf(above)) || isBusySign(above));
  const fresh = textHolders().filter(
    (one) => !before.includes(textOf(one)) && /\p{L}{2}/u.test(textOf(one)) && !isPassing(one),
  );
  const isMessage = (/** @type {Element} */ holder) =>
    closest(holder, (above) => is(above, NOTICES) && noticeText(above) !== "") !== null;
  /**
   * A message may name what was saved, whether or not it is in the list.
   * @type {(holder: Element) => TextCheck[]}
   */
  const scopedCheck = (holder) => {
    const scopes = [
      [],
      ...scopeSelectors(holder)
        .worded.filter((scope) => scope.length === 1)
        .map((scope) => [scope]),
    ];
    const options = checksOfText(holder, before).flatMap((check) =>
      scopes.map((scope) => ({ ...check, target: [...scope, ...check.target] })),
    );
    const matches = (/** @type {TextCheck} */ { target }) => matchesOf(target, recordingRules(true));
    const fits = (/** @type {TextCheck} */ check) => (check.pieces ? matches(check).length === 1 : true);
    return options.filter((check) => fits(check) && (isMessage(holder) || !matches(check).some(isMessage))).slice(0, 1);
  };
  const rank = (/** @type {Element} */ holder) =>
    Number(chromeOf(holder) !== null) * 4 +
    Number(stabilityOf(textOf(holder)).kind !== "stable") * 3 -
    Number(ownWords.some((words) => textOf(holder).includes(words))) * 2 -
    Number(closest(holder, (above) => roleOf(above) === "heading") !== null);
  const now = foldCase(textOf(document.body));
  const isGone = (/** @type {string} */ text) =>
    text.length <= MAX_TARGET_WORDS &&
    /\p{L}{2}/u.test(text) &&
    stabilityOf(text).kind === "stable" &&
    !now.includes(foldCase(text));
  return {
    messages: fresh
      .filter((one) => isMessage(one) && !closest(one, isControl))
      .slice(0, MAX_OUTCOMES)
      .flatMap(scopedCheck),
    texts: fresh
      .filter((one) => !isMessage(one))
      .sort((one, other) => rank(one) - rank(other))
      .slice(0, MAX_OUTCOMES)
      .flatMap(scopedCheck),
    gone: before.filter(isGone).slice(0, MAX_OUTCOMES),
  };
}
