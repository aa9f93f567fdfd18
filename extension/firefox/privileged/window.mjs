// Firefox's own window, whose toolbars and menus take more time than most pages do.

/**
 * @param {Window} window
 * @param {boolean} isShown Whether a person may be looking at it.
 */
export function quietWindow({ document }, isShown) {
  // A shortcut would take the focus out of the page, which then ignores Enter.
  for (const keys of document.querySelectorAll("keyset:not(#devtoolsKeyset)")) keys.setAttribute("disabled", "true");
  if (isShown) return;
  document.getElementById("navigator-toolbox")?.style.setProperty("display", "none");
  for (const commands of document.querySelectorAll("[commandupdater]"))
    document.commandDispatcher.removeCommandUpdater(commands);
  Services.catMan.deleteCategory("browser-window-location-change");
}
