// The recorder's toolbar. The page hears none of its events, and so cannot take them for clicks outside a dialog.

const TOOLBAR_EVENTS = wordSet(`
  pointerdown pointermove mousedown pointerup mouseup click auxclick dblclick contextmenu keydown keypress keyup beforeinput
  input focus blur focusin focusout wheel`);
const TOOLBAR_STYLE = `
  :host { all: initial !important; display: contents !important; }
  * { box-sizing: border-box; font: 13px/1.4 system-ui, "Liberation Sans", sans-serif; }
  .bar { inset: auto 12px 12px auto; margin: 0; padding: 8px; max-width: min(640px, 100vw - 24px); border: 0;
    border-radius: 10px; color: #f2f4f8; background: #1a1d24; box-shadow: 0 2px 12px #0008; }
  .bar.high { inset: 12px 12px auto auto; }
  .unseen { opacity: 0; }
  .row { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; }
  .panel { display: grid; gap: 8px; max-height: 70vh; overflow: auto; margin-bottom: 8px; overflow-wrap: anywhere; }
  .panel:empty { display: none; }
  .step { display: grid; grid-template-columns: 160px 1fr; grid-template-rows: auto 1fr; gap: 4px 8px; }
  .step canvas { grid-row: span 2; width: 160px; border-radius: 4px; }
  .said { margin: 6px 0 0; color: #a0a7b5; contain: inline-size; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .dot { color: #ff6b81; }
  button { padding: 4px 9px; border: 0; border-radius: 6px; color: inherit; background: #363c48; cursor: pointer; }
  button:hover { background: #4a5262; }
  button.main, button[aria-pressed=true] { background: #2463d6; }
  input { width: 100%; padding: 4px 6px; border: 1px solid #4a5262; border-radius: 6px; color: inherit; background: #101216; }
  pre { margin: 0; font: 12px/1.4 ui-monospace, "DejaVu Sans Mono", monospace; white-space: pre-wrap; color: #c9cedb; }
  .mark { position: fixed; inset: auto; margin: 0; padding: 0; border: 2px solid #2463d6; background: #2463d622; pointer-events: none; }`;
const FOLLOW_MS = 200;

/**
 * @typedef {object} RecorderState
 * @property {string} testid
 * @property {string[]} own_words What the person has typed.
 * @property {"verify" | "hover" | null} picking
 * @property {string | null} use_case The one that is open.
 * @property {string} said The last line, or a remark.
 * @property {Panel | null} panel
 */

/** @type {RecorderState | null} */
let recorderState = null;
/** @type {ShadowRoot | null} */
let toolbarRoot = null;
/** @type {HTMLElement | null} */
let bar = null;
/** @type {HTMLElement | null} */
let pickMark = null;
/** A screenshot is being taken. */
let isUnseen = false;
/** What the present press is for, so that its release goes the same way. */
let isPressOurs = false;
/** @type {WeakMap<Element, () => void>} */
const buttonActions = new WeakMap();

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Partial<HTMLButtonElement>} [properties]
 */
function button(label, action, properties = {}) {
  const made = make("button", { type: "button", ...properties }, label);
  buttonActions.set(made, action);
  return made;
}

/**
 * @param {string} wish
 * @param {Record<string, unknown>} [more]
 */
function ask(wish, more = {}) {
  record({ verb: "toolbar", wish, ...more });
}

function buildToolbar() {
  ownHost = document.createElement("aite-toolbar");
  toolbarRoot = ownHost.attachShadow({ mode: "closed" });
  // Neither a sheet that is made so, nor an element, is subject to the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(TOOLBAR_STYLE);
  toolbarRoot.adoptedStyleSheets = [sheet];
  pickMark = make("div", { className: "mark", popover: "manual" });
  const parts = [
    make("div", { className: "panel" }),
    make("div", { className: "row" }),
    make("p", { className: "said" }),
  ];
  bar = window === window.top ? make("div", { className: "bar", popover: "manual" }, ...parts) : null;
  bar?.classList.toggle("unseen", isUnseen);
  toolbarRoot.append(pickMark, bar ?? "");
  setInterval(keepOnTop, FOLLOW_MS);
}

/** All that is outside a modal dialog is inert. */
function keepOnTop() {
  if (!ownHost || !(bar || recorderState?.picking)) return;
  const isModal = (/** @type {Element} */ element) => is(element, "dialog:modal");
  const modal =
    afresh(() => closest(focusedElement(), isModal)) ?? [...document.querySelectorAll("dialog:modal")].at(-1);
  const parent = modal ?? document.documentElement;
  if (parent && ownHost.parentNode !== parent) parent.append(ownHost);
  if (ownHost.isConnected) bar?.togglePopover(true);
}

/** @param {RecorderState} state */
function showState(state) {
  const isSamePanel = state.panel?.number === recorderState?.panel?.number;
  [recorderState, testidAttribute, ownWords] = [state, state.testid, state.own_words];
  if (!toolbarRoot) buildToolbar();
  keepOnTop();
  if (!state.picking && pickMark?.isConnected) pickMark.togglePopover(false);
  if (!bar) return;
  const [panel, row, said] = bar.children;
  const picker = (/** @type {string} */ label, /** @type {string} */ wish) =>
    button(label, () => ask(wish), { ariaPressed: String(state.picking === wish) });
  const face = `${state.picking} ${state.use_case}`;
  // A button that is replaced between press and release gets no click.
  if (row.getAttribute("data-face") !== face) {
    row.setAttribute("data-face", face);
    row.replaceChildren(
      make("span", { className: "dot", title: "Recording" }, "●"),
      picker("Verify", "verify"),
      picker("Hover", "hover"),
      button("Undo", () => ask("undo"), { title: "Take the last line back" }),
      button("Checkpoint", () => ask("ask-checkpoint")),
      state.use_case === null
        ? button("Start use case", () => ask("ask-use-case"))
        : button("End use case", () => ask("end-use-case")),
      button("API calls", () => ask("calls")),
      button("Finish", () => ask("review"), { className: "main" }),
      button("↕", () => bar?.classList.toggle("high"), { ariaLabel: "Move the toolbar" }),
    );
  }
  said.textContent = state.said;
  if (!isSamePanel) {
    panel.replaceChildren(...(state.panel ? partsOfPanel(state.panel) : []));
    panel.querySelector("input")?.focus();
  }
}

/** @param {PointerEvent} event */
function pick(event) {
  const element = meantBy(pressedElement(event));
  if (isPageRoot(element)) return;
  if (event.type === "pointermove" && pickMark?.isConnected) {
    const { left, top, width, height } = element.getBoundingClientRect();
    Object.assign(pickMark.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    pickMark.togglePopover(true);
  } else if (event.type === "pointerdown") {
    recordOpenerOf(element);
    record(recorderState?.picking === "hover" ? { verb: "hover", ...subjectOf(element) } : checkOf(element));
  }
}

/** @param {Element} element */
function checkOf(element) {
  const subject = (avoidsText = false) => ({ verb: "verify", ...subjectOf(element, { isCheck: true, avoidsText }) });
  const [value, text] = [fieldValue(element), textOf(element)];
  if (isCheckable(element)) return { ...subject(), condition: checkedState(element) ? "checked" : "unchecked" };
  if (isSecretField(element)) return { ...subject(), condition: "visible" };
  if (value !== null) return { ...subject(true), condition: "value", values: [value] };
  if (!isEnabled(element)) return { ...subject(), condition: "disabled" };
  const isRead = text && text.length <= 10 * MAX_TARGET_WORDS && !isControl(element);
  if (!isRead) return { ...subject(), condition: "visible" };
  const [reading, byWords] = [subject(true), /** @type {Levels} */ ([[["text", text]]])];
  const isByPlace = reading.targets.length > 0 && isCounted(reading.targets[0]);
  // Words that stand nowhere else say more than a place in the markup does.
  if (isByPlace && matchesOf(byWords, recordingRules(true)).length === 1) return { ...reading, targets: [byWords] };
  return { ...reading, condition: "text", values: [text] };
}

/**
 * Deals with an event that is for the toolbar, or that picks an element.
 * @param {Event} event
 */
function takenByToolbar(event) {
  const isOurs = (/** @type {EventTarget | null} */ target) => ownHost !== null && target === ownHost;
  const inner = (/** @type {EventTarget} */ target) =>
    afresh(() =>
      event instanceof MouseEvent && shadowOf(/** @type {Element} */ (target))
        ? elementAt([event.clientX, event.clientY])
        : target,
    );
  const first = event.composedPath()[0];
  const isOnToolbar =
    isOurs(first) ||
    (first instanceof Element && isOurs(inner(first))) ||
    isOurs(
      /** @type {FocusEvent} */ (event).relatedTarget && event.type.match(/^(blur|focusout)$/)
        ? /** @type {FocusEvent} */ (event).relatedTarget
        : null,
    );
  const isPicking = Boolean(recorderState?.picking);
  if (event.type === "pointerdown") isPressOurs = isPicking;
  else if (event.type === "keydown") isPressOurs = false;
  const isKey = event instanceof KeyboardEvent;
  if (isKey && event.key === "Escape" && (isOnToolbar || isPicking)) {
    event.preventDefault();
    if (event.type === "keydown") ask("cancel");
  } else if (isOnToolbar) {
    workToolbar(event);
  } else if (event.type === "pointermove") {
    if (isPicking) afresh(() => pick(/** @type {PointerEvent} */ (event)));
    return true;
  } else if (isPressOurs && event instanceof MouseEvent && event.type !== "wheel") {
    if (event.type === "pointerdown") afresh(() => pick(/** @type {PointerEvent} */ (event)));
    else event.preventDefault();
  } else {
    return false;
  }
  event.stopImmediatePropagation();
  return true;
}

/** @param {Event} event */
function workToolbar(event) {
  const focused = toolbarRoot?.activeElement ?? null;
  const pointed =
    event instanceof MouseEvent && event.detail > 0 && toolbarRoot?.elementFromPoint(event.clientX, event.clientY);
  // The page's field keeps the focus, and its open menu stays open.
  if (event.type === "mousedown" && !(pointed instanceof HTMLInputElement)) event.preventDefault();
  const isSubmit =
    event instanceof KeyboardEvent &&
    event.type === "keydown" &&
    event.key === "Enter" &&
    focused instanceof HTMLInputElement;
  const pressed = isSubmit
    ? toolbarRoot?.querySelector(".panel .main")
    : event.type === "click"
      ? pointed || focused
      : null;
  if (pressed) buttonActions.get(pressed)?.();
}
