// Runs in the page's own world. It tells the agent when the page reads the files of a drop, and does not only cancel it.
"use strict";
{
  const { apply } = Reflect;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const Signal = Event;
  const watched = (/** @type {any} */ read) =>
    new Proxy(read, {
      apply(call, receiver, values) {
        apply(dispatch, window, [new Signal("aite-files-read")]);
        return apply(call, receiver, values);
      },
    });
  const files = Object.getOwnPropertyDescriptor(DataTransfer.prototype, "files");
  Object.defineProperty(DataTransfer.prototype, "files", { ...files, get: watched(files?.get) });
  const item = /** @type {any} */ (DataTransferItem.prototype);
  for (const name of ["getAsFile", "webkitGetAsEntry", "getAsFileSystemHandle"])
    if (item[name]) item[name] = watched(item[name]);
}
