// Runs in the page's own world. Firefox's offline mode stops only new connections, so this closes the open ones.
"use strict";
{
  /** @type {Set<WebSocket>} */
  const sockets = new Set();
  window.WebSocket = new Proxy(WebSocket, {
    construct(kind, values, made) {
      const socket = Reflect.construct(kind, values, made);
      sockets.add(socket);
      socket.addEventListener("close", () => sockets.delete(socket));
      return socket;
    },
  });
  addEventListener("offline", ({ isTrusted }) => isTrusted && sockets.forEach((socket) => socket.close()));
}
