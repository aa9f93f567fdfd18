// Runs in the agent's sandbox of each document, before the agent. It reports what WebDriver BiDi does not.

/**
 * @param {(text: string) => void} tellDriver
 * @param {string} secret The type of the event that privileged/documents.mjs answers. No page can learn it.
 */
function joinFirefox(tellDriver, secret) {
  const tell = (/** @type {object} */ message) => tellDriver(JSON.stringify(message));
  /** documents.mjs adds to these. @type {Record<string, Function>} */
  const calls = {
    tell: tellDriver,
    /** @param {string} text */
    type: (text) => new Promise((then, fail) => calls.typeKeys(text, then, fail)),
    /** @param {string[]} paths A page cannot read what privileged code has put into a drag. */
    async dragFiles(paths) {
      const data = new DataTransfer();
      for (const path of paths) data.items.add(await new Promise((then, fail) => calls.openFile(path, then, fail)));
      data.effectAllowed = "all";
      calls.dragData(data);
    },
  };
  tell({ type: "document" });
  dispatchEvent(new CustomEvent(secret, { detail: calls }));
  Object.defineProperty(globalThis, "aiteFirefox", { value: calls });

  // Firefox reports a navigation only once it has started, which may be after a later answer.
  /** @param {NavigateEvent} event */
  const noteNavigation = ({ destination, downloadRequest }) => {
    if (!destination.sameDocument && downloadRequest === null) tell({ type: "navigate", url: destination.url });
  };
  /** @param {SecurityPolicyViolationEvent} event */
  const noteViolation = ({ isTrusted, disposition, effectiveDirective, blockedURI, sourceFile, lineNumber }) => {
    const found = { directive: effectiveDirective, blocked: blockedURI, source: sourceFile, line: lineNumber };
    if (isTrusted && disposition === "enforce") tell({ type: "violation", ...found });
  };
  globalThis.navigation?.addEventListener("navigate", noteNavigation);
  addEventListener("rejectionhandled", ({ reason }) => tell({ type: "handled", text: String(reason) }));
  addEventListener("securitypolicyviolation", noteViolation, true);
  calls.startAgent();
}
