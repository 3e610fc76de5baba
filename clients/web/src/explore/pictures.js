// The launch and the data side by side. Pointing at one lights the other.
import { counted, fill, grouped, h, one } from "../dom.js";
import { explain } from "../panel.js";
import { state, update } from "../state.js";
import { drawCell, FAULT_NAMES, themeColours } from "./cell.js";
import { dataPlane } from "./data.js";
import { attachGestures } from "./gestures.js";
import { elementLook, threadLook } from "./looks.js";
import { Pane } from "./pane.js";
import { pointAtElement, pointAtThread } from "./pointing.js";

const PATIENCE_MS = 60;
const HINT = "Point at a thread or an element. Drag to pan, and scroll to zoom.";

/** @type {import("./scene.js").Scene | undefined} */
let scene;
/** @type {BufferReport | undefined} */
let report;
/** @type {{thread?: number, index?: number}} */
let pointer = {};
/** The scene whose cells are being fetched: one batch at a time, however fast the view moves. @type {typeof scene} */
let loading;
/** The scene that could not be fetched. @type {typeof scene} */
let failed;
let isRevealing = false;
let frame = 0;

const canvasOf = (/** @type {string} */ id) => /** @type {HTMLCanvasElement} */ (one(`#${id} canvas`));
/** @type {Pane} */
const launchPane = new Pane(canvasOf("launch"), (thread) => scene && threadLook(scene, thread, launchPane.stride));
/** @type {Pane} */
const dataPane = new Pane(canvasOf("data"), (index) => scene && elementLook(scene, index, dataPane.stride));

function sought() {
  const index = Number(state.find.replace(/[,_\s]/g, "") || NaN);
  return Number.isSafeInteger(index) ? index : undefined;
}

/** @param {import("./scene.js").Scene} shown */
function pointing(shown) {
  const index = pointer.index ?? sought();
  if (pointer.thread !== undefined) return pointAtThread(shown, pointer.thread);
  if (index !== undefined) return pointAtElement(shown, index);
  return {
    threads: [],
    indices: [],
    text: state.find.trim() ? "The index to find is a whole number below 2^53." : shown.remark || HINT,
  };
}

/** Says whether any cell came. @param {import("./scene.js").Scene} shown */
async function fetchVisible(shown) {
  if (loading === shown || failed === shown) return false;
  loading = shown;
  const threads = launchPane.stride === 1 ? launchPane.visible : [];
  const { threads: litThreads, indices } = pointing(shown);
  try {
    const loads = [
      shown.loadThreads([...threads, ...litThreads]),
      shown.loadElements([...dataPane.visible, ...indices.filter(Number.isSafeInteger)]),
    ];
    return (await Promise.all(loads)).includes(true);
  } catch (error) {
    if (scene !== shown) return false;
    if (!shown.signal.aborted) fill(one("#picture-problem"), explain(error));
    failed = shown;
    return true;
  } finally {
    if (loading === shown) loading = undefined;
  }
}

/** Brings the sought element and its first owner into view, once they are known. @param {import("./scene.js").Scene} shown */
function reveal(shown) {
  const index = sought();
  const element = index === undefined ? undefined : shown.elementAt(index);
  if (index === undefined || !element) return;
  isRevealing = false;
  const { layer } = shown.shape;
  const z = element.count
    ? shown.launch.layerOf(element.owners[0])
    : layer && shown.holds(index)
      ? Math.floor(index / layer)
      : 0;
  if (shown.launch.layers > 1) update({ z: String(z) });
  dataPane.reveal(index);
  if (element.count) launchPane.reveal(element.owners[0]);
  saveCameras();
}

async function paint() {
  if (scene && isRevealing) reveal(scene);
  cancelAnimationFrame(frame);
  frame = 0;
  const { threads = [], indices = [], text = "" } = scene ? pointing(scene) : {};
  launchPane.lit = threads;
  dataPane.lit = indices;
  if (one("#pointed").textContent !== text) one("#pointed").textContent = text;
  for (const pane of [launchPane, dataPane]) {
    pane.draw();
    pane.canvas.parentElement?.classList.toggle("sampled", pane.stride > 1);
  }
  if (scene && (await fetchVisible(scene))) redraw();
  else if (!frame && !loading) one("#pictures").ariaBusy = null;
}

function redraw() {
  one("#pictures").ariaBusy = "true";
  frame ||= requestAnimationFrame(paint);
}

function saveCameras() {
  const [launch_at, data_at] = [launchPane, dataPane].map(({ chosenCamera: at }) =>
    at ? [at.x.toFixed(2), at.y.toFixed(2), at.scale.toPrecision(4)].join("_") : "",
  );
  update({ launch_at, data_at });
  redraw();
}

/** @param {Pane} pane @param {string} saved */
function restoreCamera(pane, saved) {
  const [x, y, scale] = saved.split("_").map(Number);
  if (scale > 0 && Number.isFinite(x + y)) pane.moveTo({ x, y, scale });
  else pane.chosenCamera = undefined;
}

/** @param {import("./scene.js").Scene} shown */
function layOut({ launch, shape, name }) {
  const z = Math.min(Math.max(Math.floor(Number(state.z)) || 0, 0), launch.layers - 1);
  const row = Math.floor(Number(state.row));
  const width = row > 0 && Number.isSafeInteger(row) ? row : shape.width;
  launchPane.plane = launch.plane(z);
  dataPane.plane = dataPlane({ ...shape, width }, z, report);
  restoreCamera(launchPane, state.launch_at);
  restoreCamera(dataPane, state.data_at);
  one("#layer").hidden = launch.layers === 1;
  one("#layer input").setAttribute("max", String(launch.layers - 1));
  one("#launch span").textContent =
    `${counted(launch.threads, "thread")} in ${counted(launch.threads / launch.blockSize, "block")}`;
  one("#data span").textContent =
    `${state.subject === "kernel" ? `${name}, ` : ""}${grouped(shape.length)} ${report?.unit ?? "elements"} in rows of ${grouped(width)}`;
}

/** Draws again after a change of view. @param {boolean} [isFinding] whether to go to the sought index */
export function refresh(isFinding = false) {
  isRevealing ||= isFinding;
  if (!scene) return;
  layOut(scene);
  launchPane.survey();
  dataPane.survey();
  // Cells that arrive at once are drawn in one go, without a blank frame first.
  one("#pictures").ariaBusy = "true";
  const patience = setTimeout(redraw, PATIENCE_MS);
  fetchVisible(scene).then(() => {
    clearTimeout(patience);
    redraw();
  });
}

/** @param {import("./scene.js").Scene} next @param {BufferReport} [checked] what a check found of its buffer */
export function showScene(next, checked) {
  if (next !== scene) {
    fill(one("#picture-problem"));
    pointer = {};
  }
  [scene, report] = [next, checked];
  one("#pictures").classList.remove("stale");
  refresh(!state.launch_at && !state.data_at);
}

/** Dims the last picture, which no longer matches the request. @param {import("../dom.js").Child} [reason] */
export function showStale(reason) {
  failed = scene;
  one("#pictures").classList.add("stale");
  fill(one("#picture-problem"), reason);
  redraw();
}

function drawLegend() {
  const items = Object.entries(FAULT_NAMES).map(([fault, name]) => {
    const swatch = h("canvas", { width: 28, height: 28 });
    const pen = /** @type {CanvasRenderingContext2D} */ (swatch.getContext("2d"));
    pen.scale(2, 2);
    drawCell(pen, themeColours(), { fault: /** @type {import("./cell.js").Fault} */ (fault) }, 0, 0, 14);
    return h("li", "", swatch, name);
  });
  fill(one("#legend"), ...items);
}

/** @param {typeof pointer} next */
function point(next) {
  if (next.thread === pointer.thread && next.index === pointer.index) return;
  pointer = next;
  redraw();
}

attachGestures(launchPane, {
  moved: saveCameras,
  pointed: (thread) => point({ thread }),
  picked: (thread) =>
    update({ find: String((thread === undefined ? undefined : scene?.touchesOf(thread)?.[0]?.index) ?? "") }),
});
attachGestures(dataPane, {
  moved: saveCameras,
  pointed: (index) => point({ index }),
  picked: (index) => update({ find: String(index ?? "") }),
});
new ResizeObserver(redraw).observe(launchPane.canvas);
addEventListener("theme", () => {
  drawLegend();
  redraw();
});
