"use strict";
if (Services.appinfo.processType === Services.appinfo.PROCESS_TYPE_CONTENT)
  ChromeUtils.importESModule("resource://aite/documents.mjs").start();
