// What to light and to say for a thread or an element.
import { counted } from "../dom.js";
import { FAULT_NAMES } from "./cell.js";
import { WARP } from "./launch.js";

const MOST_NAMED = 3;
const MOST_LIT = 1024;

/** @typedef {{threads: number[], indices: number[], text: string}} Pointing */
/** @typedef {import("./scene.js").Scene} Scene */

/** @param {string[]} names @param {number} count of all, named or not */
function listed(names, count) {
  const shown = names.slice(0, MOST_NAMED);
  return new Intl.ListFormat("en").format(
    count > shown.length ? [...shown, `${count - shown.length} more`] : shown,
  );
}

/** @param {Scene} scene @param {number} thread @returns {Pointing} */
export function pointAtThread(scene, thread) {
  const { launch } = scene;
  const touches = scene.touchesOf(thread);
  const deeds = [
    ...new Set(
      touches?.map(({ index, kind, line }) =>
        kind
          ? `${kind === "atomic" ? "updates" : `${kind}s`} ${scene.name}[${index}] on line ${line}`
          : `has index ${index}`,
      ),
    ),
  ];
  const who = `T${launch.name(thread).slice(1)}, warp ${launch.warpOf(thread)}, lane ${(thread % launch.blockSize) % WARP}`;
  const idle = scene.fields.buffer ? `does not touch ${scene.name}` : "is idle";
  return {
    threads: [thread],
    indices: touches?.slice(0, MOST_LIT).map(({ index }) => Number(index)) ?? [],
    text: touches ? `${who}, ${deeds.length ? listed(deeds, deeds.length) : idle}.` : `${who}.`,
  };
}

/** @param {Scene} scene @param {number} index @returns {Pointing} */
export function pointAtElement(scene, index) {
  const element = scene.elementAt(index);
  const threads = element?.owners.slice(0, MOST_LIT) ?? [];
  const name = scene.fields.buffer ? `${scene.name}[${index}]` : `Index ${index}`;
  if (!element) return { threads, indices: [index], text: `${name}…` };
  const remark = element.fault
    ? FAULT_NAMES[element.fault]
    : scene.holds(index)
      ? ""
      : `outside the ${counted(scene.shape.length, "element")}`;
  const owners = element.count
    ? listed(
        threads.slice(0, MOST_NAMED).map((thread) => scene.launch.name(thread)),
        element.count,
      )
    : "no thread";
  return { threads, indices: [index], text: `${name}${remark && ` (${remark})`}: ${owners}.` };
}
