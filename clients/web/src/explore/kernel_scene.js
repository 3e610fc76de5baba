// Who touches what in a kernel's buffer. Its accesses come as one list, whose start is fetched at once.
import { ask } from "../api.js";
import { grouped } from "../dom.js";
import { conflictingIndices } from "./conflicts.js";
import { Scene } from "./scene.js";

const MOST_ACCESSES = 1 << 15;

/** @typedef {import("./conflicts.js").Access} Access */
/** @typedef {import("./cell.js").Fault} Fault */

/** @template Key, Item @param {Map<Key, Item[]>} lists @param {Key} key @param {Item} item */
function addTo(lists, key, item) {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

export class KernelScene extends Scene {
  /** The accesses of threads before this one are all known. */
  #known = 0;
  #hasAllElements = false;
  /** @type {Finding[]} */
  #findings = [];
  /** @type {Map<number, Fault>} */
  #conflicts = new Map();

  /** @param {BufferReport} report @param {Finding[]} findings */
  async load(report, findings) {
    const { blockSize, threads } = this.launch;
    const request = { ...this.fields, limit: MOST_ACCESSES, columns: ["block", "thread", "index", "line", "kind"] };
    /** @type {MapReply} */
    const { columns, count, element_bytes } = await ask("v1/map", request, this.signal);
    const accesses = columns.index.map((index, row) => ({
      thread: columns.block[row] * blockSize + columns.thread[row],
      index: index ?? 0,
      line: columns.line[row],
      kind: columns.kind[row],
    }));
    this.elementBytes = element_bytes ?? 1;
    this.#known = count < MOST_ACCESSES ? threads : accesses[count - 1].thread;
    this.#findings = findings.filter((found) => found.buffer === this.name);
    for (const access of accesses) addTo(this.touches, access.thread, access);

    const [first, end] = this.#sharers(report.space);
    this.#hasAllElements = end <= this.#known || end - first < threads;
    if (this.#known < threads)
      this.remark += ` Only the first ${grouped(this.#known)} threads' accesses are listed.`;
    const sharing = this.#hasAllElements ? accesses.filter(({ thread }) => thread >= first && thread < end) : [];
    this.#index(sharing, threads / (end - first));
  }

  /** The threads whose copy of the buffer is drawn: each block has its own shared memory. @param {string} space */
  #sharers(space) {
    const { launch } = this;
    const size = space === "shared" ? launch.blockSize : space === "local" ? 1 : launch.threads;
    const witnesses = this.#findings.flatMap((found) => found.threads).map((place) => launch.numberOf(place));
    const first = Math.floor((witnesses.find((thread) => thread < this.#known) ?? 0) / size) * size;
    if (size < launch.threads)
      this.remark = `This is the copy of ${size > 1 ? `block ${launch.blockOf(first)}` : launch.name(first)}.`;
    return [first, first + size];
  }

  /** @param {Access[]} accesses to one copy of the buffer @param {number} copies */
  #index(accesses, copies) {
    /** @type {Map<number, Access[]>} */
    const byIndex = new Map();
    for (const access of accesses) addTo(byIndex, Number(access.index), access);
    const inside = new Map([...byIndex].filter(([index]) => this.holds(index)));
    for (const found of this.#findings.toReversed()) {
      if (found.kind !== "collision" && found.kind !== "race") continue;
      const indices = conflictingIndices(found, inside, this.launch, copies);
      if (!indices) this.remark += ` Only the first element of the ${found.kind} is lit.`;
      for (const index of indices ?? [Number(found.index)]) this.#conflicts.set(index, found.kind);
    }
    for (const [index, some] of byIndex) {
      const writers = some.filter(({ kind }) => kind !== "read");
      const owners = [...new Set([...writers, ...some].map(({ thread }) => thread))];
      this.elements.set(index, {
        count: owners.length,
        owners,
        fault: this.faultAt(index, this.holds(index) ? writers.length : 1),
      });
    }
  }

  /** @override @type {Scene["faultAt"]} */
  faultAt(index, count) {
    if (!this.holds(index)) return super.faultAt(index, count);
    return !count && this.#findings.some(({ kind }) => kind === "gap") ? "gap" : this.#conflicts.get(index);
  }

  /** @override @param {number} thread */
  touchesOf(thread) {
    return thread < this.#known ? (super.touchesOf(thread) ?? []) : undefined;
  }

  /** @override @param {number} index */
  elementAt(index) {
    return (
      super.elementAt(index) ??
      (this.#hasAllElements ? { count: 0, owners: [], fault: this.faultAt(index, 0) } : undefined)
    );
  }

  /** @override */
  async loadThreads() {
    return false;
  }
}
