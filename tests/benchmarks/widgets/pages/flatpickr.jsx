import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { app, show } from "./shared.js";

const settings = {
  Arrival: { defaultDate: "2031-03-10" },
  Birthday: { allowInput: true, defaultDate: "1990-06-15" },
  Deadline: { altInput: true, defaultDate: "2031-05-20" },
  Stay: { mode: "range", defaultDate: ["2031-07-01", "2031-07-03"] },
  "Wake-up call": { enableTime: true, noCalendar: true, time_24hr: true, defaultDate: "07:00" },
};
const names = Object.keys(settings);
app.innerHTML = `<h1>Booking</h1><p><button id="save">Save</button></p>${names.map((name, at) => `<div class="field"><label for="f${at}">${name}</label><input id="f${at}"></div>`).join("")}`;
const pickers = names.map((name, at) => flatpickr(`#f${at}`, settings[name]));
document.querySelector("#save").onclick = () => show(Object.fromEntries(names.map((name, at) => [name.toLowerCase(), pickers[at].input.value])));
