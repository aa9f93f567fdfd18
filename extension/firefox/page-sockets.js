// Runs in the page's own world, and in each worker. Firefox's offline mode stops only new connections, so this closes
// the open ones.
"use strict";
{
  /** @type {Set<WebSocket>} */
  const sockets = new Set();
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(kind, values, made) {
      const socket = Reflect.construct(kind, values, made);
      sockets.add(socket);
      socket.addEventListener("close", () => sockets.delete(socket));
      return socket;
    },
  });
  const closeAll = () => sockets.forEach((socket) => socket.close());
  addEventListener("offline", ({ isTrusted }) => isTrusted && closeAll());
  // A worker gets no such event, so the driver calls this.
  if (!globalThis.document) Object.defineProperty(globalThis, Symbol.for("aite.closeSockets"), { value: closeAll });
}
