// WebDriver BiDi gives a download no id, tells nothing of its progress, and cannot cancel it.

import { Downloads } from "resource://gre/modules/Downloads.sys.mjs";

/** @type {Map<object, string>} */
const ids = new Map();

export async function watchDownloads(tell) {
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
      ids.set(download, Services.uuid.generateUUID().toString().slice(1, -1));
      report(download);
    },
    onDownloadChanged: report,
  });
}

export function cancelDownload(id) {
  for (const [download, known] of ids) if (known === id) download.finalize(true);
}
