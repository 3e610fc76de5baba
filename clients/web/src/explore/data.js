// Lays a buffer out in rows.
import { state } from "../state.js";
import { axesOf, volume, wholeOf, wrapWidth } from "./launch.js";

/** @typedef {import("./launch.js").Launch} Launch */
/** @typedef {{length: number, width: number, layer: number}} Shape `layer` is the elements in each z layer, or 0. */

/** @param {Launch} launch @param {number} length @returns {Shape} */
export function guessShape(launch, length) {
  const [width, height] = [0, 1].map((axis) => launch.grid[axis] * launch.block[axis]);
  const hasLayers = launch.layers > 1 && length === launch.threads;
  const likely = launch.isFlat ? [] : length === launch.threads ? [width] : [Math.sqrt(length), width];
  const fallback = launch.isFlat && length <= 2 * launch.threads ? launch.plane(0).width : wrapWidth(length);
  return {
    length,
    width: likely.find((each) => Number.isInteger(each) && each && length % each === 0) ?? fallback,
    layer: hasLayers ? width * height : 0,
  };
}

/** The array that a scheme or formula indexes. @param {Launch} launch @returns {Shape} */
export function indexedShape(launch) {
  if (state.subject === "formula")
    return guessShape(launch, state.size.trim() ? wholeOf(state.size) : launch.threads);
  if (state.scheme !== "global")
    return guessShape(launch, state.scheme === "block" ? volume(launch.grid) : launch.threads);
  const [x, y, z] = state.extent.trim()
    ? axesOf(state.extent)
    : launch.grid.map((blocks, axis) => blocks * launch.block[axis]);
  const pitch = wholeOf(state.pitch) || x;
  const length = pitch * (y * z - 1) + x;
  return { length, width: y > 1 ? pitch : guessShape(launch, length).width, layer: z > 1 ? pitch * y : 0 };
}

/**
 * Overruns near the buffer get rows of their own.
 * @param {Shape} shape @param {number} z @param {BufferReport} [report]
 * @returns {import("./pane.js").Plane}
 */
export function dataPlane({ length, width, layer }, z, report) {
  const reach = Math.max(length, 64);
  const [lowest, highest] = [report?.min, report?.max].map((index) => Number(index ?? 0));
  const start = layer && z ? z * layer : Math.floor((lowest < -reach ? 0 : Math.min(lowest, 0)) / width) * width;
  const last = Math.max(length, Math.min(highest + 1, length + reach));
  const end = layer && (z + 1) * layer < length ? (z + 1) * layer : last;
  return {
    width,
    height: Math.max(1, Math.ceil((end - start) / width)),
    idAt: (x, y) => (start + x + y * width < end ? start + x + y * width : undefined),
    placeOf: (index) =>
      index >= start && index < end ? [(index - start) % width, Math.floor((index - start) / width)] : undefined,
  };
}
