// The views of /v1/norm/compare and /v1/probe. They use the card, so they run only when asked.
import { ask } from "./api.js";
import { bar } from "./charts.js";
import { counted, grouped, h, one } from "./dom.js";
import { category } from "./palette.js";
import { Panel } from "./panel.js";
import { state } from "./state.js";

const MOST_PROBED_THREADS = 1 << 16;

const [devices, compared, probed] = ["#devices", "#compared", "#probed"].map((id) => new Panel(one(id)));

export const calls = () => [
  { path: "v1/norm/compare", body: { count: state.count, dtype: state.dtype } },
  { path: "v1/probe", body: { grid: state.probe_grid, block: state.probe_block, limit: MOST_PROBED_THREADS } },
];

/** @param {CompareReply} reply */
function variantBars(reply) {
  const rows = [{ name: "copy", fraction_of_copy: 1, ...reply.copy }, ...reply.variants];
  const fastest = Math.max(...rows.map((row) => row.gb_per_s));
  const cells = rows.flatMap((row) => [
    h("code", "", row.name),
    bar(row.gb_per_s / fastest, row.name === "copy" ? "reference" : ""),
    h("span", "", `${grouped(Math.round(row.gb_per_s))} GB/s`),
    h("span", "muted", `${Math.round(row.fraction_of_copy * 100)}%`),
  ]);
  return [h("div", "variants", ...cells), h("p", "muted", `Medians on ${reply.device}.`)];
}

/** @param {ProbeReply} reply */
function blocksBySm({ columns, count, threads }) {
  /** @type {Map<number, number[]>} */
  const blocksOf = new Map();
  const size = ["ntid_x", "ntid_y", "ntid_z"].reduce((product, name) => product * Number(columns[name][0]), 1);
  for (let row = 0; row < count; row += size) {
    const sm = Number(columns.smid[row]);
    if (!blocksOf.has(sm)) blocksOf.set(sm, []);
    blocksOf.get(sm)?.push(row / size);
  }
  const tiles = [...blocksOf]
    .sort(([a], [b]) => a - b)
    .map(([sm, blocks]) => {
      const chips = blocks.map((block, turn) => {
        const chip = h("span", "", String(block));
        chip.style.background = category(turn);
        return chip;
      });
      return h("div", "", h("strong", "", `SM ${sm}`), ...chips);
    });
  const part = count < Number(threads) ? "The first " : "";
  return [
    h(
      "p",
      "muted",
      `${part}${counted(Math.ceil(count / size), "block")} ran on ${counted(blocksOf.size, "multiprocessor")}. Blocks are numbered in launch order.`,
    ),
    h("div", "multiprocessors", ...tiles),
  ];
}

/** @param {import("./state.js").Key[]} changed */
export function show(changed) {
  if (!changed.includes("view")) return;
  devices.run(async (signal) => {
    /** @type {DevicesReply} */
    const reply = await ask("v1/devices", undefined, signal);
    return reply.no_gpu
      ? [
          h("h2", "", "This server has no GPU"),
          h("p", "muted", `These two measurements need one: ${reply.no_gpu}. The other views work without it.`),
        ]
      : reply.devices.map((card) =>
          h("h2", "", `${card.name} · ${card.arch} · ${counted(card.multiprocessors, "multiprocessor")}`),
        );
  });
}

one("#compare").onclick = () =>
  compared.run(async (signal) => variantBars(await ask(calls()[0].path, calls()[0].body, signal)));
one("#probe").onclick = () =>
  probed.run(async (signal) => blocksBySm(await ask(calls()[1].path, calls()[1].body, signal)));
