// Runs in the own world of each page and worker. The debugging protocol cannot hold a socket's message back.
"use strict";

{
  const scope = /** @type {any} */ (globalThis);
  /** @this {{url?: string, label?: string}} */
  const send = function () {
    scope.aiteMessageStopped?.(this.url ?? `data channel ${this.label}`);
  };
  for (const kind of [scope.WebSocket, scope.RTCDataChannel]) if (kind) kind.prototype.send = send;
  // A page that finds neither of these falls back to a WebSocket or to requests.
  delete scope.WebSocketStream;
  delete scope.WebTransport;
}
