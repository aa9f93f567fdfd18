import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { app, COUNTRIES, show } from "./shared.js";

ModuleRegistry.registerModules([AllCommunityModule]);
app.innerHTML = `<h1>Invoices</h1><div class="field"><label>Search</label><input id="search"></div>
  <div id="grid" style="height: 400px"></div><p><button id="pay">Pay selected</button></p>`;
const grid = createGrid(document.querySelector("#grid"), {
  rowData: Array.from({ length: 500 }, (_, at) => ({ invoice: `INV-${1001 + at}`, country: COUNTRIES[at % COUNTRIES.length], amount: (at * 37) % 997, status: "Open" })),
  columnDefs: [
    { field: "invoice" },
    { field: "country", filter: true },
    { field: "amount", editable: true },
    { field: "status", editable: true, cellEditor: "agSelectCellEditor", cellEditorParams: { values: ["Open", "Paid", "Void"] } },
  ],
  rowSelection: { mode: "multiRow" },
  onCellValueChanged: ({ data, colDef, newValue }) => show({ invoice: data.invoice, [colDef.field]: newValue }),
});
document.querySelector("#search").oninput = ({ target }) => grid.setGridOption("quickFilterText", target.value);
document.querySelector("#pay").onclick = () => show({ paid: grid.getSelectedRows().map((row) => row.invoice).join(", ") });
