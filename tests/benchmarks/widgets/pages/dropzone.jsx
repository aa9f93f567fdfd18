import { Dropzone } from "dropzone";
import "dropzone/dist/dropzone.css";
import { app, show } from "./shared.js";

app.innerHTML = `<h1>Expense claim</h1><h2>Receipts</h2><div id="receipts" class="dropzone"></div>
  <h2>Contract</h2><div id="contract" class="dropzone"></div><p><button id="save">Save</button></p>`;
const common = { url: "/nowhere", autoProcessQueue: false, addRemoveLinks: true };
const zones = {
  receipts: new Dropzone("#receipts", common),
  contract: new Dropzone("#contract", { ...common, clickable: false, acceptedFiles: ".txt", dictDefaultMessage: "Drag the contract here" }),
};
const namesIn = (zone) => zone.getAcceptedFiles().map(({ name }) => name).join(", ");
document.querySelector("#save").onclick = () => show({ receipts: namesIn(zones.receipts), contract: namesIn(zones.contract) });
