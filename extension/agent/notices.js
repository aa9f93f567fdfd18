// Reports alerts, toasts and error texts as they come, since they may have gone by the time that a check fails.

const classHolds = (/** @type {string} */ words) => words.replace(/\w+/g, "[class*=$& i],").slice(0, -1);
const ERROR_CLASSES = classHolds("error invalid danger");
const NOTICES = `[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], ${ERROR_CLASSES},
  ${classHolds("alert toast snackbar flash warning success")}`;
const NO_NOTICE = "input, select, textarea, label, legend, nav, table, [role=menu], [role=listbox], [role=tooltip]";
const ERROR_WORDS =
  /\b(errors?|fail(ed|ure)?|invalid|cannot|can.t|could(n.t| not)|unable|denied|forbidden|wrong|not (allowed|saved))\b/i;
const NO_ERRORS = /\b(0|no|without) (errors?|fail(ed|ures?))\b/gi;
const NOTICE_MS = 40;
const MAX_NOTICE_LENGTH = 300;
const MAX_NOTICES = 200;
const MAX_ADDED = 20;

let areNoticesStale = true;
let noticeTimer = 0;
let noticesReported = 0;
/** What each showed at the last look. @type {Map<Element, string> | null} */
let shownNotices = null;
/** Since the last look. @type {Element[]} */
const addedElements = [];
/** Since the last look. @type {HTMLInputElement[]} */
const refusedFields = [];

function lookForNoticesSoon() {
  areNoticesStale = true;
  if (noticeTimer || noticesReported >= MAX_NOTICES) return;
  noticeTimer = setTimeout(() => afresh(reportNotices), NOTICE_MS);
}

/** @param {Event} event */
function noteInvalid({ target }) {
  if (!lastInput || refusedFields.length >= MAX_ADDED) return;
  refusedFields.push(/** @type {HTMLInputElement} */ (target));
  lookForNoticesSoon();
}

function reportNotices() {
  clearTimeout(noticeTimer);
  noticeTimer = 0;
  if (!areNoticesStale) return;
  areNoticesStale = false;
  reportRefusedFields();
  const before = shownNotices;
  const unmarked = addedElements.splice(0).filter((element) => element.isConnected && looksLikeNotice(element));
  const candidates = [...new Set([...selectInRoots(NOTICES), ...unmarked])].slice(0, MAX_NOTICES);
  shownNotices = new Map(innermost(candidates, noticeText).map((element) => [element, noticeText(element)]));
  for (const [element, text] of shownNotices) {
    if (before?.get(element) === text) continue;
    const kind = isErrorText(element) || ERROR_WORDS.test(text.replace(NO_ERRORS, "")) ? "error" : "notice";
    reportNotice({ kind, text, came_with_page: !before });
  }
}

/** @param {Record<string, unknown>} notice */
function reportNotice(notice) {
  if (noticesReported++ < MAX_NOTICES) report("notice", notice);
}

/** A script that only asks whether a form is valid raises the same events, but submits nothing and moves no focus. */
function reportRefusedFields() {
  const fields = refusedFields.splice(0).filter((field) => field.validationMessage);
  if (!lastInput || !fields.length) return;
  const { element, key } = lastInput;
  const { form, type } = /** @type {HTMLInputElement} */ (element);
  const submits = form === fields[0].form && (key === "Enter" || (!key && /^(submit|image)$/.test(type)));
  if (submits || (focusedElement() === fields[0] && element !== fields[0] && !key))
    for (const field of fields) reportNotice({ kind: "blocked", ...fieldWith(field, field.validationMessage) });
}

/**
 * Opacity does not count, since a toast fades in. A long text is left out whole: a cut could fall inside a secret.
 * @type {(element: Element) => string}
 */
const noticeText = memo((element) => {
  const isShown = element.checkVisibility({ visibilityProperty: true }) && rectOf(element).height > 1;
  if (!isShown || isControl(element) || is(element, NO_NOTICE) || element.querySelector(NO_NOTICE)) return "";
  if (writtenTextOf(element).length > MAX_NOTICE_LENGTH * 10 || closest(element, isControl)) return "";
  const text = tidy((element instanceof HTMLElement && element.innerText) || writtenTextOf(element));
  return text.length <= MAX_NOTICE_LENGTH && /\p{L}{2}/u.test(text) ? text : "";
});

/**
 * One that neither a role nor a class marks: it is red, or it floats over the page and holds little.
 * @param {Element} element
 */
function looksLikeNotice(element) {
  if (!noticeText(element) || element.querySelectorAll("a, button").length > 2) return false;
  if (closest(element, (above) => is(above, "[role=menu], [role=listbox], [role=tooltip]"))) return false;
  const parent = parentOf(element);
  const floats = isFixed(element) || (parent && isFixed(parent) && noticeText(parent));
  return isErrorText(element) || Boolean(floats && !is(element, "dialog, [role=dialog], :has([role=dialog])"));
}

/** @param {Element} element */
function isErrorText(element) {
  const holder = [element, ...elementsBelow(element)].find((one) => ownTextOf(one)) ?? element;
  const isRedInk = isRed(styleOf(holder).color) && !closest(holder, isControl);
  return isRedInk || is(element, ERROR_CLASSES) || isRed(styleOf(element).backgroundColor);
}

/** @param {string} colour */
function isRed(colour) {
  const numbers = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  if (colour.startsWith("oklch")) return numbers[1] > 0.12 && (numbers[2] < 35 || numbers[2] > 355);
  const [red, green, blue, alpha = 1] = numbers;
  return colour.startsWith("rgb") && alpha > 0.5 && red > 110 && red > green * 2.1 && red > blue * 1.5;
}
