// A part of the page that shows the outcome of requests: it is marked while they run, and only the latest counts.
import { Refusal } from "./api.js";
import { fill, h } from "./dom.js";

/** @param {unknown} error */
export function explain(error) {
  const code = error instanceof Refusal ? error.problem.code : "";
  const message = error instanceof Error ? error.message : String(error);
  return h("p", code === "no_gpu" ? "notice" : `notice error ${code}`, message);
}

export class Panel {
  #latest = new AbortController();

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
  }

  /**
   * Shows what `work` gives, or why it failed. With nothing, the content stays.
   * @param {(signal: AbortSignal) => Promise<import("./dom.js").Child[] | void>} work
   */
  async run(work) {
    this.#latest.abort();
    const { signal } = (this.#latest = new AbortController());
    this.element.ariaBusy = "true";
    const content = await work(signal).catch((error) => [explain(error)]);
    if (signal.aborted) return;
    this.element.ariaBusy = null;
    if (content) fill(this.element, ...content);
  }

  cancel() {
    this.#latest.abort();
    this.element.ariaBusy = null;
  }

  /** Cancels the work under way. @param {import("./dom.js").Child[]} content */
  show(...content) {
    this.cancel();
    fill(this.element, ...content);
  }
}
