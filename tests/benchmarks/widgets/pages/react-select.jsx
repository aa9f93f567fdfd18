import { createRoot } from "react-dom/client";
import Select from "react-select";
import Async from "react-select/async";
import Creatable from "react-select/creatable";
import { app, COUNTRIES, later, optionsOf, peopleLike, show } from "./shared.js";

const values = { flavours: "Mint" };
const keep = (name) => (chosen) => (values[name] = [chosen].flat().map((one) => one?.label).join(", "));
const flavours = optionsOf(["Mint", "Lemon", "Mango", "Vanilla"]);

createRoot(app).render(
  <>
    <h1>Ice cream order</h1>
    <div className="field"><label htmlFor="country">Country</label><Select inputId="country" options={optionsOf(COUNTRIES)} onChange={keep("country")} /></div>
    <div className="field"><label>Flavours</label><Select isMulti defaultValue={[flavours[0]]} options={flavours} onChange={keep("flavours")} /></div>
    <div className="field"><div className="caption">Cone</div><Select isSearchable={false} options={optionsOf(["Wafer", "Waffle", "Cup"])} onChange={keep("cone")} /></div>
    <div className="field"><label>Courier</label><Async placeholder="Search people" loadOptions={(query) => later(optionsOf(peopleLike(query)))} onChange={keep("courier")} /></div>
    <div className="field"><label>Toppings</label><Creatable isMulti options={optionsOf(["Nuts", "Sprinkles"])} onChange={keep("toppings")} /></div>
    <button onClick={() => show(values)}>Save</button>
  </>,
);
