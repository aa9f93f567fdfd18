// Builds a recorded page again, node by node, in a frame that may run no scripts.

const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };
const TARGET_OUTLINE = {
  outline: "4px solid #d1123f",
  outlineOffset: "-2px",
  // White on both sides shows it on a dark page too.
  boxShadow: "0 0 0 4px #fff, inset 0 0 0 4px #fff",
};

class RenderedPage {
  /** @type {RenderedPage[]} */
  children = [];
  /** @type {Map<number, any>} */
  #records = new Map();
  /** @type {Map<number, number>} */
  #handles = new Map();
  /** @type {Map<number, Element>} */
  #elements = new Map();
  /** What needs its element to be in the page. @type {(() => void)[]} */
  #later = [];
  /** @type {(Document | ShadowRoot)[]} */
  #roots = [];

  /**
   * @param {HTMLIFrameElement} frame
   * @param {TracedFrame} traced
   * @param {RenderedPage | null} parent
   */
  constructor(frame, traced, parent) {
    this.frame = frame;
    this.traced = traced;
    this.parent = parent;
    this.window = /** @type {Window & typeof globalThis} */ (frame.contentWindow);
    this.document = this.window.document;
    const snapshots = snapshotsOf(traced);
    for (const { nodes, handles } of snapshots) {
      for (const record of nodes) this.#records.set(record[0], record);
      for (const [handle, number] of handles) this.#handles.set(handle, number);
    }
    this.page = snapshots.at(-1).page;
    this.document.open();
    this.document.write(this.page.is_quirks ? "" : "<!doctype html>");
    this.document.close();
    this.document.documentElement.remove();
    this.#fill(this.document, 0);
    for (const work of this.#later) work();
    for (const [number, look] of this.page.animated)
      this.#elements.get(number)?.animate([look, look], { duration: 1, fill: "both" });
    this.#mark(this.page.hovered, "hover", "hover");
    this.#mark(this.page.focused, "focus", "focus-within");
    for (const [handle, child] of Object.entries(traced.children)) {
      const holder = /** @type {HTMLIFrameElement | undefined} */ (this.#byHandle(+handle));
      if (holder?.contentWindow && snapshotsOf(child).length) this.children.push(new RenderedPage(holder, child, this));
    }
    this.settle();
  }

  /** @returns {RenderedPage[]} */
  all() {
    return [this, ...this.children.flatMap((child) => child.all())];
  }

  get targets() {
    return this.traced.targets.flatMap((handle) => this.#byHandle(handle) ?? []).filter((one) => one.isConnected);
  }

  /** It is done again once images and fonts have come, since they change the layout. */
  settle() {
    for (const animation of this.#roots.flatMap((root) => root.getAnimations())) {
      if (animation instanceof this.window.CSSAnimation || animation instanceof this.window.CSSTransition)
        animation.effect?.getComputedTiming().endTime === Infinity ? animation.pause() : animation.finish();
    }
    for (const [number, element] of this.#elements) {
      const [left, top] = this.#records.get(number)[4]?.scroll ?? [];
      if (top !== undefined) element.scrollTo({ left, top, behavior: "instant" });
    }
    this.window.scrollTo({ left: this.page.scroll[0], top: this.page.scroll[1], behavior: "instant" });
  }

  /** @param {number} handle */
  #byHandle(handle) {
    return this.#elements.get(this.#handles.get(handle) ?? -1);
  }

  /**
   * @param {number | undefined} number
   * @param {string} own
   * @param {string} inherited
   */
  #mark(number, own, inherited) {
    const element = this.#elements.get(number ?? -1);
    if (!element || element === this.document.body) return;
    element.setAttribute(`data-aite-${own}`, "");
    for (let /** @type {any} */ above = element; above; above = above.parentNode ?? above.host)
      above.setAttribute?.(`data-aite-${inherited}`, "");
  }

  /**
   * @param {Document | ShadowRoot | Element} parent
   * @param {number} number
   */
  #fill(parent, number) {
    const [, tag, , children = [], state] = this.#records.get(number) ?? [];
    if (tag === "#root") this.#roots.push(/** @type {ShadowRoot} */ (parent));
    for (const child of children) {
      const isText = typeof child === "string";
      const node = isText ? (tag.endsWith("style") ? withAssets(child) : child) : this.#element(child);
      if (node) parent.append(node);
    }
    if (state?.sheets?.length) {
      /** @type {ShadowRoot} */ (parent).adoptedStyleSheets = state.sheets.map((/** @type {number[]} */ rules) => {
        const sheet = new this.window.CSSStyleSheet();
        sheet.replaceSync(this.#textOfRules(rules));
        return sheet;
      });
    }
  }

  /** @param {number[]} rules */
  #textOfRules(rules) {
    return withAssets(rules.map((rule) => this.#records.get(rule)?.[3][0] ?? "").join("\n"));
  }

  /** @param {number} number */
  #element(number) {
    const [, tag, attributes, , state = {}] = this.#records.get(number) ?? [];
    if (!tag || this.#elements.has(number)) return null;
    const element = this.#create(tag);
    this.#elements.set(number, element);
    if (tag === "iframe") element.setAttribute("sandbox", "allow-same-origin");
    for (let at = 0; at < attributes.length; at += 2) this.#setAttribute(element, attributes[at], attributes[at + 1]);
    if (state.root) this.#fill(element.attachShadow({ mode: "open" }), state.root);
    if (tag !== "canvas") this.#fill(element, number);
    this.#restore(/** @type {any} */ (element), state);
    return element;
  }

  /** @param {string} tag */
  #create(tag) {
    const [, space, name] = /^(?:(svg|math):)?(.*)/.exec(tag) ?? [];
    try {
      const namespace = NAMESPACES[/** @type {"svg"} */ (space)];
      return namespace ? this.document.createElementNS(namespace, name) : this.document.createElement(name);
    } catch {
      // The parser takes names that no script can make.
      return this.document.createElement("span");
    }
  }

  /**
   * @param {Element} element
   * @param {string} name
   * @param {string} value
   */
  #setAttribute(element, name, value) {
    const [, number, part = ""] = /^(src|poster|background|(xlink:)?href)$/.test(name)
      ? (ASSET_REFERENCE.exec(value) ?? [])
      : [];
    if (number && element.localName === "use") this.#later.push(() => this.#addSprite(element, value, part));
    try {
      const shown = !number ? withAssets(value) : element.localName === "use" ? part : assetUrl(+number) + part;
      element.setAttribute(name === "xlink:href" ? "href" : name, shown);
    } catch {
      // As for a tag's name.
    }
  }

  /**
   * `use` takes no data URL, so the icon is put into the page. The frame's sandbox and the policy hold for it too.
   * @param {Element} use
   * @param {string} reference
   * @param {string} part
   */
  #addSprite(use, reference, part) {
    const sprite = new DOMParser().parseFromString(assetText(reference), "image/svg+xml");
    const icon = sprite.getElementById(part.slice(1));
    const definitions = this.document.createElementNS(NAMESPACES.svg, "defs");
    if (icon) definitions.append(this.document.importNode(icon, true));
    for (const unwanted of definitions.querySelectorAll("script, image, foreignObject")) unwanted.remove();
    use.after(definitions);
  }

  /**
   * @param {HTMLInputElement & HTMLSelectElement & HTMLDialogElement} element
   * @param {any} state
   */
  #restore(element, state) {
    if ("value" in state) element.value = state.value;
    if ("checked" in state) [element.checked, element.indeterminate] = [state.checked, state.indeterminate];
    if (state.chosen) for (const option of element.options) option.selected = state.chosen.includes(option.index);
    if (state.files?.length) {
      const transfer = new DataTransfer();
      for (const name of state.files) transfer.items.add(new File([], name));
      element.files = transfer.files;
    }
    if (state.rules) element.textContent = this.#textOfRules(state.rules);
    if (state.sheet) element.textContent = withAssets(assetText(state.sheet));
    if (state.size) this.#drawCanvas(element, state);
    if (state.is_modal) this.#later.push(() => (element.removeAttribute("open"), element.showModal()));
    if (state.is_popover_open) this.#later.push(() => element.showPopover());
  }

  /**
   * Where no script may run, a canvas shows only its fallback. `content` makes it an image.
   * @param {HTMLElement} canvas
   * @param {{image?: number, size: string[], box?: number[]}} state
   */
  #drawCanvas({ style }, { image, size, box }) {
    const drawn = this.#records.get(image ?? -1)?.[3][0];
    const clear = `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="${NAMESPACES.svg}"/>`)}`;
    const screenshot = box && this.traced.screenshot !== undefined && assetUrl(this.traced.screenshot);
    [style.width, style.height] = size;
    style.content = `url("${!screenshot && drawn?.startsWith("data:image/") ? drawn : clear}")`;
    if (box && screenshot) style.background = `url("${screenshot}") ${-box[0]}px ${-box[1]}px / ${this.page.size[0]}px`;
  }
}

/** @param {TracedFrame} traced */
function snapshotsOf(traced) {
  return TRACE.documents[traced.document ?? -1]?.slice(0, traced.snapshots) ?? [];
}

/**
 * An animation draws it, so that the DOM stays as it was recorded.
 * @param {Element} element
 * @param {Keyframe} look
 */
function drawOutline(element, look = TARGET_OUTLINE) {
  return element.animate([look, look], { duration: 1, fill: "both" });
}
