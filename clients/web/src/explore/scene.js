// Who touches what in one buffer. A scheme's or formula's are fetched as they come into view.
import { ask } from "../api.js";

const MOST_CACHED = 1 << 18;
const WIDEST_GAP = 256; // threads that are cheaper to fetch unseen than to skip with another request
const MOST_PAGES = 256;

/** @typedef {{index: Whole, kind?: string, line?: number}} Touch */
/** @typedef {{count: number, owners: number[], fault?: import("./cell.js").Fault}} Element */

/** Runs of nearby numbers, as offset and limit. @param {number[]} numbers */
function pagesOf(numbers) {
  /** @type {{offset: number, limit: number}[]} */
  const pages = [];
  for (const number of Float64Array.from(numbers).sort()) {
    const page = pages.at(-1);
    if (page && number - page.offset - page.limit <= WIDEST_GAP) page.limit = number - page.offset + 1;
    else pages.push({ offset: number, limit: 1 });
  }
  return pages;
}

export class Scene {
  /** @type {Map<number, Touch[]>} */
  touches = new Map();
  /** @type {Map<number, Element>} */
  elements = new Map();
  /** What to know when reading the picture. */
  remark = "";
  elementBytes = 0;

  /**
   * @param {import("./launch.js").Launch} launch
   * @param {Fields} fields
   * @param {import("./data.js").Shape} shape
   * @param {AbortSignal} signal
   */
  constructor(launch, fields, shape, signal) {
    this.launch = launch;
    this.fields = fields;
    this.shape = shape;
    this.signal = signal;
    this.name = String(fields.buffer ?? "index");
  }

  /** Undefined until it is loaded. @param {number} thread */
  touchesOf(thread) {
    return this.touches.get(thread);
  }

  /** Undefined until it is loaded. @param {number} index */
  elementAt(index) {
    return this.elements.get(index);
  }

  /** @param {number} index */
  holds(index) {
    return index >= 0 && index < this.shape.length;
  }

  /** @param {number} index @param {number} count of its owners @returns {Element["fault"]} */
  faultAt(index, count) {
    if (!this.holds(index)) return count ? "out_of_bounds" : undefined;
    if (this.fields.scheme === "block" || Number(this.fields.pitch) > 0) return undefined;
    return count > 1 ? "collision" : count ? undefined : "gap";
  }

  /** Says whether anything was missing. @param {number[]} threads */
  async loadThreads(threads) {
    if (this.touches.size > MOST_CACHED) this.touches.clear();
    const pages = pagesOf(threads.filter((thread) => !this.touches.has(thread))).slice(0, MOST_PAGES);
    await Promise.all(
      pages.map(async (page) => {
        /** @type {MapReply} */
        const reply = await ask("v1/map", { ...this.fields, ...page, columns: ["index"] }, this.signal);
        reply.columns.index.forEach((index, row) =>
          this.touches.set(page.offset + row, index === null ? [] : [{ index }]),
        );
      }),
    );
    return pages.length > 0;
  }

  /** Says whether anything was missing. @param {number[]} wanted */
  async loadElements(wanted) {
    if (this.elements.size > MOST_CACHED) this.elements.clear();
    const indices = wanted.filter((index) => !this.elementAt(index));
    if (!indices.length) return false;
    /** @type {LocateReply} */
    const { results } = await ask("v1/locate", { ...this.fields, indices }, this.signal);
    results.forEach((result, item) => {
      const count = Number(result.count);
      const owners = result.owners.map((owner) => this.launch.numberOf(owner));
      this.elements.set(indices[item], { count, owners, fault: this.faultAt(indices[item], count) });
    });
    return true;
  }
}
