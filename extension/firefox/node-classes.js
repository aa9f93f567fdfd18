// In Firefox's sandbox, a global's lookup and an `instanceof` take about a microsecond each, 25 times what they take in
// a page. The agent does little else, so it is given quicker classes under the same names.

/** @param {any} real A class of nodes, which is never constructed. */
function quickClass(real) {
  /** @type {Map<object, boolean>} */
  const byPrototype = new Map();
  /** @param {unknown} value */
  const hasInstance = (value) => {
    if (typeof value !== "object" || value === null) return false;
    const prototype = Object.getPrototypeOf(value);
    let isInstance = byPrototype.get(prototype);
    if (isInstance === undefined) byPrototype.set(prototype, (isInstance = value instanceof real));
    return isInstance;
  };
  const prototype = Object.create(
    real.prototype,
    real === Element ? { matches: { value: real.prototype.matches } } : {},
  );
  return Object.create(real, { [Symbol.hasInstance]: { value: hasInstance }, prototype: { value: prototype } });
}
