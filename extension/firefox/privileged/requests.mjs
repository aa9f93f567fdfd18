// Holds a new tab's first request, and shows WebDriver BiDi the requests of shared and service workers.

import { setTimeout } from "resource://gre/modules/Timer.sys.mjs";

const SLOW_MS = 30;

/** The latest of each frame, by its browsing context. */
const documentChannels = new WeakMap();
/** By a tab's browser id. A tab that has been released has null. */
const heldChannels = new Map();
let isBypassingWorkers = false;
/** @type {{origins: string[], headers: [string, string][]}} */
let extra = { origins: [], headers: [] };

/**
 * @param {Tabbrowser} tabs
 * @param {(url: string) => void} onWaiting
 */
export function watchRequests(tabs, onWaiting) {
  // BiDi reports and intercepts only what belongs to a tab. The first one shows nothing, so it stands for the workers.
  const firstTab = tabs.selectedBrowser;
  Services.obs.addObserver((subject) => {
    const channel = subject.QueryInterface(Ci.nsIHttpChannel);
    const { loadInfo } = channel;
    const hasTab = loadInfo.browsingContextID || loadInfo.associatedBrowsingContextID;
    const { userContextId } = tabs.selectedBrowser.browsingContext?.originAttributes ?? {};
    if (!hasTab && userContextId && loadInfo.originAttributes.userContextId === userContextId)
      loadInfo.associatedBrowsingContextID = firstTab.browsingContext.id;
    else if (hasTab && isBypassingWorkers) channel.loadFlags |= Ci.nsIChannel.LOAD_BYPASS_SERVICE_WORKER;
  }, "http-on-opening-request");
  Services.obs.addObserver(holdFirstRequest, "http-on-modify-request");
  Services.obs.addObserver(addHeaders, "http-on-modify-request");
  watchSockets(onWaiting);
}

/**
 * Until a response comes, BiDi does not tell whether its request has reached a server.
 * @param {(url: string) => void} onWaiting
 */
function watchSockets(onWaiting) {
  const { ACTIVITY_TYPE_SOCKET_TRANSPORT } = Ci.nsIHttpActivityObserver;
  Cc["@mozilla.org/network/http-activity-distributor;1"].getService(Ci.nsIHttpActivityDistributor).addObserver({
    observeActivity(subject, type, subtype) {
      if (type !== ACTIVITY_TYPE_SOCKET_TRANSPORT || subtype !== Ci.nsISocketTransport.STATUS_WAITING_FOR) return;
      const channel = subject.QueryInterface(Ci.nsIHttpChannel);
      setTimeout(() => channel.isPending() && onWaiting(channel.URI.specIgnoringRef), SLOW_MS);
    },
    QueryInterface: ChromeUtils.generateQI(["nsIHttpActivityObserver"]),
  });
}

/**
 * BiDi's own extra headers would go to every origin.
 * @param {nsISupports} subject
 */
function addHeaders(subject) {
  const channel = subject.QueryInterface(Ci.nsIHttpChannel);
  const isOwn = extra.origins.includes(new URL(channel.URI.spec).origin);
  const isRedirectedAway =
    !isOwn && extra.origins.includes(channel.loadInfo.redirectChain.at(-1)?.principal.originNoSuffix);
  // Firefox carries a request's headers through its redirects, a navigation's credentials too. "" removes a header.
  if (isRedirectedAway) channel.setRequestHeader("Authorization", "", false);
  if (isOwn || isRedirectedAway)
    for (const [name, value] of extra.headers) channel.setRequestHeader(name, isOwn ? value : "", false);
}

/** @param {typeof extra} given */
export function useHeaders(given) {
  extra = given;
}

/** @param {nsISupports} subject */
function holdFirstRequest(subject) {
  const channel = subject.QueryInterface(Ci.nsIHttpChannel);
  if (channel.isDocument) documentChannels.set(channel.loadInfo.targetBrowsingContext, channel);
  if (channel.loadInfo.externalContentPolicyType !== Ci.nsIContentPolicy.TYPE_DOCUMENT) return;
  const tab = channel.loadInfo.browsingContext?.browserId;
  if (!tab || heldChannels.get(tab) === null) return;
  channel.suspend();
  heldChannels.set(tab, [...(heldChannels.get(tab) ?? []), channel]);
}

/**
 * After BiDi's own way of failing a navigation, Firefox shows no error page.
 * @param {BrowsingContext} context
 */
export function breakNavigation(context) {
  documentChannels.get(context)?.cancel(Cr.NS_ERROR_NET_RESET);
}

/** @param {BrowsingContext} context */
export function releaseTab({ browserId }) {
  for (const channel of heldChannels.get(browserId) ?? []) channel.resume();
  heldChannels.set(browserId, null);
}

/**
 * A service worker would answer before a mock is asked.
 * @param {boolean} bypasses
 */
export function bypassWorkers(bypasses) {
  isBypassingWorkers = bypasses;
}
