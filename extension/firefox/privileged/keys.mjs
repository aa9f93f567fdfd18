// Types a text within the page's process. Through WebDriver BiDi, each key takes two round trips to the main process.

import { event as input } from "chrome://remote/content/shared/webdriver/Event.sys.mjs";
import { keyData } from "chrome://remote/content/shared/webdriver/KeyData.sys.mjs";

/**
 * Each key goes down in one task and up in the next.
 * @param {Window} window The top one.
 * @param {string} text Of printable characters.
 */
export async function typeText(window, text) {
  const utils = window.windowUtils;
  for (const character of text)
    for (const send of [input.sendKeyDown, input.sendKeyUp])
      await inNextTask(() => {
        // As for real input, promises then settle after each of the page's listeners.
        const level = utils.microTaskLevel;
        utils.microTaskLevel = 0;
        try {
          const key = keyData.getData(character);
          send({ ...key, shiftKey: key.shifted }, window);
        } finally {
          utils.microTaskLevel = level;
        }
      });
  await inNextTask(() => {});
}

/** @param {() => void} work */
function inNextTask(work) {
  return new Promise((resolve) => Services.tm.dispatchToMainThread(() => resolve(Promise.try(work))));
}
