// The view of /v1/norm: a dropped file's norms, as figures and a histogram.
import { Refusal, send } from "./api.js";
import { bar, figures } from "./charts.js";
import { grouped, h, one } from "./dom.js";
import { Panel } from "./panel.js";
import { bracketed, isSheet, SHEET_ADVICE } from "./plain_csv.js";
import { state, update } from "./state.js";

const BINS = 48;
const LISTED = 8;

const panel = new Panel(one("#normed"));
const picker = /** @type {HTMLInputElement} */ (one("#file"));

/** @param {File} file @param {string} format */
const callFor = (file, format) => ({
  path: `v1/norm?${new URLSearchParams({ ord: state.ord, dtype: state.dtype, format })}`,
  body: file,
  type: /\.npy$/i.test(file.name) ? "application/x-npy" : undefined,
});

export function calls() {
  const file = picker.files?.[0];
  if (file && isSheet(file)) throw new Error("The server takes no CSV. Use `gridlens norm FILE`.");
  return file ? [callFor(file, "json")] : [];
}

/** @param {File} file @param {string} format @param {AbortSignal} signal */
async function normsOf(file, format, signal) {
  try {
    return await send(callFor(isSheet(file) ? await bracketed(file) : file, format), signal);
  } catch (error) {
    const isMalformed = error instanceof Refusal && error.problem.code === "malformed_json";
    throw isMalformed && isSheet(file) ? new Error(SHEET_ADVICE) : error;
  }
}

/** @param {ArrayBuffer} npy as the server writes it */
function valuesOf(npy) {
  const start = 10 + new DataView(npy).getUint16(8, true);
  const isSingle = new TextDecoder().decode(npy.slice(10, start)).includes("<f4");
  return isSingle ? new Float32Array(npy, start) : new Float64Array(npy, start);
}

/** @param {number} value */
const short = (value) => String(Number(value.toPrecision(7)));

/** @param {Float32Array | Float64Array} finite not empty */
function distribution(finite) {
  let [least, most, mean] = [Infinity, 0, 0];
  for (const value of finite) {
    least = Math.min(least, value);
    most = Math.max(most, value);
    mean += value / finite.length;
  }
  const counts = Array(BINS).fill(0);
  for (const value of finite)
    counts[Math.min(Math.floor(((value - least) / (most - least) || 0) * BINS), BINS - 1)]++;
  const bars = counts.map((count) => Object.assign(bar(count / Math.max(...counts)), { title: grouped(count) }));
  return {
    summary: { Shortest: short(least), Mean: short(mean), Longest: short(most) },
    chart: h(
      "div",
      "",
      h("div", { className: "histogram", role: "img", ariaLabel: "A histogram of the norms" }, ...bars),
      h("div", "axis muted", h("span", "", short(least)), h("span", "", short(most))),
    ),
  };
}

/** @param {File} file @param {string} format */
function saveButton(file, format) {
  const save = async (/** @type {AbortSignal} */ signal) => {
    const href = URL.createObjectURL(await (await normsOf(file, format, signal)).blob());
    h("a", { href, download: `norms.${format}` }).click();
    URL.revokeObjectURL(href);
  };
  return h("button", { onclick: () => panel.run(save) }, `Save as .${format}`);
}

export function show() {
  const file = picker.files?.[0];
  if (!file) return panel.show();
  panel.run(async (signal) => {
    const norms = valuesOf(await (await normsOf(file, "npy", signal)).arrayBuffer());
    const finite = norms.filter(Number.isFinite);
    const spread = finite.length ? distribution(finite) : undefined;
    const others = norms.length - finite.length;
    return [
      h("h2", "", file.name),
      figures({
        Vectors: grouped(norms.length),
        ...spread?.summary,
        ...(others ? { "NaN or infinite": grouped(others) } : {}),
      }),
      spread?.chart,
      h("pre", "", [...norms.slice(0, LISTED)].map(short).join("  ") + (norms.length > LISTED ? "  …" : "")),
      h("div", "fields", saveButton(file, "npy"), saveButton(file, "csv")),
    ];
  });
}

picker.onchange = show;
// Anywhere but on the editor, which takes code. Otherwise the browser would leave the page to open the file.
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (event.defaultPrevented || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  picker.files = event.dataTransfer.files;
  if (state.view === "norms") show();
  else update({ view: "norms" });
});
