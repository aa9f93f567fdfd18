// Errors from Firefox's own console. BiDi mixes them up with the browser's remarks, and leaves out those of workers.

const SCRIPT_CATEGORIES = /^(content javascript|Web Worker|Console)$/i;
const REFUSAL_CATEGORIES = /^(MIMEMISMATCH|Sub-resource Integrity)$/;

/** @param {(message: object, innerWindowId: number) => void} tell */
export function watchErrors(tell) {
  Services.console.registerListener((entry) => {
    if (!(entry instanceof Ci.nsIScriptError) || entry.isForwardedFromContentProcess) return;
    if (entry.flags & (Ci.nsIScriptError.warningFlag | Ci.nsIScriptError.infoFlag)) return;
    const isOfScript = SCRIPT_CATEGORIES.test(entry.category);
    if (!isOfScript && !REFUSAL_CATEGORIES.test(entry.category)) return;
    const kind = !isOfScript ? "refused" : entry.isPromiseRejection ? "rejection" : "exception";
    tell({ kind, text: entry.errorMessage, source: entry.sourceName, line: entry.lineNumber }, entry.innerWindowID);
  });
}

// No window is either 0 or the largest number of 64 bits.
const isOfWindow = (id) => id > 0 && id < 2 ** 64;
const isOfWeb = (source) => /^(https?|blob):/.test(source);

/** Those of shared and service workers, which belong to no window. */
export function watchWorkerErrors(tell) {
  watchErrors((message, innerWindowId) => !isOfWindow(innerWindowId) && isOfWeb(message.source) && tell(message));
  const storage = Cc["@mozilla.org/consoleAPI-storage;1"].getService(Ci.nsIConsoleAPIStorage);
  storage.addLogEventListener((entry) => {
    const { ID: scope, innerID, level, filename, lineNumber: line, arguments: values } = entry.wrappedJSObject;
    if (!/^(Service|Shared)?Worker$/.test(innerID)) return;
    const kind = { error: "error", warn: "warning" }[level] ?? "log";
    if (filename) tell({ kind, text: values.map(String).join(" "), source: filename, line });
    // Of a service worker's uncaught error, Firefox passes on only that there was one.
    else if (kind === "error") tell({ kind: "exception", text: "error in a service worker", source: scope, line });
  }, Services.scriptSecurityManager.getSystemPrincipal());
}
