// The query names the page. Read shows the text that the library itself has, as JSON in an attribute.
const host = document.querySelector("#host");
const OLD = "let old = 1;\nlet older = 2;";

async function monaco(options) {
  const { editor } = await import("monaco-editor");
  self.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([]))) };
  const one = editor.create(host, { value: OLD, language: "sql", ariaLabel: "Code", ...options });
  return () => one.getValue();
}

function field(value) {
  return host.appendChild(Object.assign(document.createElement("input"), { value, ariaLabel: "Field" }));
}

async function imask(value, options) {
  const mask = (await import("imask")).default(field(value), options);
  return () => mask.value;
}

async function inputmask(value, options) {
  const [{ default: Inputmask }, input] = [await import("inputmask"), field(value)];
  (Inputmask.default ?? Inputmask)(options).mask(input);
  return () => input.value;
}

const PAGES = {
  monaco: () => monaco({}),
  "monaco-textarea": () => monaco({ editContext: false }),
  "monaco-read-only": () => monaco({ readOnly: true }),
  async ace() {
    const one = (await import("ace-builds")).default.edit(host, { value: OLD });
    return () => one.getValue();
  },
  async codemirror5() {
    await import("codemirror5/lib/codemirror.css");
    const one = (await import("codemirror5")).default(host, {
      value: OLD,
      lineNumbers: true,
      screenReaderLabel: "Code",
    });
    one.setSize(600, 160);
    return () => one.getValue();
  },
  async codemirror6() {
    const [{ EditorView, basicSetup }, { javascript }] = [
      await import("codemirror"),
      await import("@codemirror/lang-javascript"),
    ];
    const size = EditorView.theme({ "&": { height: "160px" } });
    const one = new EditorView({ doc: OLD, parent: host, extensions: [basicSetup, javascript(), size] });
    return () => one.state.doc.toString();
  },
  "imask-phone": () => imask("9990000000", { mask: "+{1} (000) 000-0000", lazy: false }),
  "imask-amount": () =>
    imask("7", { mask: Number, scale: 2, radix: ".", thousandsSeparator: ",", padFractionalZeros: true }),
  "imask-integer": () => imask("7", { mask: Number, scale: 0 }),
  "inputmask-date": () => inputmask("01/01/2020", { alias: "datetime", inputFormat: "dd/mm/yyyy" }),
  "inputmask-amount": () => inputmask("7", { alias: "currency", prefix: "$ " }),
  "inputmask-card": () => inputmask("4000000000000002", { mask: "9999 9999 9999 9999" }),
  async "react-window"() {
    const [{ createElement }, { createRoot }] = [await import("react"), await import("react-dom/client")].map(
      (one) => one.default,
    );
    const { FixedSizeList } = await import("react-window");
    const row = ({ index, style }) => createElement("div", { style }, `Voucher ${index + 1}`);
    createRoot(host).render(
      createElement(FixedSizeList, { height: 160, width: 600, itemCount: 300, itemSize: 32 }, row),
    );
    return () => host.firstChild.scrollTop;
  },
  async "perfect-scrollbar"() {
    await import("perfect-scrollbar/css/perfect-scrollbar.css");
    host.innerHTML = `<p style="height: 1200px">Terms</p><button onclick="this.textContent = 'Agreed'">Agree</button>`;
    new (await import("perfect-scrollbar")).default(host);
    return () => host.scrollTop;
  },
};

const read = await PAGES[location.search.slice(1)]();
document.querySelector("#read").onclick = () => {
  const model = document.querySelector("[data-testid=model]");
  model.textContent = "Read";
  model.dataset.text = read();
};
