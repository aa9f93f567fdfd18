// What an action has brought about, as checks that fail where it brings about nothing.

const MAX_SHOWN_TEXTS = 1500;

function textHolders() {
  return elementsBelow(document).filter((element) => holdsText(element) && !isField(element));
}

/** Null if there are too many to tell a new one. */
function shownTexts() {
  const texts = [...new Set(textHolders().map(textOf))];
  return texts.length > MAX_SHOWN_TEXTS ? null : texts.map((text) => text.slice(0, MAX_WORDS_LENGTH));
}

/**
 * Each is a selector's key and its value. The most telling come first.
 * @param {string[]} before The texts that were shown.
 * @returns {{messages: [string, string][], texts: [string, string][], gone: string[]}}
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
    const part = (kind === "stable" ? [tidy(own?.textContent ?? "")] : parts).find(
      (one) => one && !earlier.includes(one),
    );
    if (kind === "stable" && text.length <= MAX_TARGET_WORDS && !elementsBelow(holder).some(isControl))
      return [["text", text]];
    if (part && part.length <= 2 * MAX_TARGET_WORDS && text.includes(part)) return [["text~", part]];
    return kind === "counting" && text.length <= MAX_TARGET_WORDS ? [["text", text]] : [];
  };
  const isMessage = (/** @type {Element} */ holder) =>
    !closest(holder, isControl) && closest(holder, (above) => is(above, NOTICES) && noticeText(above) !== "") !== null;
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
    messages: fresh.filter(isMessage).flatMap(checkOfText).slice(0, 5),
    texts: fresh
      .filter((one) => !isMessage(one))
      .sort((one, other) => rank(one) - rank(other))
      .flatMap(checkOfText)
      .slice(0, 20),
    gone: before.filter(isGone).slice(0, 20),
  };
}
