// Runs in the page's own world. It tells the agent when the page reads the files of a drop or the text of a paste.
"use strict";
{
  const { apply } = Reflect;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const Signal = Event;
  const watched = (/** @type {any} */ read, signal = "aite-files-read") =>
    new Proxy(read, {
      apply(call, receiver, values) {
        apply(dispatch, window, [new Signal(signal)]);
        return apply(call, receiver, values);
      },
    });
  const files = Object.getOwnPropertyDescriptor(DataTransfer.prototype, "files");
  Object.defineProperty(DataTransfer.prototype, "files", { ...files, get: watched(files?.get) });
  const item = /** @type {any} */ (DataTransferItem.prototype);
  for (const name of ["getAsFile", "webkitGetAsEntry", "getAsFileSystemHandle"])
    if (item[name]) item[name] = watched(item[name]);
  const transfer = /** @type {any} */ (DataTransfer.prototype);
  const clipboard = /** @type {any} */ (globalThis.Clipboard?.prototype);
  for (const [owner, name] of [
    [transfer, "getData"],
    [item, "getAsString"],
    [clipboard, "read"],
    [clipboard, "readText"],
  ])
    if (owner?.[name]) owner[name] = watched(owner[name], "aite-text-read");
}
