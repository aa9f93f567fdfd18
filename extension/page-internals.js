// Runs in the page's own world. It answers the agent's question for a custom element's default role and states.
"use strict";

{
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const Answer = CustomEvent;
  const NAMES = Object.keys(ElementInternals.prototype).filter((name) => /^(role$|aria(?!.*Elements?$))/.test(name));
  HTMLElement.prototype.attachInternals = new Proxy(HTMLElement.prototype.attachInternals, {
    apply(attach, element, values) {
      const internals = apply(attach, element, values);
      const tell = () => {
        const pairs = NAMES.map((name) => [name.toLowerCase().replace("aria", "aria-"), internals[name]]);
        apply(dispatch, element, [new Answer("aite-internals-told", { detail: stringify(Object.fromEntries(pairs)) })]);
      };
      apply(listen, element, ["aite-internals-asked", tell]);
      return internals;
    },
  });
}
