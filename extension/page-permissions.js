// Runs in the page's own world. It tells the agent of a call whose effect may outlast a wipe, such as a permission's prompt.
"use strict";
{
  const { apply } = Reflect;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const Signal = CustomEvent;
  const global = /** @type {any} */ (window);
  const CALLS = {
    Bluetooth: "requestDevice",
    Clipboard: "read readText write writeText",
    CredentialsContainer: "create get store preventSilentAccess",
    Document: "requestStorageAccess browsingTopics",
    Geolocation: "getCurrentPosition watchPosition",
    HID: "requestDevice",
    IdleDetector: "requestPermission",
    MediaDevices: "getUserMedia getDisplayMedia selectAudioOutput",
    Navigator: `getUserMedia webkitGetUserMedia requestMIDIAccess registerProtocolHandler requestMediaKeySystemAccess
      joinAdInterestGroup`,
    NavigatorLogin: "setStatus",
    Notification: "requestPermission",
    Serial: "requestPort",
    ServiceWorkerContainer: "register",
    SharedStorage: "set append batchUpdate",
    StorageManager: "persist",
    USB: "requestDevice",
    window: "fetchLater getScreenDetails queryLocalFonts showOpenFilePicker showSaveFilePicker showDirectoryPicker",
  };
  for (const [kind, names] of Object.entries(CALLS)) {
    for (const name of global[kind] ? names.split(/\s+/) : []) {
      const owner = [global[kind].prototype, global[kind]].find((one) => one && Object.hasOwn(one, name));
      if (!owner) continue;
      owner[name] = new Proxy(owner[name], {
        apply(call, receiver, values) {
          apply(dispatch, global, [new Signal("aite-lasting-call", { detail: name })]);
          return apply(call, receiver, values);
        },
      });
    }
  }
}
