// ARIA roles, as Chrome gives them. By design every table has rows and cells, also one that Chrome takes for layout.

const ARIA_ROLES = wordSet(`
  alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
  comment complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell
  group heading image insertion link list listbox listitem log main mark marquee math menu menubar menuitem
  menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region row
  rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton status strong
  subscript suggestion superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree
  treegrid treeitem graphics-document graphics-object graphics-symbol`);
const PUBLISHING_ROLES = wordSet(`
  abstract acknowledgments afterword appendix backlink biblioentry bibliography biblioref chapter colophon conclusion
  cover credit credits dedication endnote endnotes epigraph epilogue errata example footnote foreword glossary glossref
  index introduction noteref notice pagebreak pagefooter pageheader pagelist part preface prologue pullquote qna subtitle
  tip toc`);
const ROLE_SYNONYMS = new Map(Object.entries({ img: "image", presentation: "none", directory: "list" }));

/** @param {Record<string, string>} namesByRole */
function rolesByName(namesByRole) {
  return new Map(Object.entries(namesByRole).flatMap(([role, names]) => names.split(" ").map((name) => [name, role])));
}

const TAG_ROLES = rolesByName({
  article: "article",
  blockquote: "blockquote",
  button: "button",
  caption: "caption",
  code: "code",
  definition: "dd",
  deletion: "del s",
  dialog: "dialog",
  emphasis: "em",
  figure: "figure",
  form: "form",
  group: "address details fieldset hgroup optgroup",
  heading: "h1 h2 h3 h4 h5 h6",
  insertion: "ins",
  list: "ul ol menu",
  listbox: "datalist",
  main: "main",
  mark: "mark",
  math: "math",
  meter: "meter",
  navigation: "nav",
  option: "option",
  paragraph: "p",
  progressbar: "progress",
  search: "search",
  separator: "hr",
  status: "output",
  strong: "strong",
  subscript: "sub",
  superscript: "sup",
  table: "table",
  term: "dfn dt",
  textbox: "textarea",
  time: "time",
});
const INPUT_ROLES = rolesByName({
  button: "button submit reset image file",
  checkbox: "checkbox",
  radio: "radio",
  searchbox: "search",
  slider: "range",
  spinbutton: "number",
  textbox: "text email tel url password",
});
const GLOBAL_ARIA = `atomic braillelabel brailleroledescription busy controls current describedby description details
  flowto keyshortcuts label labelledby labeledby live owns relevant roledescription`
  .split(/\s+/)
  .map((name) => `[aria-${name}]`)
  .join();
const FOCUSABLE = `a[href], area[href], [tabindex], summary, iframe, [contenteditable]:not([contenteditable=false i]),
  :is(button, input, select, textarea):enabled`;
const SECTIONING_ROLES = wordSet("article complementary navigation region");
const WIDGET_ROLES = wordSet(`
  button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio radiogroup scrollbar
  searchbox slider spinbutton switch tab textbox treeitem`);

/** @param {Element} element */
function hasAuthoredName(element) {
  const says = (/** @type {string} */ attribute) => Boolean(ariaOf(element, attribute)?.trim());
  return (
    says("aria-label") ||
    says("title") ||
    labellers(element).some(
      (other) => untidyTextIfShown(other).trim() || is(other, "[aria-label], [alt], :has([alt], [aria-label])"),
    )
  );
}

/**
 * @param {Element} element
 * @returns {readonly Element[]}
 */
function labellers(element) {
  const named = referredBy(element, "aria-labelledby");
  return named.length ? named : (element.ariaLabelledByElements ?? []);
}

/**
 * The first token of the `role` attribute that Chrome honours, else "".
 * @type {(element: Element) => string}
 */
const statedRole = memo((element) => {
  for (const token of ariaOf(element, "role")
    ?.toLowerCase()
    .match(/[^ \t\n\f\r]+/g) ?? []) {
    const role = ROLE_SYNONYMS.get(token) ?? token;
    if (!ARIA_ROLES.has(role) && !(role.startsWith("doc-") && PUBLISHING_ROLES.has(role.slice(4)))) continue;
    if ((role === "region" || role === "form") && !hasAuthoredName(element)) continue;
    if (!isInItsContext(element, role)) continue;
    return role === "none" && is(element, `${FOCUSABLE}, ${GLOBAL_ARIA}`) ? "" : role;
  }
  return "";
});

/** @type {Record<string, RegExp>} */
const CONTEXTS = {
  listitem: /^(list|group)$/,
  option: /^(listbox|group|combobox)$/,
  treeitem: /^(tree|group|treeitem)$/,
};

/**
 * @param {Element} element
 * @param {string} role
 * @returns {boolean}
 */
function isInItsContext(element, role) {
  if (!Object.hasOwn(CONTEXTS, role)) return true;
  const root = /** @type {ParentNode} */ (element.getRootNode());
  const isOwned = (/** @type {Element} */ owned) =>
    owned.hasAttribute("id") && root.querySelector(`[aria-owns~="${CSS.escape(owned.getAttribute("id") ?? "")}"]`);
  return (
    closest(parentOf(element), (above) => CONTEXTS[role].test(roleOf(above))) !== null ||
    closest(element, isOwned) !== null
  );
}

/** @type {(element: Element) => string} */
const roleOf = memo((element) => statedRole(element) || nativeRole(element));

/** @param {Element} element */
function nativeRole(element) {
  if (element instanceof SVGElement) return svgRole(element);
  if (element instanceof HTMLInputElement) {
    const role = INPUT_ROLES.get(element.type) ?? "";
    if (role === "checkbox" && element.hasAttribute("switch") && "switch" in element) return "switch";
    return element.list && /^(textbox|searchbox|spinbutton)$/.test(role) ? "combobox" : role;
  }
  if (element instanceof HTMLSelectElement) return isDropDown(element) ? "combobox" : "listbox";
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("onclick") ? "link" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !hasAuthoredName(element) && !is(element, "[tabindex]")
        ? "none"
        : "image";
    case "section":
      return hasAuthoredName(element) ? "region" : "generic";
    case "aside":
      return !isInSection(element, false) || hasAuthoredName(element) ? "complementary" : "generic";
    case "header":
      return isInSection(element, true) ? "sectionheader" : "banner";
    case "footer":
      return isInSection(element, true) ? "sectionfooter" : "contentinfo";
    case "li": {
      const list = parentOf(element);
      return list && is(list, "ul, ol, menu") && roleOf(list) !== "list" ? "none" : "listitem";
    }
    case "thead":
    case "tbody":
    case "tfoot":
    case "tr":
    case "td":
    case "th":
      return tablePartRole(element);
    default:
      return (
        TAG_ROLES.get(element.localName) ??
        (is(element, ":is(div, span):is([autofocus], [draggable], [popover])") ? "group" : "generic")
      );
  }
}

/**
 * @param {Element} element
 * @param {boolean} mainCounts
 */
function isInSection(element, mainCounts) {
  return closest(parentOf(element), (above) => {
    const role = statedRole(above);
    if (role) return SECTIONING_ROLES.has(role) || (mainCounts && role === "main");
    return is(above, "article, aside, nav, section") || (mainCounts && above.localName === "main");
  });
}

/** @param {Element} part */
function tablePartRole(part) {
  const table = closest(part, (above) => above.localName === "table");
  const tableRole = table ? roleOf(table) : "table";
  if (tableRole === "none") return "none";
  if (!/^(table|grid|treegrid)$/.test(tableRole)) return "generic";
  if (part.localName === "tr") return "row";
  if (part.localName === "td") return tableRole === "table" ? "cell" : "gridcell";
  if (part.localName !== "th") return "rowgroup";
  const scope = part.getAttribute("scope")?.toLowerCase() ?? "";
  if (/^(row|col)(group)?$/.test(scope)) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const isData = (/** @type {Element | null | undefined} */ cell) => cell?.localName === "td" && cell.hasChildNodes();
  const [first, last] = [part.parentElement?.firstElementChild, part.parentElement?.lastElementChild];
  const telling = [part.previousElementSibling, part.nextElementSibling, first, last];
  return [...telling, first?.nextElementSibling, last?.previousElementSibling].some(isData)
    ? "rowheader"
    : "columnheader";
}

/** @param {SVGElement} element */
function svgRole(element) {
  if (element.localName === "a" && (element.hasAttribute("href") || element.hasAttribute("xlink:href"))) return "link";
  if (element.localName === "svg")
    return element.querySelector("text, a, [role], [tabindex], [aria-label]") ? "graphics-document" : "image";
  if (!is(element, `${GLOBAL_ARIA}, [tabindex], :has(> title, > desc)`)) return "generic";
  if (element.localName === "image") return "image";
  if (element.localName === "use") return "graphics-object";
  if (is(element, "g, a, foreignObject")) return "group";
  return element instanceof SVGGeometryElement ? "graphics-symbol" : "generic";
}

/** @param {Element} element */
function isEditingHost(element) {
  if (!(element instanceof HTMLElement)) return false;
  if (editContextOf(element)) return true;
  return element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** @param {Element} element */
function isControl(element) {
  const isNative = is(element, "input, select, textarea, button, meter, progress, output, summary");
  return isNative || WIDGET_ROLES.has(roleOf(element)) || isEditingHost(element);
}
