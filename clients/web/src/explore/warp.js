// Draws where one warp's lanes land: in sectors of global memory, or in banks of shared memory.
import { counted, h } from "../dom.js";
import { state } from "../state.js";
import { WARP } from "./launch.js";

const WORD_BYTES = 4;
const SECTOR_WORDS = 8;
const BANKS = 32;
const TALLEST_STACK = 6;
const KINDS = { load: "read", store: "write", atomic: "atomic" };

/** @typedef {Map<number, number[]>} Words The lanes that touch each word. */

/** @param {number[] | undefined} lanes */
function wordCell(lanes) {
  if (!lanes) return h("span", "");
  return h(
    "span",
    { className: "used", title: `Lane ${lanes.join(", ")}` },
    `${lanes[0]}${lanes.length > 1 ? "+" : ""}`,
  );
}

/** @param {Words} words */
function sectors(words) {
  const touched = [...new Set([...words.keys()].map((word) => Math.floor(word / SECTOR_WORDS)))].sort(
    (a, b) => a - b,
  );
  const boxes = touched.map((sector) =>
    h(
      "div",
      { className: "sector", title: `From byte ${sector * SECTOR_WORDS * WORD_BYTES}` },
      ...Array.from({ length: SECTOR_WORDS }, (_, word) => wordCell(words.get(sector * SECTOR_WORDS + word))),
    ),
  );
  return {
    summary: `touches ${counted(touched.length, "sector")} of 32 bytes`,
    picture: h("div", "sectors", ...boxes),
  };
}

/** @param {Words} words @param {number} bytes of one lane's access; a wide one needs several turns anyway */
function banks(words, bytes) {
  const stacks = Array.from({ length: BANKS }, (_, bank) =>
    [...words].filter(([word]) => ((word % BANKS) + BANKS) % BANKS === bank),
  );
  const columns = stacks.map((stack, bank) => {
    const cells = stack.map(([, lanes]) => wordCell(lanes));
    for (const cell of cells.slice(Math.ceil(bytes / WORD_BYTES))) cell.classList.add("conflict");
    const rest =
      cells.length > TALLEST_STACK
        ? h("span", "used conflict", `+${cells.splice(TALLEST_STACK - 1).length}`)
        : undefined;
    return h("div", "bank", h("small", "", String(bank)), ...(cells.length ? cells : [wordCell(undefined)]), rest);
  });
  const deepest = Math.max(...stacks.map((stack) => stack.length));
  return { summary: `has up to ${counted(deepest, "word")} in one bank`, picture: h("div", "banks", ...columns) };
}

/** Takes each lane's first access at the site. @param {import("./scene.js").Scene} scene of the site's buffer @param {Site} site */
export async function warpPicture(scene, site) {
  const { blockSize, threads } = scene.launch;
  const perBlock = Math.ceil(blockSize / WARP);
  const number = Number(state.warp);
  const [block, warp] = [Math.floor(number / perBlock), number % perBlock];
  const first = block * blockSize + warp * WARP;
  if (!Number.isInteger(number) || number < 0 || first >= threads)
    return [h("p", "notice", `The launch's warps run from 0 to ${(threads / blockSize) * perBlock - 1}.`)];
  const lanes = Array.from({ length: Math.min(WARP, blockSize - warp * WARP) }, (_, lane) => first + lane);
  await scene.loadThreads(lanes);
  if (!lanes.every((thread) => scene.touchesOf(thread))) return [h("p", "notice", scene.remark)];
  /** @type {Words} */
  const words = new Map();
  lanes.forEach((thread, lane) => {
    const touch = scene
      .touchesOf(thread)
      ?.find(({ kind, line }) => !kind || (kind === KINDS[site.kind] && line === site.line));
    const start = Math.floor((Number(touch?.index) * (scene.elementBytes || site.bytes)) / WORD_BYTES);
    for (let part = 0; touch && part < site.bytes / WORD_BYTES; part++)
      words.set(start + part, [...(words.get(start + part) ?? []), lane]);
  });
  const who = `Warp ${warp} of block ${block}`;
  if (!words.size) return [h("p", "muted", `${who} does not make this access.`)];
  const { summary, picture } = site.space === "shared" ? banks(words, site.bytes) : sectors(words);
  return [h("p", "muted", `${who} ${summary}. Each number is a lane.`), picture];
}
