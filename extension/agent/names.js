// Accessible names, as Chrome computes them.

/**
 * @typedef {object} Naming One computation of a name.
 * @property {Element} root The element being named.
 * @property {Set<Element>} visited
 * @property {boolean} viaLabelledBy
 * @property {boolean} takesHidden A hidden element that is referred to gives all of its content.
 */

const NAMED_BY_CONTENT = wordSet(`
  button cell checkbox columnheader gridcell heading link math menuitem menuitemcheckbox menuitemradio option radio row
  rowheader switch tab term tooltip treeitem doc-backlink doc-biblioref doc-glossref doc-noteref doc-subtitle
  graphics-object`);
// What is in one of these does not name the link or cell round it.
const KEEPS_CONTENT = wordSet(`
  alert alertdialog application article banner blockquote combobox comment complementary contentinfo dialog document
  feed figure form grid group image listbox log main marquee menu menubar meter navigation note progressbar radiogroup
  scrollbar search separator slider spinbutton status suggestion tablist tabpanel timer toolbar tree treegrid
  graphics-document graphics-symbol`);
const NOT_NAMED_BY_TITLE = wordSet(`
  caption code definition deletion emphasis generic insertion mark none paragraph strong subscript suggestion
  superscript term time`);
const TYPED_INPUTS = wordSet("text search email tel url password number");
const RANGE_ROLES = wordSet("meter progressbar scrollbar slider spinbutton");

/** @param {string} text */
function collapse(text) {
  return text.replace(/[ \t\n\f\r]+/g, " ").replace(/^ | $/g, "");
}

const nameOf = memo((/** @type {Element} */ element) => {
  if (roleOf(element) === "none") return "";
  return collapse(alternative(element, newNaming(element)));
});

/**
 * @param {Element} root
 * @returns {Naming}
 */
function newNaming(root) {
  // A hidden element is named as if it were shown, so that a failure can say that it is hidden.
  return { root, visited: new Set(), viaLabelledBy: false, takesHidden: isHiddenFromNames(root) };
}

/** @param {Element} element */
function isHiddenFromNames(element) {
  if (is(element, "option, optgroup, area")) return false;
  return !isRendered(element) || styleOf(element).visibility !== "visible" || closest(element, saysAriaHidden) !== null;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function alternative(element, naming) {
  const isPart = element !== naming.root || naming.viaLabelledBy;
  naming.visited.add(element);
  const referred = naming.viaLabelledBy ? "" : labelledByText(element, naming);
  if (collapse(referred)) return referred;
  const value = element === naming.root ? null : embeddedValue(element, naming);
  if (value) return value;
  const stated = element instanceof HTMLSlotElement ? "" : (ariaOf(element, "aria-label") ?? "");
  if (collapse(stated)) return stated;

  const role = roleOf(element);
  const native = role === "none" && isPart ? null : nativeAlternative(element, naming);
  if (native !== null) return native;
  const readsContent = naming.viaLabelledBy || (isPart ? givesContent(element) : isNamedByContent(element));
  const content = readsContent && value === null ? contentText(element, naming) : "";
  if (collapse(content)) return content;
  const takesTitle = !NOT_NAMED_BY_TITLE.has(role) || is(element, `${FOCUSABLE}, abbr, ruby`) || naming.viaLabelledBy;
  const title = takesTitle && element.getAttribute("title")?.trim();
  return title || placeholderOf(element) || content;
}

/** @param {Element} element */
function isNamedByContent(element) {
  return NAMED_BY_CONTENT.has(roleOf(element)) || (!statedRole(element) && is(element, "summary, legend"));
}

/** @param {Element} element */
function givesContent(element) {
  return (
    !KEEPS_CONTENT.has(roleOf(element)) || (!statedRole(element) && is(element, "details, address, svg, svg *, footer"))
  );
}

/** @param {Element} element */
function isTextField(element) {
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TYPED_INPUTS.has(element.type))
  );
}

/** @param {Element} element */
function placeholderOf(element) {
  const native = isTextField(element) ? element.getAttribute("placeholder") : null;
  return native || ariaOf(element, "aria-placeholder") || "";
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function labelledByText(element, naming) {
  return labellers(element)
    .map((other) => {
      if (element !== naming.root && other !== element && naming.visited.has(other)) return "";
      const inner = { ...naming, visited: new Set(), viaLabelledBy: true, takesHidden: isHiddenFromNames(other) };
      const text = alternative(other, inner);
      for (const read of inner.visited) naming.visited.add(read);
      return text;
    })
    .join(" ");
}

/**
 * What a control adds to the name of something round it. Null if it is no such control.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string | null}
 */
function embeddedValue(element, naming) {
  const role = roleOf(element);
  if (RANGE_ROLES.has(role)) {
    const native = is(element, "input, meter, progress[value]")
      ? String(/** @type {HTMLInputElement} */ (element).value)
      : "";
    return ariaOf(element, "aria-valuetext") ?? ariaOf(element, "aria-valuenow") ?? native;
  }
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionLabel).join(" ");
  if (!/^(textbox|searchbox|combobox|listbox)$/.test(role)) return null;
  if (element instanceof HTMLInputElement && element.type === "password") return "•".repeat(element.value.length);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  const chosen = elementsBelow(element).filter((inner) => ariaOf(inner, "aria-selected") === "true");
  if (chosen.length || role === "listbox") return chosen.map((option) => alternative(option, naming)).join(" ");
  return contentText(element, naming);
}

/**
 * The name that HTML or SVG gives. Null lets later sources be tried.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string | null}
 */
function nativeAlternative(element, naming) {
  const fromPart = (/** @type {Element | null} */ part) => {
    if (!part || naming.visited.has(part) || (!naming.takesHidden && isHiddenFromNames(part))) return "";
    return collapse(alternative(part, { ...naming, takesHidden: naming.takesHidden || isHiddenFromNames(part) }));
  };
  const labelled = collapse(labelsOf(element).map(fromPart).join(" "));
  // A label that is hidden leaves its field with no name at all.
  if (labelled || (!naming.takesHidden && labelsOf(element).some(isHiddenFromNames))) return labelled;
  if (element instanceof HTMLInputElement) {
    if (BUTTON_INPUTS.has(element.type)) return buttonCaption(element) || null;
    if (element.type === "image") return element.alt || element.getAttribute("value") || element.title || "Submit";
    return element.type === "file" && !element.title ? (element.multiple ? "Choose Files" : "Choose File") : null;
  }
  if (element instanceof SVGElement) {
    return element.querySelector(":scope > title")?.textContent || element.getAttribute("xlink:title") || null;
  }
  switch (element.localName) {
    case "img":
    case "area":
      return element.getAttribute("alt") ?? (generatedText(element, null) || null);
    case "fieldset":
      return fromPart(element.querySelector(":scope > legend")) || null;
    case "table":
      return fromPart(element.querySelector(":scope > caption")) || element.getAttribute("summary");
    case "optgroup":
    case "option":
      return element.getAttribute("label") || (element instanceof HTMLOptionElement && element.text) || null;
    default:
      return generatedText(element, null) || null;
  }
}

/** `aria-owns` moves an element to another parent. */
const ownersByElement = memo((/** @type {Node} */ root) => {
  const owners = [.../** @type {ParentNode} */ (root).querySelectorAll("[aria-owns]")].filter(
    (owner) => !isHiddenFromNames(owner) && !/^(combobox|textbox|searchbox)$/.test(roleOf(owner)),
  );
  const pairs = owners.flatMap((owner) =>
    referredBy(owner, "aria-owns")
      .filter((owned) => isRendered(owned) && !isWithin(owner, owned))
      .map((owned) => /** @type {[Node, Element]} */ ([owned, owner])),
  );
  return new Map(pairs.reverse());
});

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function contentText(element, naming) {
  if (NEVER_TEXT.has(element.localName) || is(element, "input, textarea, select")) return "";
  const owners = ownersByElement(element.getRootNode());
  const owned = referredBy(element, "aria-owns").filter((other) => owners.get(other) === element);
  const isShown = isRendered(element);
  const showsText = naming.takesHidden || styleOf(element).visibility === "visible";
  const readsGenerated = isShown && !(naming.takesHidden && naming.viaLabelledBy);
  let text = readsGenerated ? generatedText(element, "::before") : "";
  // Chrome parts neighbours with a space, but puts none at the edge of their parent.
  let gap = "";
  for (const child of [...childrenOf(element).filter((node) => !owners.has(node)), ...owned]) {
    let part = "";
    if (child instanceof Element) part = partText(child, naming);
    else if (child instanceof Text && (naming.takesHidden || (showsText && !skipsChild(element, child)))) {
      part = isShown ? transformed(child.data, element, text) : child.data;
    }
    const ownGap = child instanceof Element && standsApart(child, part, naming) ? " " : "";
    if (part) text += (text && (gap || ownGap)) + part;
    gap = ownGap || (part ? "" : gap);
  }
  const after = readsGenerated ? generatedText(element, "::after") : "";
  return text + (after && gap + after);
}

/**
 * @param {Element} part
 * @param {Naming} naming
 * @returns {string}
 */
function partText(part, naming) {
  if (is(part, "br, wbr")) return " ";
  if (naming.visited.has(part) || part === naming.root) return "";
  if (!naming.takesHidden && (!isRendered(part) || saysAriaHidden(part) || part.hasAttribute("inert"))) return "";
  const isUnseen = !naming.takesHidden && styleOf(part).visibility !== "visible";
  return isUnseen ? contentText(part, naming) : alternative(part, naming);
}

/**
 * @param {Element} part
 * @param {string} text
 * @param {Naming} naming
 */
function standsApart(part, text, naming) {
  if (!isRendered(part)) return naming.takesHidden;
  if (styleOf(part).display !== "inline" && !(part instanceof HTMLSlotElement)) return true;
  const isNamedFromOutside =
    is(part, "img, svg, [aria-label], [aria-labelledby]") || text === part.getAttribute("title");
  return text !== "" && (isNamedFromOutside || (isControl(part) && roleOf(part) !== "link"));
}

/**
 * Each wording by which `label:` may know a control.
 * @param {Element} element
 */
function labelTexts(element) {
  const labels = labelsOf(element);
  const isNamed = element.hasAttribute("aria-labelledby") || ariaOf(element, "aria-label") !== null;
  if (!labels.length && !(isNamed && isControl(element))) return [];
  const read = (/** @type {Element} */ label) => {
    const naming = { ...newNaming(element), takesHidden: isHiddenFromNames(label) };
    return [alternative(label, naming), ...(isWithin(element, label) ? [] : [textOf(label)])];
  };
  const parts = [...labels, ...labellers(element).filter((other) => other !== element)];
  return [ariaOf(element, "aria-label") ?? "", labelledByText(element, newNaming(element)), ...parts.flatMap(read)];
}
