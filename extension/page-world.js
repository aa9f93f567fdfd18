// Runs in the page's own world, and only in a browser that loads no extension.
"use strict";

// Shows the agent each closed root that a script makes. Worlds share nodes and nothing else, so a comment stands in
// the new root for as long as the agent takes to look.
{
  const marker = document.createComment("");
  const { apply } = Reflect;
  const { append } = DocumentFragment.prototype;
  const { remove } = CharacterData.prototype;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const Signal = Event;
  dispatchEvent(new FocusEvent("aite-root", { relatedTarget: marker }));
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, options) {
      const root = apply(attach, host, options);
      if (root.mode === "closed") {
        apply(append, root, [marker]);
        apply(dispatch, marker, [new Signal("aite-root")]);
        apply(remove, marker, []);
      }
      return root;
    },
  });
}

// The headless shell has no pop-up blocker, and a page learns of one by what `open` returns.
{
  const { userActivation } = navigator;
  /** @type {Map<string, Window>} */
  const opened = new Map();
  /** @type {(name: string, within: Window) => boolean} */
  const isFrameName = (name, within) => {
    try {
      const frames = [...within.document.querySelectorAll("iframe, frame")];
      if (within.name === name || frames.some((frame) => frame.getAttribute("name") === name)) return true;
    } catch {
      // Another site's frame keeps its name to itself.
    }
    return Array.from({ length: within.length }, (_, at) => within[at]).some((frame) => isFrameName(name, frame));
  };
  window.open = new Proxy(window.open, {
    apply(open, owner, values) {
      const name = String(values[1] || "_blank");
      const isThere =
        /^_(self|top|parent)$/i.test(name) || opened.get(name)?.closed === false || isFrameName(name, top ?? window);
      if (!isThere && !userActivation.isActive) return null;
      const result = Reflect.apply(open, owner, values);
      if (result && name !== "_blank") opened.set(name, result);
      return result;
    },
  });
}
