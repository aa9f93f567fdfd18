import "./page.css";

export const app = document.querySelector("#app");
export const COUNTRIES = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
  .flatMap((first) => [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((second) => first + second))
  .map((code) => new Intl.DisplayNames("en", { type: "region", fallback: "none" }).of(code))
  .filter((name, at, all) => name && all.indexOf(name) === at)
  .sort();
export const optionsOf = (labels) => labels.map((label, at) => ({ label, value: `v${at}` }));
export const later = (value) => new Promise((resolve) => setTimeout(resolve, 300, value));
export const PEOPLE = ["Ada Moss", "Adam Reed", "Bea Lund", "Carl Ito", "Dana Wolf"];
export const peopleLike = (query) => PEOPLE.filter((name) => name.toLowerCase().includes(query.toLowerCase()));

// Each page prints what the library itself holds, so a check of it proves that the input arrived.
export function show(values) {
  const filled = Object.entries(values).filter(([, value]) => String(value ?? "") !== "");
  document.querySelector("#saved").textContent = `Saved ${filled.map((pair) => pair.join(": ")).join("; ")}`;
}
