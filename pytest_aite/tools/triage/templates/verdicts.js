// Sends a verdict, and shows what came of it.
export {};

/** @typedef {{state: string, text: string, link?: string}} View */

const token = new URLSearchParams(location.search).get("token") ?? "";

/**
 * @param {HTMLElement} choice
 * @param {View} view
 */
function show(choice, { state, text, link }) {
  const anchor = /** @type {HTMLAnchorElement} */ (choice.querySelector("a"));
  /** @type {HTMLElement} */ (choice.querySelector("span")).textContent = text;
  choice.dataset.state = state;
  anchor.hidden = !link;
  if (link) anchor.href = link;
}

/**
 * @param {HTMLElement} choice
 * @returns {Promise<View>}
 */
async function send(choice) {
  const failure = Number(choice.closest("[data-failure]")?.getAttribute("data-failure"));
  try {
    const reply = await fetch("/verdicts", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Aite-Token": token },
      body: JSON.stringify({ failure, kind: choice.dataset.kind }),
    });
    return reply.ok ? await reply.json() : { state: "failed", text: `The verdict is not saved: ${await reply.text()}` };
  } catch {
    return { state: "failed", text: "The server did not answer. Start aite verdict again to see what was saved." };
  }
}

for (const choice of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".choice"))) {
  choice.querySelector("button")?.addEventListener("click", async ({ detail }) => {
    // The second click of a double click would try again what has just failed.
    if (choice.ariaBusy === "true" || detail > 1) return;
    choice.ariaBusy = "true";
    show(choice, { state: "pending", text: choice.dataset.kind === "flaky" ? "Running the test again…" : "Saving…" });
    show(choice, await send(choice));
    choice.ariaBusy = "false";
  });
}
