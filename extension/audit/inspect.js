// The facts of a page that only an audit needs: its head, its resources and its build.

const MAX_COVER_TESTS = 300;
const POP_UP_ROLES = wordSet("menu listbox tooltip alert status");
const SAMPLED_SHARES = [0.5, 0.1, 0.9];

/** @param {string} selector */
function everyMatch(selector) {
  return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
}

/**
 * What lies over all of a control.
 * @param {Element} control
 * @returns {Element | null | undefined} Undefined if no part of it is in view.
 */
function coverOver(control) {
  const points = rectsOf(control)
    .filter(({ width, height }) => width > 2 && height > 2)
    .flatMap(({ x, y, width, height }) =>
      SAMPLED_SHARES.flatMap((down) => SAMPLED_SHARES.map((across) => [x + width * across, y + height * down])),
    );
  let cover;
  for (const point of points) {
    const hit = elementAt(/** @type {Point} */ (point));
    if (hit && (hitQuality(hit, control) || isWithin(control, hit))) return null;
    cover ??= hit ?? undefined;
  }
  return cover;
}

/** As `coverOver`, but a bar that stays in place covers nothing that can be scrolled clear. @param {Element} control */
function lastingCoverOver(control) {
  if (coverOver(control) === null) return null;
  const places = [];
  for (let above = parentOf(control); above; above = parentOf(above))
    places.push({ above, left: above.scrollLeft, top: above.scrollTop });
  control.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const cover = coverOver(control);
  for (const { above, left, top } of places) above.scrollTo({ left, top, behavior: "instant" });
  return cover;
}

/** @param {Element} layer */
function isHoveredMenu(layer) {
  const holder = parentOf(layer);
  return holder !== null && is(holder, ":hover") && elementsBelow(layer).some(isControl);
}

function coveredControls() {
  const controls = operableElements(document).filter((one) => isVisible(one) && isReachable(one) && isEnabled(one));
  return controls.slice(0, MAX_COVER_TESTS).flatMap((control) => {
    const cover = lastingCoverOver(control);
    if (!cover) return cover === null ? [] : [{ id: idOf(control), cover: "", is_meant: true }];
    const layer = closest(cover, (above) => styleOf(above).position !== "static" && !isWithin(control, above)) ?? cover;
    const isPopUp = closest(cover, (above) => isDialog(above) || POP_UP_ROLES.has(roleOf(above))) !== null;
    const isStretchedLink = closest(cover, (above) => is(above, "a[href]") && addressOf(above) === addressOf(control));
    const isHeldOpen = styleOf(layer).position === "absolute" && !is(layer, ":hover") && isHoveredMenu(layer);
    const isMeant = isPopUp || isHeldOpen || isStretchedLink || /backdrop|cookie|consent|modal/i.test(marksOf(layer));
    return [{ id: idOf(control), cover: brief(openingTag(layer)), is_meant: Boolean(isMeant) }];
  });
}

function resourceFacts() {
  const drawn = (/** @type {string} */ selector) => everyMatch(selector).filter(isRendered);
  const images = /** @type {HTMLImageElement[]} */ (drawn("img[src], img[srcset]"));
  const media = /** @type {HTMLMediaElement[]} */ (everyMatch("video, audio"));
  const blocking = "link[rel~=stylesheet i][href]:not([media=print]), script[src]:not([async], [defer], [type=module])";
  const urlIn = (/** @type {Element} */ element) => {
    const written = element.getAttribute("src") ?? element.getAttribute("href") ?? element.getAttribute("action") ?? "";
    return URL.parse(written, document.baseURI)?.href.slice(0, 4000) ?? "";
  };
  return {
    images: images.slice(0, MAX_LINES).map((image) => ({
      id: idOf(image),
      url: (image.currentSrc || image.src).slice(0, 4000),
      is_waiting: !image.complete,
      is_broken: image.complete && !image.naturalWidth && (image.getAttribute("src") !== "" || isVisible(image)),
    })),
    media: media.map((player) => ({
      id: idOf(player),
      url: player.currentSrc || urlIn(player.querySelector("source") ?? player),
      is_waiting: player.readyState === 0 && player.preload === "none" && is(player, "[src], :has(source)"),
      is_broken: player.error !== null || player.networkState === player.NETWORK_NO_SOURCE,
    })),
    blocking: everyMatch(blocking).map(urlIn),
    form_actions: everyMatch("form[action]").map((form) => mentionOf(form, urlIn(form))),
    embedded: everyMatch("script[src], link[href], iframe[src]").map((element) => mentionOf(element, urlIn(element))),
  };
}

function duplicateIds() {
  return allRoots().flatMap((root) =>
    [...Map.groupBy(root.querySelectorAll("[id]:not([id=''], svg *)"), (element) => element.getAttribute("id"))]
      .filter(([, elements]) => elements.length > 1)
      .map(([name, elements]) => mentionOf(elements[1], String(name))),
  );
}

function orphanedLabels() {
  const named = new Set(everyMatch("[aria-labelledby]").flatMap((element) => referredBy(element, "aria-labelledby")));
  const labels = /** @type {HTMLLabelElement[]} */ (everyMatch("label"));
  return labels
    .filter((label) => isVisible(label) && !label.control && !named.has(label))
    .map((label) => ({ ...mentionOf(label), wanted_id: label.htmlFor }));
}

/** @param {string} fragment As it stands in an address. */
function hasAnchor(fragment) {
  let decoded = fragment;
  try {
    decoded = decodeURIComponent(fragment);
  } catch {
    // Then it can only be meant as it is written.
  }
  return [fragment, decoded].some((name) => document.getElementById(name) || document.getElementsByName(name).length);
}

function breadcrumbs() {
  const isTrail = (/** @type {Element} */ element) =>
    /breadcrumb/i.test(`${marksOf(element)} ${element.getAttribute("aria-label")}`) && isVisible(element);
  const trail = elementsBelow(document).find((element) => isTrail(element) && element.querySelector("a[href]"));
  const last =
    trail &&
    textOf(trail)
      .split(/\s[›»>/→|]\s?|[›»→]/)
      .at(-1);
  const holder =
    trail && ([trail, ...elementsBelow(trail)].findLast((one) => holdsText(one) && /\w/.test(textOf(one))) ?? trail);
  if (!trail || !holder || !last) return null;
  const link = closest(holder, (above) => is(above, "a[href]"));
  const own = textOf(holder).length < last.length ? textOf(holder) : last.trim();
  return { ...mentionOf(trail, own), url: link && addressOf(link), says_current: is(link ?? holder, "[aria-current]") };
}

function inspect() {
  const glanced = pageSnapshot();
  const shown = elementsBelow(document).filter(isVisible);
  const withRole = (/** @type {string} */ role) =>
    shown.filter((element) => roleOf(element) === role && !closest(element, isDialog)).map((one) => mentionOf(one));
  const metas = [...document.querySelectorAll("meta[name], meta[property]")];
  const fragments = [location, ...document.links].map(({ hash }) => hash.slice(1)).filter(Boolean);
  return {
    ...glanced,
    ...resourceFacts(),
    is_html: /html/.test(document.contentType),
    language: document.documentElement?.getAttribute("lang") ?? "",
    has_other_languages: shown.some((element) => element !== document.documentElement && element.hasAttribute("lang")),
    meta: Object.fromEntries(
      metas.map((meta) => [
        String(meta.getAttribute("property") ?? meta.getAttribute("name")).toLowerCase(),
        brief(tidy(meta.getAttribute("content") ?? "")),
      ]),
    ),
    canonicals: [...document.querySelectorAll("link[rel=canonical i]")].map((link) => link.getAttribute("href") ?? ""),
    banners: withRole("banner"),
    footers: withRole("contentinfo"),
    has_pictures: shown.some(
      (one) => is(one, "img, svg, video, audio, canvas, iframe, object, embed") && !chromeOf(one),
    ),
    has_unseen_h1: everyMatch("h1").some((one) => isRendered(one) && isReachable(one) && nameOf(one).trim() !== ""),
    has_frames: shown.some(isFrame),
    skeleton: digestOf([...new Set(shown.map(tagPathOf))].sort().join()),
    anchors: [...new Set(fragments)].filter(hasAnchor),
    duplicate_ids: duplicateIds().slice(0, MAX_ITEMS),
    orphaned_labels: orphanedLabels().slice(0, MAX_ITEMS),
    blank_links: everyMatch("a[href]:not(:has(*))")
      .filter((link) => isRendered(link) && isReachable(link) && !link.textContent.trim() && !nameOf(link).trim())
      .map((link) => mentionOf(link, addressOf(link) ?? "")),
    breadcrumb: breadcrumbs(),
    covered: coveredControls(),
    hover_hosts: hoverHosts(),
  };
}

/**
 * The runner has put axe-core into this world.
 * @param {{only: string | null, off: string[]}} params
 */
async function runAxe({ only, off }) {
  const { axe } = /** @type {any} */ (globalThis);
  const known = axe.getRules().map((/** @type {{ruleId: string}} */ rule) => rule.ruleId);
  if (only && !known.includes(only)) return { known, violations: null };
  const rules = Object.fromEntries(off.filter((id) => known.includes(id)).map((id) => [id, { enabled: false }]));
  const options = { iframes: false, preload: false, elementRef: true, resultTypes: ["violations"] };
  const from = performance.now();
  const { violations } = await axe.run(document, { ...options, ...(only ? { runOnly: [only] } : { rules }) });
  ownWork.push({ from, to: performance.now() });
  return {
    known,
    violations: violations.map((/** @type {any} */ { id, impact, help, tags, nodes }) => ({
      id,
      impact: impact ?? "minor",
      help,
      is_advice: tags.includes("best-practice"),
      elements: nodes
        .slice(0, MAX_OPTIONS)
        .filter((/** @type {any} */ node) => node.element)
        .map((/** @type {any} */ node) => mentionOf(node.element, openingTag(node.element))),
    })),
  };
}

/** Brings an element into view for a screenshot. @param {number} id */
function boxInView(id) {
  const element = elementOf(id);
  if (!element || isPageRoot(element)) return null;
  const { top, bottom } = element.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) element.scrollIntoView({ block: "center", behavior: "instant" });
  return boxOf(id);
}
