// Relays between the runner's WebSocket and each page agent's port. It decides nothing and never repeats a request.
"use strict";

const PROTOCOL = 1;
// Traffic on the socket is also what keeps this worker from being stopped after 30 idle seconds.
const PING_MS = 15_000;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 5_000;
const MAX_MESSAGE_LENGTH = 10_000_000;

/** @type {Map<string, chrome.runtime.Port>} */
const agents = new Map();
/** @type {WebSocket | null} */
let socket = null;
let isConnecting = false;
let isWelcome = false;
let retryMs = FIRST_RETRY_MS;

/** @param {Record<string, unknown>} message */
function send(message) {
  if (!isWelcome || socket?.readyState !== WebSocket.OPEN) return;
  // Page text may hold half of a surrogate pair, which is no valid Unicode.
  const text = JSON.stringify(message, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  if (text.length <= MAX_MESSAGE_LENGTH) socket.send(text);
  else if (message.type === "answer") send({ type: "answer", id: message.id, error: "too-large" });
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
    for (const agent of agents.keys()) send({ type: "joined", agent });
  } else if (message?.type === "request" && isWelcome) {
    const { id, agent, method, params } = message;
    try {
      /** @type {chrome.runtime.Port} */ (agents.get(agent)).postMessage({ id, method, params });
    } catch {
      send({ type: "answer", id, error: "gone" });
    }
  }
}

// Only this extension's own content scripts reach onConnect. Nothing listens to pages or to other extensions.
chrome.runtime.onConnect.addListener((port) => {
  const agent = port.name;
  agents.set(agent, port);
  port.onMessage.addListener((message) => send(message.type === "event" ? { ...message, agent } : message));
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // A page that enters the back-forward cache sets it, and that is no fault.
    if (agents.get(agent) !== port) return;
    agents.delete(agent);
    send({ type: "left", agent });
  });
  send({ type: "joined", agent });
});

// If the worker is stopped its timers go with it, and only an alarm or an agent starts it again.
chrome.alarms.onAlarm.addListener(connect);
void chrome.alarms.create("reconnect", { periodInMinutes: 0.5 });
setInterval(() => send({ type: "ping" }), PING_MS);
showState(false);
void connect();
