// Pointer, wheel, keys and buttons for a pane.
import { h } from "../dom.js";

const CLICK_SLACK = 4;

/** @type {Record<string, number[] | undefined>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {import("./pane.js").Pane} pane
 * @param {{moved: () => void, pointed: (id?: number) => void, picked: (id?: number) => void}} on
 */
export function attachGestures(pane, on) {
  const { canvas } = pane;
  /** @type {{left: number, top: number, camera: import("./pane.js").Camera} | undefined} */
  let grip;
  /** @type {number | undefined} */
  let cursor;
  const pointOf = (/** @type {MouseEvent} */ event) => pane.pointAt(event.offsetX, event.offsetY);
  const isClick = (/** @type {MouseEvent} */ event) =>
    grip && Math.hypot(event.offsetX - grip.left, event.offsetY - grip.top) < CLICK_SLACK;

  /** @param {number} factor 0 fits the whole plane @param {number[]} [around] */
  function zoom(factor, around) {
    if (factor) pane.zoom(factor, around);
    else pane.chosenCamera = undefined;
    on.moved();
  }

  /** @param {number[]} by */
  function step([dx, dy]) {
    const from = cursor === undefined ? undefined : pane.plane?.placeOf(cursor);
    cursor = from ? (pane.idAt([from[0] + dx, from[1] + dy]) ?? cursor) : pane.visible[0];
    if (cursor !== undefined) pane.reveal(cursor);
    on.moved();
    on.pointed(cursor);
  }

  canvas.onpointerdown = (event) => {
    grip = { left: event.offsetX, top: event.offsetY, camera: pane.camera };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!grip) return on.pointed(pane.idAt(pointOf(event)));
    if (isClick(event)) return;
    const { x, y, scale } = grip.camera;
    pane.moveTo({ x: x - (event.offsetX - grip.left) / scale, y: y - (event.offsetY - grip.top) / scale, scale });
    on.moved();
  };
  canvas.onpointerup = (event) => {
    if (isClick(event)) on.picked((cursor = pane.idAt(pointOf(event))));
    grip = undefined;
  };
  canvas.onpointercancel = () => (grip = undefined);
  canvas.onpointerleave = canvas.onblur = () => on.pointed();
  canvas.ondblclick = (event) => zoom(4, pointOf(event));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      zoom(2 ** (-event.deltaY / 200), pointOf(event));
    },
    { passive: false },
  );
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const by = STEPS[event.key];
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[event.key];
    if (by) step(by);
    else if (factor !== undefined) zoom(factor);
    else if (event.key === "Enter") on.picked(cursor);
    else return;
    event.preventDefault();
  };
  canvas.previousElementSibling?.append(
    h("button", { ariaLabel: "Zoom out", onclick: () => zoom(0.5) }, "−"),
    h("button", { ariaLabel: "Zoom in", onclick: () => zoom(2) }, "+"),
    h("button", { onclick: () => zoom(0) }, "Fit"),
  );
}
