// Why Firefox has refused a response. To WebDriver BiDi such a request looks sound, or fails with no cause.

/**
 * The name of one of nsILoadInfo's reasons, or of an error. Ask once the channel has stopped.
 * @param {nsIChannel} channel
 */
export function refusalOf(channel) {
  const { loadInfo, status, redirectMode } = channel.QueryInterface(Ci.nsIHttpChannelInternal);
  const isRedirectRefused =
    status === Cr.NS_BINDING_FAILED && redirectMode === Ci.nsIHttpChannelInternal.REDIRECT_MODE_ERROR;
  if (isRedirectRefused || status === Cr.NS_ERROR_INVALID_CONTENT_ENCODING)
    return ChromeUtils.getXPCOMErrorName(status);
  const code = loadInfo.requestBlockingReason;
  const isReason = (name) => name.startsWith("BLOCKING_REASON_") && Ci.nsILoadInfo[name] === code;
  return code ? Object.keys(Ci.nsILoadInfo).find(isReason) : undefined;
}

/**
 * In the main process, which judges preflights and what workers fetch.
 * @param {(refusal: {url: string, reason: string, is_preflight: boolean}) => void} onRefused
 */
export function watchCors(onRefused) {
  Services.obs.addObserver((subject) => {
    const { URI, requestMethod } = subject.QueryInterface(Ci.nsIHttpChannel);
    const reason = refusalOf(subject);
    if (reason?.includes("CORS"))
      onRefused({ url: URI.specIgnoringRef, reason, is_preflight: requestMethod === "OPTIONS" });
  }, "http-on-stop-request");
}
