// What the viewer says of a command and of an element. A page's text is only ever put in as text.

const MAX_LISTED_CHILDREN = 60;

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string | false | undefined)[]} children
 * @returns {HTMLElement}
 */
function newElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flatMap((child) => child || []));
  return element;
}

/** @param {number | undefined} ms */
function durationLabel(ms) {
  const text = ms === undefined ? "" : ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms} ms`;
  return newElement("span", { className: "quiet time" }, text);
}

/** @param {[string, string][]} pairs */
function factList(pairs) {
  return newElement(
    "dl",
    {},
    ...pairs.flatMap(([name, text]) => [newElement("dt", {}, name), newElement("dd", {}, text)]),
  );
}

/**
 * @param {string} title
 * @param {Node} content
 */
function titledPanel(title, content) {
  return newElement("section", { ariaLabel: title }, newElement("h2", {}, title), content);
}

/**
 * @param {string} title
 * @param {(Node | string | false | undefined)[][]} rows
 */
function listPanel(title, rows) {
  const list = newElement("ul", {}, ...rows.map((row) => newElement("li", {}, ...row)));
  return titledPanel(title, rows.length ? list : newElement("p", { className: "quiet" }, "None."));
}

/** @param {any} command */
function panelsOfCommand({ file, line, profile, facts, diagnosis, waits, requests, messages, notices, after }) {
  const mark = (/** @type {string} */ text, /** @type {boolean} */ isBad) =>
    newElement("span", { className: `status ${isBad ? "failed" : "skipped"}` }, text);
  const code = (/** @type {string} */ text) => newElement("code", {}, text);
  const origin = URL.parse(after?.url ?? "")?.origin;
  const short = (/** @type {string} */ url) => (url.startsWith(`${origin}/`) ? url.slice(origin?.length) : url);
  const said = (/** @type {any} */ one) => [mark(one.kind, one.is_error), code(one.text)];
  const labelled = (/** @type {string} */ name, /** @type {string[]} */ texts = []) =>
    texts.map((text, at) => [at ? "" : name, text]);
  const told = [["line", `${file}:${line}${profile ? `, as ${profile}` : ""}`], ...facts];
  const changes = diagnosis?.since_last_pass;
  const isAsset = (/** @type {any} */ one) => !one.has_failed && /^(Script|Stylesheet|Image|Font|Other)/.test(one.kind);
  const requestRow = (/** @type {any} */ one) => [
    mark(one.outcome, one.has_failed),
    code(`${one.method} ${short(one.url)}`),
    durationLabel(one.duration_ms),
    one.body && newElement("pre", {}, one.body),
  ];
  const traffic = listPanel("Requests", requests.filter((/** @type {any} */ one) => !isAsset(one)).map(requestRow));
  const assets = requests.filter(isAsset).map((/** @type {any} */ one) => newElement("li", {}, ...requestRow(one)));
  if (assets.length) {
    const summary = newElement("summary", {}, `Scripts, styles and images: ${assets.length}`);
    traffic.querySelector("p")?.remove();
    traffic.append(newElement("details", { className: "more" }, summary, newElement("ul", {}, ...assets)));
  }
  return [
    titledPanel(
      "Command",
      factList([...told, ...labelled("try", diagnosis?.suggestion), ...labelled("seen", diagnosis?.also_seen)]),
    ),
    ...(changes?.length
      ? [
          listPanel(
            "Since the last pass",
            changes.map((/** @type {string} */ text) => [text]),
          ),
        ]
      : []),
    ...(notices.length ? [listPanel("Alerts and error texts", notices.map(said))] : []),
    listPanel(
      "Waits",
      waits.map((/** @type {any} */ one) => [code(one.cause), durationLabel(one.duration_ms)]),
    ),
    traffic,
    listPanel("Console", messages.map(said)),
  ];
}

/**
 * @param {Element} element
 * @param {string | null} target
 * @param {(element: Element) => void} choose
 */
function partsOfElementPanel(element, target, choose) {
  const link = (/** @type {Element} */ other) => {
    const mark = other.getAttribute("id") ? `#${other.getAttribute("id")}` : "";
    return newElement("button", { onclick: () => choose(other) }, other.localName + mark);
  };
  const above = [];
  for (let /** @type {any} */ node = element; (node = node.parentNode ?? node.host);)
    if (node.localName) above.unshift(link(node));
  const below = [...(element.shadowRoot?.children ?? []), ...element.children].slice(0, MAX_LISTED_CHILDREN);
  const attributes = new Map();
  // An attribute that would load something is kept under another name.
  for (const { name, value } of element.attributes)
    if (!/^data-aite-(hover|focus|target)/.test(name))
      attributes.set(name.replace(/^data-aite-/, ""), value.slice(0, 300));
  return [
    target
      ? newElement("output", { ariaLabel: "Target" }, target)
      : newElement("p", { className: "quiet" }, "No target leads to this element, which may be hidden."),
    newElement("p", {}, ...above, newElement("b", {}, element.localName)),
    factList([...attributes]),
    below.length > 0 && newElement("p", {}, newElement("span", { className: "quiet" }, "Inside: "), ...below.map(link)),
  ];
}
