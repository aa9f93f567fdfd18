// The trace's data, and its assets as data URLs. results/traces.py has the shapes.

/**
 * @typedef {object} TracedFrame
 * @property {string} url
 * @property {number} [document]
 * @property {number} snapshots
 * @property {number[]} targets
 * @property {Record<number, TracedFrame>} children
 * @property {number} [screenshot]
 */

const TRACE = JSON.parse(document.getElementById("trace")?.textContent ?? "");
const ASSET_REFERENCE = /^asset:(\d+)(#.*)?$/;
/** @type {Map<number, string>} */
const assetUrls = new Map();

/** @param {number} number */
function assetUrl(number) {
  const asset = TRACE.assets[number];
  if (!assetUrls.has(number)) {
    // Stylesheets may import each other.
    assetUrls.set(number, "data:,");
    const type = asset?.type.replace(/[^\w/+.-]/g, "");
    if (asset?.base64) assetUrls.set(number, `data:${type};base64,${asset.base64}`);
    else if (asset?.text)
      assetUrls.set(number, `data:${type};charset=utf-8,${encodeURIComponent(withAssets(asset.text))}`);
  }
  return /** @type {string} */ (assetUrls.get(number));
}

/** @param {string} css */
function withAssets(css) {
  return css.replace(/url\("asset:(\d+)(#[^"]*)?"\)/g, (_, number, part = "") => `url("${assetUrl(+number)}${part}")`);
}

/** @param {string | undefined} reference */
function assetText(reference) {
  return TRACE.assets[ASSET_REFERENCE.exec(reference ?? "")?.[1] ?? -1]?.text ?? "";
}
