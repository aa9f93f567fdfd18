// The list of commands, and the page that the chosen one saw.

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const hasRun = (/** @type {any} */ command) => Boolean(command.before || command.after || command.status !== "skipped");

let chosenCommand = 0;
/** @type {"before" | "after"} */
let chosenMoment = "before";
/** @type {RenderedPage | null} */
let shownPage = null;
/** @type {Animation | undefined} */
let pickedOutline;

/** @type {HTMLElement[]} */
const commandButtons = TRACE.commands.map((/** @type {any} */ command, /** @type {number} */ at) => {
  if (command.step !== TRACE.commands[at - 1]?.step) byId("commands").append(newElement("h2", {}, command.step));
  const row = newElement(
    "button",
    { className: command.status, disabled: !hasRun(command), onclick: () => showCommand(at) },
    newElement("code", { style: `margin-left: ${command.depth}em` }, command.source),
    hasRun(command) && Object.assign(durationLabel(command.duration_ms), { ariaHidden: "true" }),
  );
  return byId("commands").appendChild(row);
});

/** @param {number} at */
function showCommand(at) {
  const command = TRACE.commands[(chosenCommand = at)];
  commandButtons.forEach((row, other) => (row.ariaCurrent = other === at ? "step" : null));
  commandButtons[at].scrollIntoView({ block: "nearest" });
  const { diagnosis, verdict } = command;
  Object.assign(byId("cause"), { hidden: !diagnosis, className: diagnosis?.blame ?? "" });
  if (diagnosis)
    byId("cause").replaceChildren(newElement("b", {}, `Likely ${diagnosis.likely} (${verdict}): `), diagnosis.summary);
  byId("details").replaceChildren(...panelsOfCommand(command));
  // An action is best seen as it was about to be taken, and a check or a failure as it ended.
  const isAction = !/^(verify|wait|require|capture|start|goto|reload|back|forward)/i.test(command.source);
  showMoment(isAction && command.before && command.status !== "failed" ? "before" : "after");
}

/** @param {"before" | "after"} moment */
function showMoment(moment) {
  /** @type {TracedFrame | undefined} */
  const traced = TRACE.commands[chosenCommand][(chosenMoment = moment)];
  for (const id of ["before", "after"]) byId(id).ariaPressed = String(id === chosenMoment);
  byId("url").textContent = traced?.url ?? "";
  byId("element").replaceChildren(
    newElement("h2", {}, "Element"),
    newElement("p", { className: "quiet" }, "Click an element of the page to get a target for it."),
  );
  shownPage = null;
  if (!traced || !snapshotsOf(traced).length) {
    const cause = traced ? "This page was too large to be recorded." : "No page was open, or it could not be read.";
    return byId("stage").replaceChildren(newElement("p", { className: "quiet" }, cause));
  }
  const { size, is_dark } = snapshotsOf(traced).at(-1).page;
  const style = `width: ${size[0]}px; height: ${size[1]}px; color-scheme: ${is_dark ? "dark" : "light"}`;
  const frame = /** @type {HTMLIFrameElement} */ (newElement("iframe", { title: "Recorded page", style }));
  frame.setAttribute("sandbox", "allow-same-origin");
  byId("stage").style.setProperty("--shape", `${size[0]} / ${size[1]}`);
  byId("stage").replaceChildren(frame);
  const page = (shownPage = new RenderedPage(frame, traced, null));
  fitPage();
  page.all().forEach(listenForPicks);
  void showTargets(page);
}

/** @param {RenderedPage} top */
async function showTargets(top) {
  const outlined = top.all().flatMap((page) =>
    page.targets.map((target) => {
      target.setAttribute("data-aite-target", "");
      return visiblePartAround(page, target);
    }),
  );
  for (const element of outlined) drawOutline(element);
  const pages = top.all();
  await Promise.allSettled(pages.flatMap((page) => [...page.document.images].map((image) => image.decode())));
  await Promise.allSettled(pages.map((page) => page.document.fonts.ready));
  if (shownPage !== top) return;
  for (const page of pages) page.settle();
  const { scrollX, scrollY } = window;
  outlined[0]?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // That scrolls the viewer's own boxes too.
  byId("stage").scrollTo(0, 0);
  window.scrollTo(scrollX, scrollY);
}

function fitPage() {
  if (!shownPage) return;
  const [{ clientWidth, clientHeight }, [width, height]] = [byId("stage"), shownPage.page.size];
  const scale = Math.min(clientWidth / width, clientHeight / height, 1);
  Object.assign(shownPage.frame.style, { scale: String(scale), left: `${(clientWidth - width * scale) / 2}px` });
}

/** @param {RenderedPage} page */
function listenForPicks(page) {
  const pick = (/** @type {Event} */ event) =>
    showElement(page, controlAround(page, /** @type {Element} */ (event.composedPath()[0])));
  page.window.addEventListener("pointerdown", pick, true);
  // The page stays as it was recorded.
  for (const type of ["mousedown", "click", "auxclick", "submit", "beforeinput", "cancel"])
    page.window.addEventListener(type, (event) => event.preventDefault(), true);
}

/**
 * @param {RenderedPage} page
 * @param {Element} element
 */
function showElement(page, element) {
  pickedOutline?.cancel();
  pickedOutline = drawOutline(visiblePartAround(page, element), PICKED_OUTLINE);
  const levels = shownPage && findTarget(shownPage, page, element);
  const parts = partsOfElementPanel(element, levels && spelledTarget(levels), (other) => showElement(page, other));
  byId("element").replaceChildren(newElement("h2", {}, "Element"), ...parts.flatMap((part) => part || []));
}

byId("before").onclick = () => showMoment("before");
byId("after").onclick = () => showMoment("after");
byId("commands").onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0;
  let at = chosenCommand + step;
  while (step && TRACE.commands[at] && !hasRun(TRACE.commands[at])) at += step;
  if (!step || !TRACE.commands[at]) return;
  event.preventDefault();
  showCommand(at);
  commandButtons[at].focus();
};
new ResizeObserver(fitPage).observe(byId("stage"));
// A `run` line fails with the line of its fragment.
const atFault = (/** @type {any} */ command, /** @type {number} */ at) =>
  command.status === "failed" && !(TRACE.commands[at + 1]?.depth > command.depth);
showCommand(Math.max(TRACE.commands.findIndex(atFault), 0));
