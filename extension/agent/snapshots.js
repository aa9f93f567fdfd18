// Records the DOM for a trace. A document's first snapshot has all its nodes, and each later one those that changed.

/**
 * A node's number, its tag, its attributes' names and values in turn, its children, and what the markup does not tell.
 * A child is a number, or a text.
 * @typedef {[number, string, string[], (number | string)[], NodeState?]} NodeRecord
 * @typedef {Record<string, unknown>} NodeState
 */

const NOT_RECORDED = wordSet("script noscript template meta base");
const STATEFUL = wordSet("input textarea select dialog img canvas style link");
/** A larger page is recorded only at a failure. */
const MAX_RECORDED_ELEMENTS = 20_000;
/** Escaped once more, it still fits into a message. */
const MAX_SNAPSHOT_LENGTH = 4_000_000;
const CANVAS_ALLOWANCE_MS = 10;
const CANVAS_SHARE = 0.04;
const MAX_REPARSED = 2000;

/** @type {Snapshots | null} */
let snapshots = null;
let isTooLargeToRecord = false;
/** @type {WeakSet<Element>} */
const scrolledElements = new WeakSet();
/** A button may make one show its text later. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();
/** @type {Element | null} */
let hoveredElement = null;

/** @param {boolean} isWhole It begins anew, and also reads what is too costly for a test that may yet pass. */
function takeSnapshot(isWhole) {
  isTooLargeToRecord ||= !snapshots && elementsBelow(document).length > MAX_RECORDED_ELEMENTS;
  if (isTooLargeToRecord && !isWhole) return {};
  const is_first = isWhole || !snapshots;
  if (isWhole || !snapshots) snapshots = new Snapshots();
  const snapshot = snapshots.take(isWhole);
  const { hasUnreadCanvas } = snapshots;
  if (snapshot.length <= MAX_SNAPSHOT_LENGTH) return { snapshot, is_first, has_unread_canvas: hasUnreadCanvas };
  [snapshots, isTooLargeToRecord] = [null, true];
  return { is_lost: true };
}

/** @param {Node | null} node */
function noteForSnapshot(node) {
  if (node) snapshots?.noteChange(node);
}

/**
 * No observer has seen what was done to it while it was out of the page.
 * @param {Element} element
 */
function noteMovedForSnapshot(element) {
  if (snapshots?.knows(element)) for (const one of [element, ...element.querySelectorAll("*")]) noteForSnapshot(one);
}

/** @param {Element} element */
function noteScrolled(element) {
  if (!scrolledElements.has(element)) noteForSnapshot(element);
  scrolledElements.add(element);
}

/** @param {Event} event */
function noteHovered(event) {
  hoveredElement = /** @type {Element} */ (event.composedPath()[0]);
}

/** @param {Element} element */
function holdsSecret(element) {
  return passwordFields.has(element) || (secretFields.has(element) && !isPageRoot(element));
}

/** @param {CSSStyleSheet | null} sheet */
function readableRules(sheet) {
  try {
    return sheet?.cssRules ?? null;
  } catch {
    // It is from another origin.
    return null;
  }
}

class Snapshots {
  hasUnreadCanvas = false;
  /** @type {WeakMap<object, number>} */
  #numbers = new WeakMap([[document, 0]]);
  #lastNumber = 0;
  /** @type {Set<Node>} */
  #due = new Set([document]);
  /** The nodes whose state can change with no mutation, each with that state as it was sent. @type {Map<Node, string>} */
  #states = new Map();
  /** @type {NodeRecord[]} */
  #records = [];
  #isWhole = false;
  #sentHead = "";
  #sentHandles = 0;
  /** @type {WeakMap<CSSStyleSheet, {first: CSSRule | null, numbers: number[]}>} */
  #sheets = new WeakMap();
  /** How many rules the text of each sheet has. @type {WeakMap<CSSStyleSheet, number>} */
  #writtenRules = new WeakMap();
  /** @type {WeakMap<HTMLCanvasElement, {image: string, number: number}>} */
  #images = new WeakMap();
  #canvasMs = 0;

  /** @param {Node} node */
  knows(node) {
    return this.#numbers.has(node);
  }

  /** @param {Node} node */
  noteChange(node) {
    if (this.#numbers.has(node)) this.#due.add(node);
  }

  /**
   * @param {boolean} isWhole
   * @returns {string} JSON, or nothing if nothing has changed.
   */
  take(isWhole) {
    [this.#isWhole, this.hasUnreadCanvas] = [isWhole, false];
    for (const [node, sent] of this.#states) {
      if (!node.isConnected) this.#states.delete(node);
      else if (!this.#due.has(node) && JSON.stringify(this.#stateOf(node)) !== sent) this.#due.add(node);
    }
    // The loop also comes to the nodes that are added meanwhile.
    for (const node of this.#due) this.#record(node);
    this.#due.clear();
    const [page, handles, nodes] = [this.#head(), this.#newHandles(), this.#records.splice(0)];
    const head = JSON.stringify(page);
    if (head === this.#sentHead && !nodes.length && !handles.length) return "";
    this.#sentHead = head;
    return JSON.stringify({ page, handles, nodes });
  }

  #head() {
    const [hovered, focused] = [hoveredElement, focusedElement()].map((one) => one && this.#numbers.get(one));
    return {
      base: document.baseURI,
      size: [innerWidth, innerHeight],
      scroll: [scrollX, scrollY],
      is_dark: matchMedia("(prefers-color-scheme: dark)").matches,
      is_quirks: document.compatMode === "BackCompat",
      hovered,
      focused,
      animated: scriptedAnimations().flatMap((effect) => this.#lookOf(effect)),
    };
  }

  /**
   * The element's number, and the values that an animation gives it now.
   * @param {KeyframeEffect} effect
   */
  #lookOf(effect) {
    const number = effect.target && !effect.pseudoElement && this.#numbers.get(effect.target);
    if (!number || !effect.target) return [];
    const style = /** @type {any} */ (getComputedStyle(effect.target));
    const names = effect.getKeyframes().flatMap((keyframe) => Object.keys(keyframe));
    const values = names.filter((name) => name !== "offset").map((name) => [name, style[name]]);
    // A URL or a text would pass by what cleans the trace.
    return [[number, Object.fromEntries(values.filter(([, value]) => value && !value.includes('"')))]];
  }

  /** The numbers by which the runner has come to know elements, each with that of its node. */
  #newHandles() {
    const handles = [];
    while (this.#sentHandles < elementsById.size) {
      const element = elementsById.get(++this.#sentHandles)?.deref();
      if (element && this.#numbers.has(element)) handles.push([this.#sentHandles, this.#numbers.get(element)]);
    }
    return handles;
  }

  /** @param {Node} node */
  #refer(node) {
    let number = this.#numbers.get(node);
    if (number === undefined) {
      this.#numbers.set(node, (number = ++this.#lastNumber));
      this.#due.add(node);
    }
    return number;
  }

  /** @param {Node} node */
  #record(node) {
    const number = /** @type {number} */ (this.#numbers.get(node));
    const element = node instanceof Element ? node : null;
    const name = element?.localName ?? "#root";
    if (NOT_RECORDED.has(name)) return void this.#records.push([number, "template", [], []]);
    if (element && name === "input" && isPasswordField(element)) passwordFields.add(element);
    const isSecret = element !== null && holdsSecret(element);
    const attributes = [];
    for (const key of element?.getAttributeNames() ?? [])
      if (!isSecret || key !== "value") attributes.push(key, element?.getAttribute(key) ?? "");
    const children = [];
    for (let child = isSecret ? null : node.firstChild; child; child = child.nextSibling) {
      if (child instanceof Text) children.push(child.data);
      else if (child instanceof Element && child !== ownHost) children.push(this.#refer(child));
    }
    const tag = element instanceof SVGElement ? "svg:" : element instanceof MathMLElement ? "math:" : "";
    /** @type {NodeRecord} */
    const record = [number, tag + name, attributes, children];
    let state = this.#stateOf(node);
    if (state) this.#states.set(node, JSON.stringify(state));
    const root = element && shadowOf(element);
    if (root) state = { ...state, root: this.#refer(root) };
    if (state) record.push(state);
    this.#records.push(record);
  }

  /**
   * @param {Node} node
   * @returns {NodeState | null}
   */
  #stateOf(node) {
    if (!(node instanceof Element)) {
      const { adoptedStyleSheets } = /** @type {Document} */ (node);
      return { sheets: adoptedStyleSheets.filter((sheet) => !sheet.disabled).map((sheet) => this.#rulesOf(sheet)) };
    }
    let state = STATEFUL.has(node.localName) ? this.#ownStateOf(node) : null;
    if (node.hasAttribute("popover")) state = { ...state, is_popover_open: is(node, ":popover-open") };
    const isScrolled = scrolledElements.has(node) || (this.#isWhole && (node.scrollTop || node.scrollLeft));
    return isScrolled ? { ...state, scroll: [node.scrollLeft, node.scrollTop] } : state;
  }

  /**
   * @param {Element} element
   * @returns {NodeState | null}
   */
  #ownStateOf(element) {
    if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type))
      return { checked: element.checked, indeterminate: element.indeterminate };
    if (element instanceof HTMLInputElement && element.files)
      return { files: [...element.files].map(({ name }) => name) };
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      return { value: element.value && holdsSecret(element) ? "••••••••" : element.value };
    }
    if (element instanceof HTMLSelectElement) return { chosen: [...element.selectedOptions].map(({ index }) => index) };
    if (element instanceof HTMLDialogElement) return { is_modal: is(element, ":modal") };
    if (element instanceof HTMLCanvasElement) return this.#canvasState(element);
    if (element instanceof HTMLImageElement)
      return element.srcset || element.parentElement?.localName === "picture" ? { source: element.currentSrc } : null;
    const { sheet } = /** @type {HTMLStyleElement} */ (element);
    if (!sheet || sheet.disabled) return { is_off: true };
    return element.localName === "style" && this.#isEdited(sheet, element) ? { rules: this.#rulesOf(sheet) } : {};
  }

  /**
   * Whether a script has put rules into it. Otherwise its text is used, which a rule's own text does not always equal.
   * @param {CSSStyleSheet} sheet
   * @param {Element} style
   */
  #isEdited(sheet, style) {
    if (!this.#writtenRules.has(sheet)) {
      const [text, written] = [style.textContent, new CSSStyleSheet()];
      const isParsedAgain = (this.#isWhole || text.length < MAX_REPARSED) && !text.includes("@import");
      if (isParsedAgain) written.replaceSync(text);
      this.#writtenRules.set(sheet, (isParsedAgain ? written : sheet).cssRules.length);
    }
    return sheet.cssRules.length !== this.#writtenRules.get(sheet);
  }

  /**
   * Each rule is sent once, since a page that styles by script adds a few at a time.
   * @param {CSSStyleSheet} sheet
   */
  #rulesOf(sheet) {
    const [rules, known] = [sheet.cssRules, this.#sheets.get(sheet)];
    if (known?.numbers.length === rules.length && known.first === rules.item(0)) return known.numbers;
    const numbers = [...rules].map((rule) => {
      if (!this.#numbers.has(rule)) this.#numbers.set(rule, this.#addText("#rule", rule.cssText));
      return /** @type {number} */ (this.#numbers.get(rule));
    });
    this.#sheets.set(sheet, { first: rules.item(0), numbers });
    return numbers;
  }

  /**
   * @param {string} tag
   * @param {string} text
   */
  #addText(tag, text) {
    this.#records.push([++this.#lastNumber, tag, [], [text]]);
    return this.#lastNumber;
  }

  /**
   * Reading a canvas is slow, and nothing tells when it is drawn on. So it gets a share of the page's time.
   * @param {HTMLCanvasElement} canvas
   */
  #canvasState(canvas) {
    const began = performance.now();
    const { x, y, width, height } = canvas.getBoundingClientRect();
    if (width && height && (this.#isWhole || this.#canvasMs < CANVAS_ALLOWANCE_MS + began * CANVAS_SHARE)) {
      const image = imageOfCanvas(canvas);
      if (image !== this.#images.get(canvas)?.image)
        this.#images.set(canvas, { image, number: this.#addText("#image", image) });
      this.#canvasMs += performance.now() - began;
    }
    const isUnread = this.#isWhole && width * height > 0 && !showsDrawing(canvas);
    this.hasUnreadCanvas ||= isUnread;
    const { width: across, height: down } = getComputedStyle(canvas);
    return {
      image: this.#images.get(canvas)?.number,
      size: [across, down],
      ...(isUnread && { box: [x, y, width, height] }),
    };
  }
}

/** @param {HTMLCanvasElement} canvas */
function imageOfCanvas(canvas) {
  try {
    return canvas.toDataURL();
  } catch {
    // It holds an image from another origin.
    return "";
  }
}

/**
 * WebGL clears what it has shown, so such a canvas reads as one colour.
 * @param {HTMLCanvasElement} canvas
 */
function showsDrawing(canvas) {
  const small = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(64, 64).getContext("2d"));
  try {
    small.drawImage(canvas, 0, 0, 64, 64);
    return new Set(unwrapped(new Uint32Array(small.getImageData(0, 0, 64, 64).data.buffer))).size > 1;
  } catch {
    return false;
  }
}
