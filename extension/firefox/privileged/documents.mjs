// Runs in each content process. It gives the agent's sandbox a few calls, and reports through that sandbox's channel,
// so that a report comes before any later answer.

import { watchConsole } from "resource://aite/console.mjs";
import { dragCalls, listenForDrags } from "resource://aite/drags.mjs";
import { typeText } from "resource://aite/keys.mjs";
import { refusalOf } from "resource://aite/refusals.mjs";
import { watchWorkers } from "resource://aite/workers.mjs";

const ANNOUNCED_TYPES = new Set(
  ["FETCH", "XMLHTTPREQUEST", "SCRIPT", "BEACON"].map((name) => Ci.nsIContentPolicy[`TYPE_${name}`]),
);

/** The driver writes it. */
const AGENT = "resource://aite/agent.js";

/** For all documents, once it is ready. @type {PrecompiledScript | null} */
let compiledAgent = null;
/** By inner window id. @type {Map<number, (text: string) => void>} */
const channels = new Map();
/** The browser id of each window's tab. @type {Map<number, number>} */
const tabs = new Map();

/**
 * @param {number} innerWindowId
 * @param {object} message
 */
function tell(innerWindowId, message) {
  channels.get(innerWindowId)?.(JSON.stringify(message));
}

export function start() {
  ChromeUtils.compileScript(AGENT).then((script) => (compiledAgent = script));
  Services.obs.addObserver((tab) => {
    tab.addEventListener(Services.cpmm.sharedData.get("aite:secret"), join, true, true);
    listenForDrags(tab, (window) => tell(window.windowGlobalChild.innerWindowId, { type: "drag" }));
  }, "chrome-event-target-created");
  Services.obs.addObserver(
    (id) => channels.delete(id.QueryInterface(Ci.nsISupportsPRUint64).data),
    "inner-window-destroyed",
  );
  Services.obs.addObserver(noteOpening, "http-on-opening-request");
  for (const topic of ["http-on-failed-opening-request", "http-on-stop-request"])
    Services.obs.addObserver(noteEnd, topic);
  Services.obs.addObserver(forgetFields, "document-element-inserted");
  watchWorkers();
  watchConsole((message, innerWindowId) => {
    const tab = tabs.get(innerWindowId);
    if (!innerWindowId) Services.cpmm.sendAsyncMessage("aite:worker", message);
    else if (WindowGlobalChild.getByInnerWindowId(innerWindowId)?.isCurrentGlobal)
      tell(innerWindowId, { type: "message", ...message });
    // What a page throws as it is left comes when its channel has gone.
    else if (tab) Services.cpmm.sendAsyncMessage("aite:late", { tab, ...message });
  });
}

/**
 * The main process hears of a request a little later than of what the page says next.
 * @param {nsISupports} subject
 */
function noteOpening(subject) {
  const { loadInfo, URI } = subject.QueryInterface(Ci.nsIChannel);
  if (ANNOUNCED_TYPES.has(loadInfo.externalContentPolicyType))
    tell(loadInfo.innerWindowID, { type: "request", url: URI.specIgnoringRef });
}

/**
 * The main process reports a response's end before the page has got it, and perhaps refused it.
 * @param {nsISupports} subject
 */
function noteEnd(subject) {
  const { loadInfo, URI, originalURI, requestMethod: method } = subject.QueryInterface(Ci.nsIHttpChannel);
  const reason = refusalOf(subject);
  if (reason) tell(loadInfo.innerWindowID, { type: "refused", method, url: URI.specIgnoringRef, reason });
  if (ANNOUNCED_TYPES.has(loadInfo.externalContentPolicyType))
    tell(loadInfo.innerWindowID, { type: "arrival", url: originalURI.specIgnoringRef });
}

/**
 * After a reload or a refresh Firefox would fill the fields in again, and a form that saves nothing would seem to work.
 * @param {Document} document
 */
function forgetFields(document) {
  const shell = document.defaultView?.docShell;
  const state = shell && !(shell.loadType & Ci.nsIDocShell.LOAD_CMD_HISTORY) && shell.layoutHistoryState;
  for (const key of state?.hasStates ? state.getKeys() : []) {
    const scrolling = [{}, {}, {}, {}];
    state.getPresState(key, ...scrolling);
    state.addNewPresState(key, ...scrolling.map(({ value }) => value));
  }
}

/** @param {CustomEvent} event From document.js. */
function join(event) {
  event.stopImmediatePropagation();
  const [window, given] = [event.target, Cu.waiveXrays(event.detail)];
  channels.set(window.windowGlobalChild.innerWindowId, given.tell);
  tabs.set(window.windowGlobalChild.innerWindowId, window.browsingContext.browserId);
  for (const [name, call] of Object.entries({
    ...callsFor(window, Cu.getGlobalForObject(given)),
    ...dragCalls(window),
  }))
    given[name] = Cu.exportFunction(call, given);
}

/**
 * @param {Window} window
 * @param {object} sandbox
 */
function callsFor(window, sandbox) {
  return {
    shadowRootOf(element) {
      // The insides of an <input> or a <video> are the browser's own.
      const root = element.openOrClosedShadowRoot;
      return root && !root.isUAWidget() ? root : null;
    },
    /** On a phone, Firefox's `scrollIntoView` does not move the screen over a page that is too wide for it. */
    panTo(element) {
      const { visualViewport, windowUtils: utils, scrollX, scrollY } = window.browsingContext.top.window;
      const { x, y, width, height } = element.getBoxQuads({ relativeTo: window.top.document })[0].getBounds();
      const [left, top] = [x + (width - visualViewport.width) / 2, y + (height - visualViewport.height) / 2];
      utils.scrollToVisual(scrollX + left, scrollY + top, utils.UPDATE_TYPE_MAIN_THREAD, utils.SCROLL_MODE_INSTANT);
    },
    startAgent: () =>
      void (compiledAgent
        ? compiledAgent.executeInGlobal(sandbox)
        : Services.scriptloader.loadSubScript(AGENT, sandbox)),
    typeKeys: (text, then, fail) => void typeText(window, text).then(then, (error) => fail(String(error))),
    activate: () => window.document.notifyUserGestureActivation(),
    command: (name, text) => window.windowUtils.sendContentCommandEvent(name, null, text),
    /** The console's messages reach its listeners in a task of their own. */
    nextTask: (then) => Services.tm.dispatchToMainThread(() => then()),
    mouse: (type, x, y, data) => void window.synthesizeMouseEvent(type, x, y, JSON.parse(data)),
  };
}
