// Asks the server about the current launch and subject, and hands each answer to its part of the page.
import { ask, Refusal } from "../api.js";
import { counted, fill, h, one } from "../dom.js";
import { explain, Panel } from "../panel.js";
import { state, update } from "../state.js";
import { argumentValues, showArguments } from "./arguments.js";
import { guessShape, indexedShape } from "./data.js";
import { markLines, showCode } from "./editor.js";
import { findingList } from "./findings.js";
import { KernelScene } from "./kernel_scene.js";
import { axesOf, Launch } from "./launch.js";
import { showScene, showStale } from "./pictures.js";
import { accessFields, checkFields, subjectFields } from "./request.js";
import { kernelParameters, resourcesPanel } from "./resources.js";
import { Scene } from "./scene.js";
import { showTraffic, sitesPanel, warpPanel } from "./traffic.js";

// A longer check takes the server's cores for a noticeable time, so no keystroke starts one.
const MOST_THREADS_UNASKED = 2 ** 24;

const findingsPanel = new Panel(one("#findings"));
const picker = /** @type {HTMLSelectElement} */ (one("#buffer"));
picker.onchange = () => update({ buffer: picker.value, find: "", data_at: "" });

export class Analysis {
  #controller = new AbortController();
  #signal = this.#controller.signal;
  #launch = new Launch(axesOf(state.grid), axesOf(state.block));
  #isKernel = state.subject === "kernel";
  /** @type {Map<string, Promise<Scene>>} */
  #scenes = new Map();
  /** @type {Pick<CheckReply, "buffers" | "findings"> | undefined} */
  #checked;
  /** @type {AccessReply | undefined} */
  #traffic;
  #pictures = 0;
  /** @type {Fields | undefined} */
  fields;

  start() {
    findingsPanel.run(async () => {
      try {
        return await this.#examine();
      } catch (error) {
        if (this.#signal.aborted) return;
        const problem =
          error instanceof Refusal && error.problem.code === "compile_error" ? error.problem : undefined;
        markLines(problem ? [{ line: problem.line, severity: "error", message: problem.detail }] : []);
        showStale();
        sitesPanel.show(h("p", "muted", "Nothing is counted while the request has an error."));
        warpPanel.show();
        if (problem) resourcesPanel.show();
        throw error;
      }
    });
  }

  stop() {
    this.#controller.abort();
    [findingsPanel, sitesPanel, warpPanel, resourcesPanel].forEach((panel) => panel.cancel());
  }

  async #examine() {
    const { threads } = this.#launch;
    const isLong = threads > MOST_THREADS_UNASKED;
    await (this.#isKernel ? this.#prepareKernel(isLong) : this.#prepareIndex());
    if (!isLong) return this.#check();
    markLines([]);
    sitesPanel.show(h("p", "muted", "This is counted with the check."));
    warpPanel.show();
    const onclick = () => this.#signal.aborted || findingsPanel.run(() => this.#check());
    return [
      h(
        "div",
        "title",
        h("h2", "", "Not checked yet"),
        h("button", { className: "primary", onclick }, `Check ${counted(threads, "thread")}`),
      ),
    ];
  }

  /** The picture does not wait for the check. */
  async #prepareIndex() {
    this.fields = subjectFields([]);
    /** @type {MapReply} */
    const { code } = await ask("v1/map", { ...this.fields, limit: 0 }, this.#signal);
    if (code) showCode(code.trimEnd(), false);
    await this.showPicture();
  }

  /** @param {boolean} isLong */
  async #prepareKernel(isLong) {
    const parameters = await kernelParameters(this.#signal);
    const threads = this.#launch.threads || 1;
    showArguments(parameters, threads);
    this.fields = subjectFields(argumentValues(parameters, threads));
    if (!isLong) return;
    // The check of one block tells the buffers.
    const { buffers } = await ask("v1/check", { ...this.fields, grid: 1, expect: "in_bounds" }, this.#signal);
    this.#checked = { buffers, findings: [] };
    this.showPicture();
  }

  async #check() {
    /** @type {Fields} */
    const fields = this.fields ?? {};
    /** @type {CheckReply} */
    const reply = await ask("v1/check", checkFields(fields), this.#signal);
    this.#checked = reply;
    if (this.#isKernel) this.#scenes.clear();
    await this.showPicture();
    this.#signal.throwIfAborted();
    sitesPanel.run(async (signal) => {
      this.#traffic = await ask("v1/access", accessFields(fields), signal);
      this.showTraffic();
    });
    return findingList(reply);
  }

  /** @param {string} buffer */
  async #makeScene(buffer) {
    const launch = this.#launch;
    if (launch.threads > Number.MAX_SAFE_INTEGER)
      throw new Error("The pictures hold up to 2^53 threads. /v1/map reads larger launches in pages.");
    if (!this.#isKernel) {
      const shape = indexedShape(launch);
      if (!Number.isSafeInteger(shape.length) || shape.length < 0)
        throw new Error("The pictures take a whole number of elements, below 2^53.");
      return new Scene(launch, this.fields ?? {}, shape, this.#signal);
    }
    const report = this.#checked?.buffers[buffer];
    if (!report) throw new Error("The kernel has no buffer to draw.");
    const scene = new KernelScene(
      launch,
      { ...this.fields, buffer },
      guessShape(launch, Number(report.length)),
      this.#signal,
    );
    await scene.load(report, this.#checked?.findings ?? []);
    return scene;
  }

  /** @param {string} buffer */
  #sceneOf(buffer) {
    const scene = this.#scenes.get(buffer) ?? this.#makeScene(buffer);
    this.#scenes.set(buffer, scene);
    return scene;
  }

  /** The user's choice, or else the buffer with the first finding. */
  #chooseBuffer() {
    const { buffers = {}, findings = [] } = this.#checked ?? {};
    const names = Object.keys(buffers);
    const wishes = [
      state.buffer,
      ...findings.map(({ buffer }) => buffer),
      ...names.filter((name) => buffers[name].accesses),
      ...names,
    ];
    fill(picker, ...names.map((name) => h("option", { value: name }, name)));
    picker.value = wishes.find((name) => name && names.includes(name)) ?? "";
    return picker.value;
  }

  async showPicture() {
    if (!this.fields || (this.#isKernel && !this.#checked)) return;
    const turn = ++this.#pictures;
    const isCurrent = () => turn === this.#pictures && !this.#signal.aborted;
    const buffer = this.#isKernel ? this.#chooseBuffer() : "index";
    await this.#sceneOf(buffer).then(
      (scene) => isCurrent() && showScene(scene, this.#checked?.buffers[buffer]),
      (error) => isCurrent() && showStale(explain(error)),
    );
  }

  showTraffic() {
    if (this.#traffic) showTraffic(this.#traffic, (buffer) => this.#sceneOf(buffer));
  }
}
