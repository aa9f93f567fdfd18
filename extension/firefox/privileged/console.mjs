// What pages and workers throw and log. BiDi mixes errors up with the browser's remarks, leaves out those of workers,
// and passes on a flood of messages whole.

const SCRIPT_CATEGORIES = /^(content javascript|Web Worker|Console)$/i;
const REFUSAL_CATEGORIES = /^(MIMEMISMATCH|Sub-resource Integrity)$/;

const CONSOLE_KINDS = { error: "error", warn: "warning" };
const MAX_TEXT = 8000;
/** Of each kind. The runner keeps no more than that either. */
const MAX_IN_BURST = 100;
const BURST_MS = 100;

// No window is either 0, the largest number of 64 bits, or the name of a kind of worker.
const isWindowId = (id) => id > 0 && id < 2 ** 64;
// A worker's script may call itself anything, as webpack's do.
const isOfWeb = (owner, source) =>
  /^(https?|blob):/.test(source) || (/Worker$/.test(owner) && !/^(resource|chrome|moz-[a-z]+):/.test(source));

/** @param {(message: object, innerWindowId: number | null) => void} report Null is for a shared or a service worker. */
export function watchConsole(report) {
  let burst = { at: 0, counts: {} };
  const tell = (owner, kind, describe, source, line) => {
    if (Date.now() - burst.at > BURST_MS) burst = { at: Date.now(), counts: {} };
    burst.counts[kind] = (burst.counts[kind] ?? 0) + 1;
    if (burst.counts[kind] > MAX_IN_BURST || !(isWindowId(owner) || isOfWeb(owner, source))) return;
    report(
      { kind, text: describe().slice(0, MAX_TEXT).toWellFormed(), source, line },
      isWindowId(owner) ? owner : null,
    );
  };
  Services.console.registerListener((entry) => noteError(entry, tell));
  Cc["@mozilla.org/consoleAPI-storage;1"]
    .getService(Ci.nsIConsoleAPIStorage)
    .addLogEventListener(
      (entry) => noteCall(entry.wrappedJSObject, tell),
      Services.scriptSecurityManager.getSystemPrincipal(),
    );
}

/**
 * @param {nsIConsoleMessage} entry
 * @param {Function} tell
 */
function noteError(entry, tell) {
  if (!(entry instanceof Ci.nsIScriptError) || entry.isForwardedFromContentProcess) return;
  if (entry.flags & (Ci.nsIScriptError.warningFlag | Ci.nsIScriptError.infoFlag)) return;
  const isOfScript = SCRIPT_CATEGORIES.test(entry.category);
  if (!isOfScript && !REFUSAL_CATEGORIES.test(entry.category)) return;
  const kind = !isOfScript ? "refused" : entry.isPromiseRejection ? "rejection" : "exception";
  tell(entry.innerWindowID, kind, () => entry.errorMessage, entry.sourceName, entry.lineNumber);
}

/**
 * @param {object} call
 * @param {Function} tell
 */
function noteCall({ ID: scope, innerID, level, filename, lineNumber, arguments: values }, tell) {
  const kind = CONSOLE_KINDS[level] ?? "log";
  // Of a service worker's uncaught error, Firefox passes on only that there was one.
  if (innerID === "ServiceWorker" && !filename && kind === "error")
    return tell(innerID, "exception", () => "error in a service worker", scope, lineNumber);
  const isCaught = kind === "error" && values.some((value) => /(Error|Exception)$/.test(classOf(value)));
  tell(innerID, isCaught ? "caught" : kind, () => values.map(shown).join(" "), filename, lineNumber);
}

const classOf = (value) => (Object(value) === value ? ChromeUtils.getClassName(value) : "");

/**
 * It runs none of the page's code.
 * @param {unknown} value
 */
function shown(value) {
  const kind = classOf(value);
  return /(Error|Exception)$/.test(kind) ? `${value.name}: ${value.message}` : kind || String(value);
}
