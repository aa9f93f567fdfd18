// Runs in the own world of a pop-up's pages. Chrome forgets a pop-up's locale when that moves to another process, and
// can be told again only after the first script has run.
"use strict";
/** @param {string} locale */
function keepLocale(locale) {
  if (new Intl.NumberFormat().resolvedOptions().locale === new Intl.NumberFormat(locale).resolvedOptions().locale)
    return;
  const withLocale = (/** @type {number} */ at) => {
    const filled = (/** @type {any[]} */ values) => Object.assign([...values], { [at]: values[at] ?? locale });
    /** @type {ProxyHandler<Function>} */
    const handler = {
      apply: (call, receiver, values) => Reflect.apply(call, receiver, filled(values)),
      construct: (kind, values, made) => Reflect.construct(kind, filled(values), made),
    };
    return handler;
  };
  const intl = /** @type {any} */ (Intl);
  for (const name of Object.getOwnPropertyNames(Intl).filter((one) => intl[one]?.supportedLocalesOf))
    intl[name] = new Proxy(intl[name], withLocale(0));
  for (const owner of /** @type {any[]} */ ([Number.prototype, BigInt.prototype, Date.prototype, String.prototype]))
    for (const name of Object.getOwnPropertyNames(owner).filter((one) => /^toLocale|^localeCompare/.test(one)))
      owner[name] = new Proxy(owner[name], withLocale(name === "localeCompare" ? 1 : 0));
}
