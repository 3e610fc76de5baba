// Everything that the user has set. It lives in the address's fragment, so each view has a link.
import { all } from "./dom.js";

const DEFAULTS = {
  view: "explore",
  grid: "3x2",
  block: "4x4",
  subject: "scheme",
  scheme: "global",
  extent: "",
  pitch: "",
  formula:
    "int x = blockIdx.x * blockDim.x + threadIdx.x;\nint y = blockIdx.y * blockDim.y + threadIdx.y;\nx * gridDim.y * blockDim.y + y",
  params: "",
  size: "",
  source:
    "__global__ void scale(float *data, int n) {\n  int x = blockIdx.x * blockDim.x + threadIdx.x;\n  int y = blockIdx.y * blockDim.y + threadIdx.y;\n  int i = x + y * gridDim.x * blockDim.x;\n  if (i < n) data[i] *= 2;\n}",
  kernel: "",
  args: "",
  shared: "",
  buffer: "",
  colour: "block",
  z: "",
  row: "",
  find: "",
  launch_at: "",
  data_at: "",
  space: "global",
  bytes: "4",
  site: "",
  warp: "",
  plan_extent: "1920x1080",
  plan_block: "",
  plan_arch: "",
  plan_registers: "",
  plan_shared: "",
  ord: "2",
  dtype: "float64",
  count: "",
  probe_grid: "512",
  probe_block: "64",
};

/** @typedef {typeof DEFAULTS} State */
/** @typedef {keyof State} Key */

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));
const ADDRESS_DELAY_MS = 150; // browsers limit how often the address may change

export const state = { ...DEFAULTS };

/** @type {(changed: Key[]) => void} */
let listener = () => {};
let addressTimer = 0;

const controls = () => /** @type {HTMLInputElement[]} */ (all("input[name], select[name]"));

/** @param {Partial<State>} values */
export function linkTo(values) {
  const entries = Object.entries(values).filter(([key, value]) => value !== DEFAULTS[/** @type {Key} */ (key)]);
  return `#${new URLSearchParams(entries)}`;
}

/** @param {Key[]} changed */
function announce(changed) {
  for (const control of controls()) {
    const value = state[/** @type {Key} */ (control.name)];
    if (control.type === "radio") control.checked = control.value === value;
    else if (control.value !== value) control.value = value;
  }
  listener(changed);
}

function writeAddress() {
  clearTimeout(addressTimer);
  history.replaceState(null, "", linkTo(state));
}

/** @param {Partial<State>} values */
export function update(values) {
  const changed = KEYS.filter((key) => key in values && values[key] !== state[key]);
  if (!changed.length) return;
  clearTimeout(addressTimer);
  const isNewPage = changed.includes("view");
  if (isNewPage) writeAddress();
  Object.assign(state, values);
  if (isNewPage) history.pushState(null, "", linkTo(state));
  else addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
  announce(changed);
}

/** @param {string} address */
function readAddress(address) {
  clearTimeout(addressTimer);
  history.replaceState(null, "", address); // the timer may have written over it since
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of KEYS) state[key] = given.get(key) ?? DEFAULTS[key];
  announce(KEYS);
}

/** Binds the page's named controls, and calls `onChange` now and after every change. @param {typeof listener} onChange */
export function watch(onChange) {
  listener = onChange;
  for (const control of controls()) {
    control.spellcheck = false;
    control.autocomplete = "off";
    control.addEventListener(control.tagName === "SELECT" ? "change" : "input", () =>
      update({ [control.name]: control.value }),
    );
  }
  // Going back from a link must find what was typed just before it.
  addEventListener(
    "click",
    ({ target }) => target instanceof Element && target.closest("a") && writeAddress(),
    true,
  );
  addEventListener("hashchange", (event) => readAddress(event.newURL));
  readAddress(location.href);
}
