// Runs in Firefox's main process. It does for the driver what WebDriver BiDi has no command or event for.

import { Preferences } from "resource://gre/modules/Preferences.sys.mjs";
import { watchConsole } from "resource://aite/console.mjs";
import { watchDownloads, cancelDownload } from "resource://aite/downloads.mjs";
import { watchCors } from "resource://aite/refusals.mjs";
import { watchRequests, releaseTab, bypassWorkers, useHeaders, breakNavigation } from "resource://aite/requests.mjs";
import { quietWindow } from "resource://aite/window.mjs";

const { NavigableManager } = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");

const contextOf = (id) => NavigableManager.getBrowsingContextById(id);
const idOf = (context) => NavigableManager.getIdForBrowsingContext(context);
const hangs = new Set();
let tabs = null;
let replacedPreferences = [];

/**
 * @param {Window} window
 * @param {(text: string) => void} tellDriver
 * @param {{secret: string, authorities: string[], is_headed: boolean}} options
 */
export async function start(window, tellDriver, { secret, authorities, is_headed }) {
  const tell = (message) => tellDriver(JSON.stringify(message));
  Services.ppmm.sharedData.set("aite:secret", secret);
  Services.ppmm.sharedData.flush();
  Services.ppmm.loadProcessScript("resource://aite/process-script.js", true);
  tabs = window.gBrowser;
  quietWindow(window, is_headed);
  Services.ppmm.addMessageListener("aite:worker", ({ data }) => tell({ type: "worker-message", ...data }));
  Services.ppmm.addMessageListener("aite:late", ({ data: { tab, ...message } }) =>
    tell({ type: "late-message", context: idOf(BrowsingContext.getCurrentTopByBrowserId(tab)), ...message }),
  );
  const certificates = Cc["@mozilla.org/security/x509certdb;1"].getService(Ci.nsIX509CertDB);
  for (const authority of authorities) certificates.addCertFromBase64(authority, "C,,");
  const noteCrash = ({ isTopFrame, originalTarget }) =>
    isTopFrame && tell({ type: "crash", context: NavigableManager.getIdForBrowser(originalTarget) });
  window.addEventListener("oop-browser-crashed", noteCrash, true);
  Services.obs.addObserver((report) => hangs.add(report.QueryInterface(Ci.nsIHangReport)), "process-hang-report");
  Services.obs.addObserver((report) => hangs.delete(report.QueryInterface(Ci.nsIHangReport)), "clear-hang-report");
  watchConsole((message, innerWindowId) => innerWindowId || tell({ type: "worker-message", ...message }));
  watchRequests(window.gBrowser, (url) => tell({ type: "waiting", url }));
  watchCors((refusal) => tell({ type: "cors", ...refusal }));
  await watchDownloads((download, context) => tell({ type: "download", context: idOf(context), ...download }));
  return idOf(window.gBrowser.selectedBrowser.browsingContext);
}

/** @param {(done: nsIClearDataCallback) => void} clear */
function clearData(clear) {
  return new Promise((resolve) => clear({ onDataDeleted: () => resolve() }));
}

export const calls = {
  cancelDownload,
  bypassWorkers,
  breakNavigation: (id) => breakNavigation(contextOf(id)),
  release: (id) => releaseTab(contextOf(id)),

  /** In place of those of the context that was in use before. */
  useSettings({ preferences, headers, workers }) {
    useHeaders(headers);
    Services.ppmm.sharedData.set("aite:workers", workers);
    Services.ppmm.sharedData.flush();
    for (const [name, value] of replacedPreferences)
      value === undefined ? Preferences.reset(name) : Preferences.set(name, value);
    replacedPreferences = Object.keys(preferences).map((name) => [
      name,
      Preferences.isSet(name) ? Preferences.get(name) : undefined,
    ]);
    Preferences.set(preferences);
  },

  runInWorkers(source) {
    const id = Services.uuid.generateUUID().toString();
    // The first child is the main process itself.
    const left = new Set(
      Array.from({ length: Services.ppmm.childCount - 1 }, (_, at) => Services.ppmm.getChildAt(at + 1)),
    );
    return new Promise((resolve) => {
      const hear = ({ data, target }) => data === id && note(target);
      const note = (process) => {
        if (!left.delete(process) || left.size) return;
        Services.ppmm.removeMessageListener("aite:ran-in-workers", hear);
        Services.obs.removeObserver(note, "message-manager-disconnect");
        resolve();
      };
      Services.ppmm.addMessageListener("aite:ran-in-workers", hear);
      Services.obs.addObserver(note, "message-manager-disconnect");
      Services.ppmm.broadcastAsyncMessage("aite:run-in-workers", { id, source });
    });
  },

  focusPage: () => tabs.selectedBrowser.focus(),
  stopLoading: (id) => contextOf(id).stop(Ci.nsIWebNavigation.STOP_ALL),
  title: (id) => contextOf(id).currentWindowGlobal?.documentTitle ?? "",

  history(id) {
    const history = contextOf(id).sessionHistory;
    const urls = Array.from({ length: history.count }, (_, at) => history.getEntryAtIndex(at).URI.spec);
    return { index: history.index, urls };
  },

  forgetHistory(id) {
    const history = contextOf(id).sessionHistory;
    if (history.index > 0) history.purgeHistory(history.index);
  },

  stopScripts() {
    for (const hang of hangs) hang.terminateScript();
    hangs.clear();
  },

  clearStorage(id, origin) {
    const { userContextId } = contextOf(id).originAttributes;
    const principal = Services.scriptSecurityManager.createContentPrincipal(Services.io.newURI(origin), {
      userContextId,
    });
    const kinds = Ci.nsIClearDataService.CLEAR_DOM_STORAGES;
    return clearData((done) => Services.clearData.deleteDataFromPrincipal(principal, true, kinds, done));
  },

  clearCache: () => clearData((done) => Services.clearData.deleteData(Ci.nsIClearDataService.CLEAR_ALL_CACHES, done)),
};
