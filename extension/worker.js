// Passes the runner's requests from its WebSocket to each page agent's port. It decides nothing.
"use strict";

const PROTOCOL = 2;
// Traffic on the socket is also what keeps this worker from being stopped after 30 idle seconds.
const PING_MS = 15_000;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 5_000;

/** @type {Map<string, chrome.runtime.Port>} */
const agents = new Map();
/** @type {WebSocket | null} */
let socket = null;
let isConnecting = false;
let isWelcome = false;
let retryMs = FIRST_RETRY_MS;

function ping() {
  if (isWelcome && socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type: "ping" }));
}

/** @param {boolean} connected */
function showState(connected) {
  isWelcome = connected;
  void chrome.action.setBadgeText({ text: connected ? "on" : "off" });
  void chrome.action.setBadgeBackgroundColor({ color: connected ? "#1a7f37" : "#cf222e" });
  void chrome.action.setTitle({ title: `pytest-aite: ${connected ? "connected" : "disconnected"}` });
}

async function connect() {
  if (socket || isConnecting) return;
  isConnecting = true;
  try {
    // The runner writes this file for each run. No page can read it, since it is not web accessible.
    const { port, token } = await (await fetch(chrome.runtime.getURL("bridge.json"))).json();
    const opened = new WebSocket(`ws://127.0.0.1:${port}/`);
    opened.onopen = () => opened.send(JSON.stringify({ type: "hello", protocol: PROTOCOL, token }));
    opened.onmessage = (event) => receive(event.data);
    opened.onclose = retry;
    socket = opened;
  } catch {
    retry();
  } finally {
    isConnecting = false;
  }
}

function retry() {
  socket = null;
  showState(false);
  setTimeout(connect, retryMs);
  retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
}

/** @param {string} text */
function receive(text) {
  let message;
  try {
    message = JSON.parse(text);
  } catch {
    return;
  }
  if (message?.type === "welcome" && message.protocol === PROTOCOL) {
    retryMs = FIRST_RETRY_MS;
    showState(true);
  } else if (message?.type === "request" && isWelcome) {
    try {
      agents.get(message.agent)?.postMessage(message);
    } catch {
      // The page has been left, which the runner hears from Chrome.
    }
  }
}

// Only this extension's own content scripts reach onConnect. Nothing listens to pages or to other extensions.
chrome.runtime.onConnect.addListener((port) => {
  const agent = port.name;
  agents.set(agent, port);
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // A page that enters the back-forward cache sets it, and that is no fault.
    if (agents.get(agent) === port) agents.delete(agent);
  });
});

// If the worker is stopped its timers go with it, and only an alarm or an agent starts it again.
chrome.alarms.onAlarm.addListener(connect);
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
setInterval(ping, PING_MS);
showState(false);
void connect();
