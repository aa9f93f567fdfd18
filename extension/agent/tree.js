// The page as it is drawn: the flat tree, which enters shadow roots and follows slots.
//
// A form's fields hide the form's own properties of the same name. So code that meets any element avoids
// those that a field is likely to be called: id, title, children, hidden, style, matches, contains.

/** The facts in use, which hold while the page cannot change. @type {Map<unknown, unknown>[]} */
const memos = [];

/**
 * @template {Node | string} N
 * @template V
 * @param {(node: N) => V} compute
 * @returns {(node: N) => V}
 */
function memo(compute) {
  /** @type {Map<N, V>} */
  const known = new Map();
  return (node) => {
    const remembered = known.get(node);
    if (remembered !== undefined) return remembered;
    const value = compute(node);
    if (!known.size) memos.push(known);
    known.set(node, value);
    return value;
  };
}

/**
 * Runs one reading of the page. Remembered facts last no longer than it.
 * @template T
 * @param {() => T} read
 */
function afresh(read) {
  forget();
  try {
    return read();
  } finally {
    forget();
  }
}

function forget() {
  while (memos.length) memos.pop()?.clear();
}

/** @param {string} list */
function wordSet(list) {
  return new Set(list.trim().split(/\s+/));
}

const MAY_HOST = wordSet("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span");

/**
 * @param {Element} element
 * @returns {element is HTMLElement}
 */
function mayHost(element) {
  const { localName } = element;
  return (MAY_HOST.has(localName) || localName.includes("-")) && element instanceof HTMLElement;
}

const rootOfHost = memo((/** @type {Element} */ host) =>
  mayHost(host) ? (host.shadowRoot ?? closedRootOf(host)) : null,
);

/** The recorder's toolbar or a demo's overlay, which is no part of the page. @type {Element | null} */
let ownHost = null;

/** @param {Element} element */
function shadowOf(element) {
  return element !== ownHost ? rootOfHost(element) : null;
}

const styleOf = memo((/** @type {Element} */ element) => getComputedStyle(element));

/**
 * @param {Node} node
 * @returns {Node[]}
 */
function childrenOf(node) {
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  if (assigned.length) return assigned;
  const parent = (node instanceof Element && shadowOf(node)) || node;
  const children = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** `assignedSlot` does not tell of a closed root's slots. */
const slotsByNode = memo((/** @type {ShadowRoot} */ root) => {
  /** @type {Map<Node, HTMLSlotElement>} */
  const slots = new Map();
  for (const slot of root.querySelectorAll("slot"))
    for (const node of slot.assignedNodes?.() ?? []) slots.set(node, slot);
  return slots;
});

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  return (root && slotsByNode(root).get(node)) ?? parent;
}

/**
 * The element itself, or its nearest ancestor, that passes.
 * @param {Element | null} element
 * @param {(element: Element) => unknown} passes
 */
function closest(element, passes) {
  while (element && !passes(element)) element = parentOf(element);
  return element;
}

/**
 * @param {Element | null} element
 * @param {Element} ancestor
 */
function isWithin(element, ancestor) {
  return closest(element, (other) => other === ancestor) !== null;
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** Every drawn element below a node, in order. */
const elementsBelow = memo((/** @type {Node} */ top) => {
  const elements = [];
  /** @type {Element[]} */
  const stack = [];
  for (let /** @type {Node | undefined} */ node = top; node; node = stack.pop()) {
    if (node !== top) elements.push(/** @type {Element} */ (node));
    if (node instanceof HTMLSlotElement) {
      for (const child of childrenOf(node).reverse()) if (child instanceof Element) stack.push(child);
      continue;
    }
    // Stepping over the text nodes halves the time.
    const parent = /** @type {ParentNode} */ ((node instanceof Element && shadowOf(node)) || node);
    for (let child = parent.lastElementChild; child; child = child.previousElementSibling)
      if (child !== ownHost) stack.push(child);
  }
  return elements;
});

/** @returns {(Document | ShadowRoot)[]} */
function allRoots() {
  return [document, ...elementsBelow(document).flatMap((element) => shadowOf(element) ?? [])];
}

/**
 * Keeps the elements that pass and have none below them that does. The inner ones are tried first.
 * @param {Element[]} elements
 * @param {(element: Element) => unknown} passes
 */
function innermost(elements, passes = Boolean) {
  const outer = new Set();
  const passed = elements.toReversed().filter((element) => {
    if (outer.has(element) || !passes(element)) return false;
    for (let above = parentOf(element); above && !outer.has(above); above = parentOf(above)) outer.add(above);
    return true;
  });
  return passed.filter((element) => !outer.has(element)).reverse();
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
function referredBy(element, attribute) {
  const ids = element.getAttribute(attribute)?.match(/\S+/g) ?? [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

const FRAME_TAGS = wordSet("iframe frame object embed");

/** @param {Element} element */
function isFrame(element) {
  if (!FRAME_TAGS.has(element.localName)) return false;
  if (element instanceof HTMLObjectElement) return element.contentWindow !== null;
  if (element instanceof HTMLEmbedElement) return element.type.includes("html") || /\.html?($|[?#])/i.test(element.src);
  return element.localName === "iframe" || element.localName === "frame";
}

/** @type {WeakMap<Element, number>} */
const idsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();

/**
 * The number by which the runner knows an element.
 * @param {Element} element
 */
function idOf(element) {
  if (!idsByElement.has(element)) {
    idsByElement.set(element, elementsById.size + 1);
    elementsById.set(elementsById.size + 1, new WeakRef(element));
  }
  return /** @type {number} */ (idsByElement.get(element));
}

/** @param {number} id */
function elementOf(id) {
  const element = elementsById.get(id)?.deref();
  return element?.isConnected ? element : null;
}

/**
 * Firefox makes bytes and stored values in the page's own world, and shows the agent only a part of them.
 * @param {any} value
 */
const unwrapped = (value) => value?.wrappedJSObject ?? value;
