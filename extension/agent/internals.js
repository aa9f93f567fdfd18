// ARIA that a custom element sets through ElementInternals, which only the page's own world can read.

/** @type {(element: Element) => Record<string, string | null>} */
const internalsOf = memo((element) => {
  let told = "{}";
  const hear = (/** @type {Event} */ event) => (told = String(/** @type {CustomEvent} */ (event).detail));
  element.addEventListener("aite-internals-told", hear);
  element.dispatchEvent(new Event("aite-internals-asked"));
  element.removeEventListener("aite-internals-told", hear);
  return JSON.parse(told);
});

/**
 * `role` or an `aria-` attribute, else the element's own default for it.
 * @param {Element} element
 * @param {string} name
 */
function ariaOf(element, name) {
  const stated = element.getAttribute(name);
  return stated ?? (element.localName.includes("-") ? (internalsOf(element)[name] ?? null) : null);
}
