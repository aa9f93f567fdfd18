// What an action has brought about, as checks that fail where it brings about nothing.

const MAX_SHOWN_TEXTS = 1500;
const MAX_OUTCOMES = 10;

function textHolders() {
  return elementsBelow(document).filter((element) => holdsText(element) && !isField(element));
}

/** Null if there are too many to tell a new one. */
function shownTexts() {
  const texts = [...new Set(textHolders().map(textOf))];
  return texts.length > MAX_SHOWN_TEXTS ? null : texts.map((text) => text.slice(0, MAX_WORDS_LENGTH));
}

/**
 * The most telling come first.
 * @param {string[]} before The texts that were shown.
 * @returns {{messages: Levels[], texts: Levels[], gone: string[]}}
 */
function outcomeSince(before) {
  const earlier = before.join("\n");
  const isPassing = (/** @type {Element} */ holder) =>
    /(…|\.{3})$/.test(textOf(holder)) ||
    closest(holder, (above) => /^(tooltip|timer)$/.test(roleOf(above)) || isBusySign(above));
  const fresh = textHolders().filter(
    (one) => !before.includes(textOf(one)) && /\p{L}{2}/u.test(textOf(one)) && !isPassing(one),
  );
  /** @type {(holder: Element) => [string, string][]} */
  const checkOfText = (holder) => {
    const [text, { kind, parts }] = [textOf(holder), stabilityOf(textOf(holder))];
    // A message may end in links, such as "View live".
    const own = childrenOf(holder).find((child) => child instanceof Text && child.data.trim().length > MIN_STABLE_PART);
    const endsInLinks = /[.!]$/.test(tidy(own?.textContent ?? "")) && elementsBelow(holder).some(isControl);
    const part = (kind === "stable" ? [tidy(own?.textContent ?? "")] : parts).find(
      (one) => one && !earlier.includes(one),
    );
    if (kind === "stable" && text.length <= MAX_TARGET_WORDS && !endsInLinks) return [["text", text]];
    if (part && part.length <= 2 * MAX_TARGET_WORDS && text.includes(part)) return [["text~", part]];
    return kind === "counting" && text.length <= MAX_TARGET_WORDS ? [["text", text]] : [];
  };
  const isMessage = (/** @type {Element} */ holder) =>
    closest(holder, (above) => is(above, NOTICES) && noticeText(above) !== "") !== null;
  /**
   * A message may name what was saved, whether or not it is in the list.
   * @type {(holder: Element) => Levels[]}
   */
  const apartFromMessages = (holder) => {
    const scopes = [
      [],
      ...scopeSelectors(holder)
        .worded.filter((scope) => scope.length === 1)
        .map((scope) => [scope]),
    ];
    const options = checkOfText(holder).flatMap((pair) => scopes.map((scope) => [...scope, [pair]]));
    return options.filter((levels) => !matchesOf(levels, recordingRules(true)).some(isMessage)).slice(0, 1);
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
      .flatMap(checkOfText)
      .slice(0, MAX_OUTCOMES)
      .map((pair) => [[pair]]),
    texts: fresh
      .filter((one) => !isMessage(one))
      .sort((one, other) => rank(one) - rank(other))
      .slice(0, MAX_OUTCOMES)
      .flatMap(apartFromMessages),
    gone: before.filter(isGone).slice(0, MAX_OUTCOMES),
  };
}
