// What can be pressed or filled in, as facts for the audit and the explorer.

const MAX_CONTROLS = 1500;
const MAX_OPTIONS = 30;
const MAX_FACT_TEXT = 300;
const CHROME_ROLES = wordSet("banner contentinfo navigation complementary");
const CHROME_MARK = /(^|[\s_-])(header|footer|navbar|nav|sidebar|masthead|topbar)($|\s)/i;
const ITEM_ROLES = wordSet("row listitem article gridcell option treeitem");
const MARK_ATTRIBUTES = wordSet(`id class name title alt data-action data-method data-icon data-testid formaction
  data-confirm data-turbo-method data-turbo-confirm hx-confirm`);

/** @param {string} text */
function brief(text) {
  // A cut could fall inside a secret, so it falls between words.
  return text.length > MAX_FACT_TEXT ? text.slice(0, MAX_FACT_TEXT).replace(/\S*$/, "…") : text;
}

/** @param {string} text */
function digestOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/** @param {Element} element */
function marksOf(element) {
  return `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;
}

/** @param {Element} element */
function isDialog(element) {
  return /^(alert)?dialog$/.test(roleOf(element)) || element.getAttribute("aria-modal") === "true";
}

/** The header, footer or side bar that holds an element. @type {(element: Element) => Element | null} */
const chromeOf = memo((element) => {
  if (isPageRoot(element) || roleOf(element) === "main") return null;
  const parent = parentOf(element);
  const isMarked = CHROME_MARK.test(marksOf(element)) && !element.querySelector("main, [role=main]");
  const isInMain = isMarked && closest(element, (above) => roleOf(above) === "main" || isDialog(above)) !== null;
  return (
    (parent && chromeOf(parent)) ?? (CHROME_ROLES.has(roleOf(element)) || (isMarked && !isInMain) ? element : null)
  );
});

/** The tags from the root down, which is the same for all the rows of a list. @type {(element: Element) => string} */
const tagPathOf = memo((element) => {
  const parent = parentOf(element);
  return parent && !isPageRoot(element) ? `${tagPathOf(parent)}>${element.localName}` : "";
});

/** The form that a control belongs to, or the dialog or search that acts as one. @param {Element} element */
function groupOf(element) {
  const own = is(element, "input, select, textarea, button") && /** @type {HTMLInputElement} */ (element).form;
  return own || closest(element, (above) => /^(form|search)$/.test(roleOf(above)) || isDialog(above));
}

/** Only a handler or its cursor shows that it can be pressed. @param {Element} element */
function isImprovised(element) {
  const parent = parentOf(element);
  if (!parent || isPageRoot(element) || !(element instanceof HTMLElement) || is(element, "label, option")) return false;
  const hasHand = styleOf(element).cursor === "pointer" && styleOf(parent).cursor !== "pointer";
  if (!hasHand && !element.hasAttribute("onclick")) return false;
  return !closest(parent, (above) => isControl(above) || is(above, "label")) && !elementsBelow(element).some(isControl);
}

/** @param {Element} element */
function isOperable(element) {
  if (!isControl(element)) return isImprovised(element);
  return !is(element, "meter, progress, output, option") && !/^(radiogroup|scrollbar)$/.test(roleOf(element));
}

/** @param {Element} element */
function takesTab(element) {
  return is(element, FOCUSABLE) && /** @type {HTMLElement} */ (element).tabIndex >= 0;
}

/** @param {Element} element */
function isRequired(element) {
  const isStarred = /\*\s*$/.test(labelTexts(element).join(""));
  return element.hasAttribute("required") || element.getAttribute("aria-required") === "true" || isStarred;
}

/** The words in its attributes and those of its icon, which may be all that tells what it does. @param {Element} element */
function hintsOf(element) {
  const parts = [element, ...elementsBelow(element).slice(0, 4)];
  const values = parts.flatMap((part) => [...MARK_ATTRIBUTES].map((name) => part.getAttribute(name) ?? ""));
  const icons = parts.map((part) => (part.localName === "use" ? part.getAttribute("href") : part.getAttribute("src")));
  const given = is(element, "button, input[type=submit i]") ? element.getAttribute("value") : "";
  const question = element.getAttribute("onclick")?.match(/confirm\((.{0,100})/s)?.[1];
  return brief(tidy([question, ...values, ...icons.map((icon) => icon?.split("/").at(-1)), given].join(" ")));
}

/** @param {Element} element */
function addressOf(element) {
  const written = is(element, "a, area") ? element.getAttribute("href") : null;
  return written === null ? null : (URL.parse(written, document.baseURI)?.href ?? written).slice(0, 4000);
}

/** @param {Element} element */
function fieldFacts(element) {
  const input = /** @type {HTMLInputElement} */ (element);
  const options = element instanceof HTMLSelectElement ? [...element.options] : [];
  const isBlank = element instanceof HTMLSelectElement && !element.value;
  const value = isBlank ? "" : (fieldValue(element) ?? "");
  const limits = ["min", "max", "step", "minlength", "maxlength", "pattern", "inputmode", "autocomplete"];
  return {
    value: input.type === "password" || secretFields.has(element) ? "•".repeat(value.length) : brief(value),
    is_required: isRequired(element),
    is_invalid: element.getAttribute("aria-invalid") === "true",
    is_stopped_by_browser: Boolean(input.willValidate && !input.validity.valid && input.form && !input.form.noValidate),
    is_read_only: isReadOnly(element),
    suggests:
      element.hasAttribute("aria-autocomplete") || element.hasAttribute("list") || roleOf(element) === "combobox",
    options: options
      .filter((option) => option.value && !option.selected && !is(option, ":disabled"))
      .slice(0, MAX_OPTIONS)
      .map((option) => brief(tidy(optionLabel(option)))),
    limits: Object.fromEntries(limits.map((name) => [name, element.getAttribute(name)]).filter(([, given]) => given)),
  };
}

const holdsHiddenLink = memo((/** @type {Element} */ parent) =>
  elementsBelow(parent).some((inner) => is(inner, "a[href], button") && !isVisible(inner)),
);

/** @param {Element} element */
function controlFacts(element) {
  const [group, chrome, kind] = [groupOf(element), chromeOf(element), fieldKind(element)];
  const dialog = closest(element, isDialog);
  const says = (/** @type {string} */ name) => (element.getAttribute(name) ?? "false") !== "false";
  const type = is(element, "input, button") ? /** @type {HTMLInputElement} */ (element).type : "";
  const details = is(element, "details > summary") ? /** @type {HTMLDetailsElement} */ (element.parentElement) : null;
  const checked = checkedState(element);
  const form = group instanceof HTMLFormElement ? group : null;
  return {
    id: idOf(element),
    tag: element.localName,
    role: isControl(element) ? roleOf(element) : "",
    type,
    kind,
    name: brief(tidy(nameOf(element)) || placeholderOf(element) || (kind === "other" ? textOf(element) : "")),
    text: kind === "other" ? brief(textOf(element)) : "",
    hints: hintsOf(element),
    path: digestOf(tagPathOf(element)),
    url: addressOf(element),
    href: is(element, "a, area") ? element.getAttribute("href")?.trim().slice(0, 4000) : null,
    rel: element.getAttribute("rel")?.toLowerCase() ?? "",
    opens_tab: element.getAttribute("target") === "_blank",
    is_download: element.hasAttribute("download"),
    is_enabled: isEnabled(element),
    is_reachable: isReachable(element),
    is_focusable: closest(element, takesTab) !== null || elementsBelow(element).some(takesTab),
    is_beside_field: Boolean(element.parentElement?.querySelector(":scope > input")),
    has_hidden_kin: holdsHiddenLink(parentOf(element) ?? element),
    has_handler: element.hasAttribute("onclick"),
    is_checked: checked === null ? null : checked === true,
    is_expanded: details ? details.open : element.hasAttribute("aria-expanded") ? says("aria-expanded") : null,
    is_current: says("aria-selected") || says("aria-current") || /\b(active|selected|current)\b/.test(marksOf(element)),
    controls_a_part: ["aria-controls", "aria-haspopup", "data-toggle", "data-bs-toggle"].some(says),
    is_in_widget:
      closest(element, (above) => /^(menu|menubar|toolbar|grid|tree|listbox)$/.test(roleOf(above))) !== null,
    is_in_item: closest(element, (above) => ITEM_ROLES.has(roleOf(above))) !== null,
    is_in_header_cell: closest(element, (above) => roleOf(above) === "columnheader") !== null,
    is_in_chrome: chrome !== null,
    group: group ? idOf(group) : 0,
    dialog: dialog ? idOf(dialog) : 0,
    is_in_form: form !== null,
    is_submit: form !== null && (type === "submit" || type === "image"),
    form_action: form?.getAttribute("action") ?? "",
    ...(kind === "other" && checked === null ? {} : fieldFacts(element)),
  };
}

const operableElements = memo((/** @type {Document} */ page) =>
  elementsBelow(page).filter((element) => (isVisible(element) || isRestyledControl(element)) && isOperable(element)),
);

/** Parts that are no controls, and have hidden ones in them which the pointer may bring out. */
function hoverHosts() {
  const hosts = new Set();
  for (const element of elementsBelow(document)) {
    if (!is(element, "a[href], button, [role]") || !isControl(element) || isVisible(element)) continue;
    const host = closest(element, isVisible);
    const isShutAway = closest(element, (above) => is(above, "dialog, details, form, [hidden], [role=dialog]"));
    if (!host || isShutAway || isPageRoot(host) || roleOf(host) === "main" || textOf(host).length > MAX_FACT_TEXT)
      continue;
    const inner = elementsBelow(host).filter(isVisible);
    if (!closest(host, isOperable) && !inner.some(isOperable)) hosts.add([host, ...inner].find(holdsText) ?? host);
  }
  return [...hosts].slice(0, MAX_OPTIONS).map(controlFacts);
}

/**
 * The best target for each element, or null.
 * @param {{ids: number[], testid: string, words: string[]}} params
 */
function targetsFor({ ids, testid, words }) {
  [testidAttribute, ownWords] = [testid, words];
  return ids.map(elementOf).map((element) => (element && targetsToClick(element, { most: 1 })[0]) ?? null);
}
