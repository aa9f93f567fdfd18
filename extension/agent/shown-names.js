// Lists the controls and headings that are shown, to be compared with the test's last pass.
// It runs in each passing test, so it reads plain texts where `nameOf` would read styles.

const NAMED_ROLES = "button link tab menuitem checkbox radio switch combobox textbox heading dialog alertdialog";
const NAMED_ELEMENTS = `a[href], button, input:not([type=hidden]), select, textarea, summary, dialog,
  h1, h2, h3, h4, h5, h6, ${NAMED_ROLES.replace(/\w+/g, "[role=$&]").replaceAll(" ", ", ")}`;
const MAX_NAMED = 1000;
const MAX_NAME_LENGTH = 300;

let areNamesStale = true;
let sentNames = "";

/** @returns {string | undefined} A line for each, with its role and its name, if that differs from the last time. */
function changedNames() {
  if (!areNamesStale) return undefined;
  areNamesStale = false;
  const lines = shownControls().flatMap((element) => {
    const name = quickName(element);
    return name && name.length <= MAX_NAME_LENGTH ? `${quickRole(element)}\t${name}` : [];
  });
  const names = [...new Set(lines)].join("\n");
  return names === sentNames ? undefined : (sentNames = names);
}

/** @param {Element} element */
function quickRole(element) {
  const role = roleOf(element);
  return /^(generic|none|)$/.test(role) ? (element.localName === "input" ? "textbox" : "button") : role;
}

/** @param {Element} element */
function quickName(element) {
  const written = (/** @type {Element} */ one) => writtenTextOf(one).trim();
  const stated = referredBy(element, "aria-labelledby").map(written).join(" ") || element.getAttribute("aria-label");
  const shown = () => {
    if (is(element, "dialog, [role=dialog], [role=alertdialog], [role=textbox], [role=combobox]:not(input)")) return "";
    if (is(element, "input:is([type=submit], [type=button], [type=reset])")) return element.getAttribute("value");
    if (!is(element, "input, select, textarea")) return written(element) || element.querySelector("img")?.alt;
    const label = labelsOf(element)[0];
    return label ? written(label).replace(written(element), "") : element.getAttribute("placeholder");
  };
  return (stated || shown() || element.getAttribute("title") || "")
    .replace(/\s+/g, " ")
    .replace(/[\s:*]+$/, "")
    .trim();
}
