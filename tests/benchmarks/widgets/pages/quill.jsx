import Quill from "quill";
import "quill/dist/quill.snow.css";
import { app, show } from "./shared.js";

app.innerHTML = `<h1>New post</h1><div class="field"><label>Title</label><input id="title"></div>
  <h2>Body</h2><div id="body" style="height: 120px"><p>Old words</p></div>
  <h2>Summary</h2><div id="summary" style="height: 60px"></div><p><button id="save">Save</button></p>`;
const body = new Quill("#body", { theme: "snow" });
const summary = new Quill("#summary", { theme: "snow", placeholder: "Sum it up", modules: { toolbar: false } });
const markup = (editor) => editor.getSemanticHTML().replaceAll("&nbsp;", " ");
document.querySelector("#save").onclick = () => show({ title: document.querySelector("#title").value, body: markup(body), summary: summary.getText().trim() });
