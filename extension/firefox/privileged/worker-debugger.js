// Runs beside a worker, in its debugger's scope. It evaluates each message in the worker, and answers when that is done.
"use strict";

const SOURCE_URL = "pytest-aite";
const workerDebugger = new Debugger();
// A debugger would otherwise slow down a worker's WebAssembly.
workerDebugger.allowUnobservedWasm = true;
const worker = workerDebugger.addDebuggee(global);
// The worker cannot call a function of this scope.
workerDebugger.onDebuggerStatement = (frame) => void (frame.script.url === SOURCE_URL && postMessage(""));
addEventListener("message", ({ data }) => {
  const result = worker.executeInGlobal(data)?.return;
  if (!result?.isPromise) postMessage("");
  else worker.executeInGlobalWithBindings("result.finally(() => { debugger; })", { result }, { url: SOURCE_URL });
});
