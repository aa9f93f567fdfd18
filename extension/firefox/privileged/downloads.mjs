// WebDriver BiDi gives a download no id, tells nothing of its progress, and cannot cancel it.

import { DownloadPaths } from "resource://gre/modules/DownloadPaths.sys.mjs";
import { Downloads } from "resource://gre/modules/Downloads.sys.mjs";

/** @type {Map<object, string>} */
const ids = new Map();

const newId = () => Services.uuid.generateUUID().toString().slice(1, -1);

/**
 * In a folder of its own, a download keeps its name even if another has the same.
 * @param {nsIFile} wanted
 */
function createInOwnFolder(wanted) {
  const file = wanted.parent;
  for (const name of [newId(), wanted.leafName]) file.append(name);
  file.create(Ci.nsIFile.NORMAL_FILE_TYPE, 0o600);
  return file;
}

/** @param {(download: object, context: BrowsingContext | null) => void} tell */
export async function watchDownloads(tell) {
  DownloadPaths.createNiceUniqueFile = createInOwnFolder;
  const list = await Downloads.getList(Downloads.ALL);
  const report = (download) => {
    const { succeeded, canceled, error, source, target, currentBytes, totalBytes } = download;
    const state = succeeded ? "completed" : canceled || error ? "canceled" : "running";
    const [received, total] = succeeded ? [target.size, target.size] : [currentBytes, totalBytes];
    const id = ids.get(download);
    if (id) tell({ id, state, path: target.path, received, total }, BrowsingContext.get(source.browsingContextId));
    if (state !== "running" && ids.delete(download)) list.remove(download);
  };
  await list.addView({
    onDownloadAdded(download) {
      ids.set(download, newId());
      report(download);
    },
    onDownloadChanged: report,
  });
}

/** @param {string} id */
export function cancelDownload(id) {
  for (const [download, known] of ids) if (known === id) download.finalize(true);
}
