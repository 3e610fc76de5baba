// The view of /v1/norm: a dropped file's norms, as figures and a histogram.
import { send } from "./api.js";
import { bar, figures } from "./charts.js";
import { grouped, h, one } from "./dom.js";
import { Panel } from "./panel.js";
import { state } from "./state.js";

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

export const calls = () => [...(picker.files ?? [])].map((file) => callFor(file, "json"));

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
  const save = async () => {
    const href = URL.createObjectURL(await (await send(callFor(file, format))).blob());
    h("a", { href, download: `norms.${format}` }).click();
    URL.revokeObjectURL(href);
  };
  return h("button", { onclick: () => panel.run(save) }, `Save as .${format}`);
}

export function show() {
  const file = picker.files?.[0];
  if (!file) return panel.show();
  panel.run(async (signal) => {
    if (/\.(csv|tsv|xlsx?|ods)$/i.test(file.name))
      throw new Error(
        "This page reads .npy and JSON. For a spreadsheet, save it as CSV and run `gridlens norm FILE`.",
      );
    const norms = valuesOf(await (await send(callFor(file, "npy"), signal)).arrayBuffer());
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
one("#norms").ondragover = (event) => event.preventDefault();
one("#norms").ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer?.files.length) picker.files = event.dataTransfer.files;
  show();
};
