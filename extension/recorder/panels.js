// What opens above the toolbar: a question, the API calls so far, and the review.

/**
 * @typedef {{suggestion: string, lines: string[], picture: string | null}} ReviewedStep
 *
 * @typedef {object} Panel
 * @property {number} number It tells a new panel from the one in which the person is typing.
 * @property {string} title
 * @property {string[]} lines
 * @property {string | null} wish What its answers are for. With none it can only be closed.
 * @property {string} suggestion For the first answer.
 * @property {ReviewedStep[]} steps
 */

/**
 * @param {Panel} panel
 * @returns {Node[]}
 */
function partsOfPanel({ title, lines, wish, suggestion, steps }) {
  const first = make("input", { placeholder: suggestion, ariaLabel: title });
  const names = steps.map((step, at) =>
    make("input", { placeholder: step.suggestion, ariaLabel: `The name of step ${at + 1}` }),
  );
  const rows = steps.map((step, at) =>
    make("div", { className: "step" }, thumbnail(step.picture), names[at], make("pre", {}, step.lines.join("\n"))),
  );
  const save = () => wish && ask(wish, { values: [first, ...names].map((input) => input.value) });
  const buttons = [
    ...(wish ? [button("Save", save, { className: "main" })] : []),
    button(wish ? "Back" : "Close", () => ask("cancel")),
  ];
  return [
    make("div", {}, title),
    ...(wish ? [first] : []),
    ...(lines.length ? [make("pre", {}, lines.join("\n"))] : []),
    ...rows,
    make("div", { className: "row" }, ...buttons),
  ];
}

/**
 * A canvas, since the page's content security policy may forbid an image's `data:` URL.
 * @param {string | null} jpeg In base64.
 */
function thumbnail(jpeg) {
  const canvas = make("canvas", { width: 320, height: 180, role: "img", ariaLabel: "The page in this step" });
  if (jpeg) {
    const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
    void createImageBitmap(new Blob([bytes])).then((picture) => canvas.getContext("2d")?.drawImage(picture, 0, 0));
  }
  return canvas;
}
