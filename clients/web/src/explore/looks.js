// How a thread and an element look.
import { category, ramp } from "../palette.js";
import { state } from "../state.js";
import { WARP } from "./launch.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./cell.js").Look} Look */

/**
 * Blocks or warps that are smaller than a sample would only make noise, so those are shaded in launch order.
 * @param {Scene} scene @param {number} thread @param {Whole | undefined} index @param {number} stride
 */
function colourOf({ launch, shape }, thread, index, stride) {
  if (state.colour === "index" && index !== undefined) return ramp(Number(index) / shape.length);
  const isByWarp = state.colour === "warp";
  if (stride > 1 && stride * stride * 4 > (isByWarp ? WARP : launch.blockSize))
    return ramp(thread / launch.threads);
  return category(launch.shadeOf(thread) + (isByWarp ? launch.warpOf(thread) : 0));
}

/** A thread shows the element of its first fault, or else of its first write. @param {Scene} scene @param {number} thread @param {number} stride @returns {Look} */
export function threadLook(scene, thread, stride) {
  const touches = scene.touchesOf(thread);
  if (!touches) return { fill: colourOf(scene, thread, undefined, stride) };
  if (!touches.length) return { label: "·" };
  /** @param {import("./scene.js").Touch} touch */
  const faultOf = ({ index }) => {
    const fault = scene.holds(Number(index)) ? scene.elementAt(Number(index))?.fault : "out_of_bounds";
    return fault === "gap" ? undefined : fault;
  };
  const shown = touches.find(faultOf) ?? touches.find(({ kind }) => kind !== "read") ?? touches[0];
  return { fill: colourOf(scene, thread, shown.index, stride), label: String(shown.index), fault: faultOf(shown) };
}

/** @param {Scene} scene @param {number} index @param {number} stride @returns {Look | undefined} */
export function elementLook(scene, index, stride) {
  const element = scene.elementAt(index);
  if (!scene.holds(index) && !element?.count) return undefined;
  const fill = element?.count ? colourOf(scene, element.owners[0], index, stride) : undefined;
  return { fill, label: String(index), fault: element?.fault };
}
