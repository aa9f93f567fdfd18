// The words that CSS puts before and after an element. They count in names and numbers, and hardly in text.

const CONTENT_TOKEN =
  /(?:url|image-set|[\w-]*gradient)\((?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^()"])*\)|"(?:[^"\\]|\\.)*"|counters?\([^)]*\)|[\w-]+|\//gs;

/** @param {string} literal */
function cssString(literal) {
  return literal
    .slice(1, -1)
    .replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gis, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
}

/**
 * The strings that are drawn, whatever alternative text they have.
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 */
function drawnContent(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  if (style.opacity === "0" || style.getPropertyValue("clip") !== "auto") return "";
  const tokens = [...(style.content.match(CONTENT_TOKEN) ?? []), "/"];
  const strings = tokens.slice(0, tokens.indexOf("/")).filter((token) => token.startsWith('"'));
  const drawn = strings.map(cssString).join("");
  // A dash that stands apart is a bullet, or the middle of a range.
  const gap = parseFloat(style.marginInlineEnd) + parseFloat(style.paddingInlineEnd);
  return /^[-–—]\s*$/.test(drawn) && (gap > 3 || /^(absolute|fixed)$/.test(style.position)) ? "" : drawn;
}

/**
 * @param {Element} element
 * @param {"::before" | "::after" | null} pseudo Null reads the alternative text of the element's own `content`.
 */
function generatedText(element, pseudo) {
  const style = pseudo ? getComputedStyle(element, pseudo) : styleOf(element);
  if (style.content === "none" || style.content === "normal") return "";
  if (style.display === "none" || style.visibility !== "visible") return "";
  /** @type {string[]} */
  const tokens = style.content.match(CONTENT_TOKEN) ?? [];
  const slash = tokens.indexOf("/");
  if (!pseudo && (slash < 0 || tokens[0].startsWith('"'))) return "";
  const text = tokens
    .slice(slash + 1)
    .map((token) => {
      if (token.startsWith('"')) return cssString(token);
      if (token.startsWith("counter(") && slash >= 0)
        return counterValue(element, style, token.slice(8).split(/[,)]/)[0]);
      return { "open-quote": "“", "close-quote": "”" }[token] ?? "";
    })
    .join("");
  if (slash >= 0) return text && ` ${text} `;
  const shown = transformed(text, element, "", style);
  return /^(inline|contents)$/.test(style.display) ? shown : ` ${shown} `;
}

/**
 * Follows a counter through the document up to one generated box. Nested counters of one name are read as one.
 * @param {Element} element
 * @param {CSSStyleDeclaration} own
 * @param {string} name
 */
function counterValue(element, own, name) {
  const all = elementsBelow(document);
  const earlier = all.slice(0, all.indexOf(element) + 1).filter(isRendered);
  const styles = earlier.flatMap((other) =>
    other === element ? [styleOf(other)] : [styleOf(other), getComputedStyle(other, "::before")],
  );
  let value = 0;
  for (const style of [...styles, own]) {
    const amountIn = (/** @type {string} */ list) => {
      const words = list.split(" ");
      return words.includes(name) ? Number(words[words.indexOf(name) + 1]) : null;
    };
    value = (amountIn(style.counterReset) ?? value) + (amountIn(style.counterIncrement) ?? 0);
    value = amountIn(style.counterSet) ?? value;
  }
  return String(value);
}
