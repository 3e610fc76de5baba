// Small figures that several views use.
import { counted, h } from "./dom.js";

/** @param {Record<string, string>} values by their labels */
export function figures(values) {
  return h(
    "dl",
    "figures",
    ...Object.entries(values).map(([label, value]) => h("div", "", h("dt", "", label), h("dd", "", value))),
  );
}

/** @param {number} fraction from 0 to 1 @param {string} [kind] a class */
export function bar(fraction, kind = "") {
  const filled = h("span", kind);
  filled.style.setProperty("--fraction", String(fraction));
  return h("span", "bar", filled);
}

/** @param {Occupancy} fit */
export function occupancy(fit) {
  const limits = fit.limited_by.join(" and ").replaceAll("_", " ");
  return h(
    "div",
    "occupancy",
    h("strong", "", `${Math.round(fit.fraction * 100)}% occupancy`),
    bar(fit.fraction),
    h(
      "p",
      "muted",
      `${counted(fit.blocks_per_sm, "block")} of ${counted(fit.block_threads, "thread")} on each multiprocessor, limited by ${limits}.`,
    ),
  );
}
