import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import { app, COUNTRIES, later, peopleLike, show } from "./shared.js";

const options = (labels) => labels.map((label) => `<option>${label}</option>`).join("");
app.innerHTML = `<h1>Shipment</h1>
  <div class="field"><label for="country">Country</label><select id="country"><option value="">Choose a country</option>${options(COUNTRIES)}</select></div>
  <div class="field"><label for="extras">Extras</label><select id="extras" multiple><option selected>Insurance</option>${options(["Gift wrap", "Signature", "Tracking"])}</select></div>
  <div class="field"><div class="caption">Speed</div><select id="speed">${options(["Standard", "Express", "Overnight"])}</select></div>
  <div class="field"><label for="owner">Owner</label><select id="owner" placeholder="Search people"></select></div>
  <div class="field"><label for="tags">Tags</label><input id="tags"></div>
  <button id="save">Save</button>`;
const load = (query, done) => later(peopleLike(query).map((text) => ({ text, value: text }))).then(done);
const settings = { country: {}, extras: { plugins: ["remove_button"] }, speed: { controlInput: null }, owner: { load }, tags: { create: true } };
const widgets = Object.entries(settings).map(([name, own]) => [name, new TomSelect(`#${name}`, own)]);
document.querySelector("#save").onclick = () => show(Object.fromEntries(widgets.map(([name, one]) => [name, one.items.join(", ")])));
