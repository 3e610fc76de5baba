// Tells which elements a collision or race covers. A finding gives their count and the first, and a list of
// accesses says nothing of barriers, so a guess at what orders the threads stands only if it has that count.
import { WARP } from "./launch.js";

/** @typedef {import("./scene.js").Touch & {thread: number}} Access */

/**
 * What one element adds to the finding's count, if only threads of different groups conflict.
 * @param {Finding} found @param {Access[]} accesses @param {(thread: number) => number} groupOf
 */
function tally(found, accesses, groupOf) {
  const isRace = found.kind === "race";
  const lines = [found.line, found.other_line];
  const writers = accesses.filter(({ kind, line }) => kind !== "read" && lines.includes(line));
  const readers = accesses.filter(({ kind, line }) => isRace && kind === "read" && line === found.other_line);
  const groups = new Set([...writers, ...readers].map(({ thread }) => groupOf(thread)));
  if (groups.size < 2 || !writers.length) return 0;
  return isRace ? Math.min(readers.length, 1) : new Set(writers.map(({ thread }) => thread)).size - 1;
}

/**
 * @param {Finding} found
 * @param {Map<number, Access[]>} byIndex the accesses to one copy of the buffer
 * @param {import("./launch.js").Launch} launch
 * @param {number} copies of the buffer, which the count is summed over
 * @returns {number[] | undefined} undefined if they cannot be told
 */
export function conflictingIndices(found, byIndex, launch, copies) {
  /** @type {((thread: number) => number)[]} */
  const groupings = [
    (thread) => thread,
    (thread) => launch.blockOf(thread) * WARP + launch.warpOf(thread),
    (thread) => launch.blockOf(thread),
  ];
  for (const groupOf of groupings) {
    const counts = [...byIndex].map(([index, accesses]) => [index, tally(found, accesses, groupOf)]);
    if (counts.reduce((sum, [, count]) => sum + count, 0) * copies === Number(found.count))
      return counts.filter(([, count]) => count).map(([index]) => index);
  }
  return undefined;
}
