// The page's frame: views, theme, token and copying.
import { asCurl, token } from "./api.js";
import { all, one } from "./dom.js";
import * as explore from "./explore/view.js";
import * as gallery from "./gallery.js";
import * as gpu from "./gpu.js";
import * as norms from "./norms.js";
import * as plan from "./plan.js";
import { linkTo, state, update, watch } from "./state.js";

const TOAST_MS = 2500;

/**
 * @typedef {object} View
 * @property {(changed: import("./state.js").Key[]) => void} show With "view" among the keys, anything may have changed.
 * @property {() => import("./api.js").Call[]} calls What "Copy as curl" gives.
 */

/** @type {Map<string, View>} */
const views = new Map(Object.entries({ explore, gallery, plan, norms, gpu }));
const viewName = () => (views.has(state.view) ? state.view : "explore");
const view = () => /** @type {View} */ (views.get(viewName()));

/** @param {import("./state.js").Key[]} changed */
function show(changed) {
  for (const page of all("main")) page.hidden = page.id !== viewName();
  for (const tab of all("nav button")) tab.ariaCurrent = tab.dataset.view === viewName() ? "page" : null;
  view().show(changed);
}

let toastTimer = 0;

/** @param {string} message */
function toast(message) {
  one("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (one("#toast").textContent = ""), TOAST_MS);
}

/** @param {() => string} make */
async function copy(make) {
  try {
    const text = make();
    if (!text) return toast("There is no request here yet.");
    // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
    if (!isSecureContext) return void prompt("Copy this:", text);
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (localStorage.getItem("theme") ?? (system.matches ? "dark" : "light")) === "dark";
  const apply = () => {
    document.documentElement.classList.toggle("dark", isDark());
    one("#theme").ariaPressed = String(isDark());
    dispatchEvent(new Event("theme"));
  };
  one("#theme").onclick = () => {
    localStorage.setItem("theme", isDark() ? "light" : "dark");
    apply();
  };
  system.onchange = apply;
  apply();
}

function setUpToken() {
  const dialog = /** @type {HTMLDialogElement} */ (one("#token-dialog"));
  const field = /** @type {HTMLInputElement} */ (one("#token"));
  const open = () => {
    if (dialog.open) return;
    field.value = token.get();
    dialog.showModal();
    field.select();
  };
  one("#open-token").onclick = open;
  addEventListener("unauthorized", open);
  dialog.addEventListener("submit", () => {
    token.set(field.value);
    show(["view"]);
  });
}

for (const tab of all("nav button")) tab.onclick = () => update({ view: tab.dataset.view });
one("#copy-link").onclick = () => copy(() => new URL(linkTo(state), location.href).href);
one("#copy-curl").onclick = () => copy(() => view().calls().map(asCurl).join("\n"));
setUpTheme();
setUpToken();
watch(show);
