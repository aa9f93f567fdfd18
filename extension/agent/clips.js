// What `clip` and `clip-path` leave of an element. A shape counts as the rectangle round it.

/** @type {(element: Element) => Area} */
const clipOf = memo((element) => {
  const style = styleOf(element);
  const [clip, path] = [style.getPropertyValue("clip"), style.clipPath];
  if ((clip === "auto" && path === "none") || style.display === "contents") return EVERYWHERE;
  const { left, top, width, height } = rectOf(element);
  const scale = scaleOf(element) || 1;
  const size = [width / scale, height / scale];
  const isClipped = clip !== "auto" && /^(absolute|fixed)$/.test(style.position);
  const own = overlapOf(isClipped ? areaOfClip(clip, size) : EVERYWHERE, areaOfShape(path, size));
  return own.map(([from, to], axis) => [[left, top][axis] + from * scale, [left, top][axis] + to * scale]);
});

/**
 * @param {string} clip
 * @param {number[]} size
 * @returns {Area}
 */
function areaOfClip(clip, [width, height]) {
  const sides = clip.slice(5, -1).split(/,? /);
  const [top, right, bottom, left] = [0, width, height, 0].map((edge, at) =>
    sides[at] === "auto" ? edge : parseFloat(sides[at]),
  );
  return [
    [left, right],
    [top, bottom],
  ];
}

/**
 * @param {string} length As Chrome computes it: in px, in %, or a calc() of the two.
 * @param {number} whole
 */
function pixelsOf(length, whole) {
  const terms = [...length.matchAll(/(- )?(-?[\d.]+(?:e[-+]?\d+)?)(px|%)/g)];
  if (!terms.length || /min|max|clamp/.test(length)) return NaN;
  return terms.reduce((sum, [, minus, n, unit]) => sum + (minus ? -1 : 1) * +n * (unit === "%" ? whole / 100 : 1), 0);
}

/**
 * @param {string} path
 * @param {number[]} size
 * @returns {Area} Everything, for a shape that is not understood.
 */
function areaOfShape(path, size) {
  const [, shape, inside = ""] = /^(inset|circle|ellipse|polygon)\((.*)\)/.exec(path) ?? [];
  const lengthsIn = (text = "") => text.match(/\w+\([^)]*\)|[^\s,]+/g) ?? [];
  let area = EVERYWHERE;
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = lengthsIn(inside.split(" round ")[0]);
    area = [
      [left, right],
      [top, bottom],
    ].map(([from = "", to = ""], axis) => [pixelsOf(from, size[axis]), size[axis] - pixelsOf(to, size[axis])]);
  } else if (shape === "polygon") {
    const lengths = lengthsIn(inside.replace(/^(evenodd|nonzero),/, ""));
    area = AXES.map((axis) => {
      const places = lengths.filter((_, at) => at % 2 === axis).map((length) => pixelsOf(length, size[axis]));
      return [Math.min(...places), Math.max(...places)];
    });
  } else if (shape) {
    const [radii, centre] = inside.split(/ ?\bat /).map(lengthsIn);
    area = AXES.map((axis) => {
      const whole = shape === "circle" ? Math.hypot(...size) / Math.SQRT2 : size[axis];
      const radius = pixelsOf(radii[axis] ?? radii[0] ?? "", whole);
      const middle = pixelsOf(centre?.[axis] ?? "50%", size[axis]);
      return [middle - radius, middle + radius];
    });
  }
  return area.flat().some(Number.isNaN) ? EVERYWHERE : area;
}
