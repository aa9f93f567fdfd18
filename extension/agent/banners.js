// Tells whether closing a banner would also take away what a check looks for.

const BANNER_ROLES = wordSet("alert alertdialog dialog status");

/**
 * The outermost dialog, notice or fixed box round an element.
 * @param {Element} element
 * @returns {Element | null}
 */
function bannerRound(element) {
  const inner = closest(element, (above) => BANNER_ROLES.has(roleOf(above)) || styleOf(above).position === "fixed");
  const parent = inner && parentOf(inner);
  return (parent && bannerRound(parent)) ?? inner;
}

/**
 * Whether a button lies in a banner that neither holds a match nor lies in one.
 * @param {{id: number, search: Search}} params
 */
function isBannerApart({ id, search }) {
  const button = elementOf(id);
  const banner = button && bannerRound(button);
  if (!banner) return false;
  const matches = assuming({ noScrollLock: true }, () => runSearch(search).at(-1)?.chosen ?? []);
  return !matches.some((match) => isWithin(match, banner) || isWithin(banner, match));
}
