// Runs in each content process. BiDi cannot run a script in a worker, so this gives workers the context's options.

const manager = Cc["@mozilla.org/dom/workers/workerdebuggermanager;1"].getService(Ci.nsIWorkerDebuggerManager);
/** Each with the callbacks that wait for its answers, in order. @type {Map<object, (() => void)[]>} */
const workers = new Map();
let hasTimezone = false;

export function watchWorkers() {
  manager.addListener({ onRegister: prepare, onUnregister: forget });
  Services.cpmm.sharedData.addEventListener("change", useTimezone);
  useTimezone();
  Services.cpmm.addMessageListener("aite:run-in-workers", async ({ data: { id, source } }) => {
    await Promise.all([...workers.keys()].map((worker) => run(worker, source)));
    // What they have logged meanwhile reaches the console's listeners in a task of its own.
    Services.tm.dispatchToMainThread(() => Services.cpmm.sendAsyncMessage("aite:ran-in-workers", id));
  });
}

/** BiDi's own does not reach a service worker. */
function useTimezone() {
  const { timezone } = Services.cpmm.sharedData.get("aite:workers") ?? {};
  if (timezone || hasTimezone) Cu.getJSTestingFunctions().setTimeZone(timezone ?? undefined);
  hasTimezone = Boolean(timezone);
}

/** @param {nsIWorkerDebugger} worker */
function prepare(worker) {
  const { source } = Services.cpmm.sharedData.get("aite:workers") ?? {};
  if (!source || worker.isChrome) return;
  // Until it is ready, the worker's own script waits.
  worker.setDebuggerReady(false);
  workers.set(worker, []);
  worker.addListener({
    onMessage: () => workers.get(worker)?.shift()?.(),
    onClose: () => forget(worker),
    onError() {},
  });
  worker.initialize("resource://aite/worker-debugger.js");
  run(worker, source).then(() => worker.isClosed || worker.setDebuggerReady(true));
}

/**
 * @param {nsIWorkerDebugger} worker
 * @param {string} source
 */
function run(worker, source) {
  return new Promise((resolve) => {
    workers.get(worker).push(resolve);
    worker.postMessage(source);
  });
}

/** @param {nsIWorkerDebugger} worker */
function forget(worker) {
  for (const resolve of workers.get(worker) ?? []) resolve();
  workers.delete(worker);
}
