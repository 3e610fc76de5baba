// A canvas onto a plane of cells of any size. It draws what is in view, and a sample of that when cells get small.
import { drawCell, themeColours } from "./cell.js";

const SMALLEST_CELL = 6;
const LARGEST_CELL = 96;
const LARGEST_FITTED_CELL = 56;
const READABLE_CELL = 48;
const MARGIN = 10;

/**
 * @typedef {object} Plane
 * @property {number} width
 * @property {number} height
 * @property {number[]} [tile] The size of a block.
 * @property {(x: number, y: number) => number | undefined} idAt
 * @property {(id: number) => number[] | undefined} placeOf
 */

/** @typedef {{x: number, y: number, scale: number}} Camera The cell at the centre, and the pixels of one cell. */

export class Pane {
  /** @type {Plane | undefined} */
  plane;
  /** Undefined while the whole plane is fitted in. @type {Camera | undefined} */
  chosenCamera;
  /** The cells to ring. @type {number[]} */
  lit = [];
  /** The cells in view. @type {number[]} */
  visible = [];
  /** One cell in so many is drawn, along each axis. */
  stride = 1;

  /** @param {HTMLCanvasElement} canvas @param {(id: number) => import("./cell.js").Look | undefined} lookOf */
  constructor(canvas, lookOf) {
    this.canvas = canvas;
    this.lookOf = lookOf;
  }

  /** @returns {Camera} */
  get fitted() {
    const { width = 1, height = 1 } = this.plane ?? {};
    const room = [this.canvas.clientWidth, this.canvas.clientHeight].map((pixels) =>
      Math.max(pixels - 2 * MARGIN, 1),
    );
    return { x: width / 2, y: height / 2, scale: Math.min(room[0] / width, room[1] / height, LARGEST_FITTED_CELL) };
  }

  get camera() {
    return this.chosenCamera ?? this.fitted;
  }

  /** Keeps some of the plane in view. @param {Camera} camera */
  moveTo({ x, y, scale }) {
    const { width = 1, height = 1 } = this.plane ?? {};
    this.chosenCamera = {
      x: Math.min(Math.max(x, 0), width),
      y: Math.min(Math.max(y, 0), height),
      scale: this.#allowed(scale),
    };
  }

  /** @param {number} scale */
  #allowed(scale) {
    return Math.min(Math.max(scale, this.fitted.scale / 2), LARGEST_CELL);
  }

  /** From pixels of the canvas to cells. @param {number} left @param {number} top */
  pointAt(left, top) {
    const { x, y, scale } = this.camera;
    return [x + (left - this.canvas.clientWidth / 2) / scale, y + (top - this.canvas.clientHeight / 2) / scale];
  }

  /** @param {number[]} point in cells */
  idAt([x, y]) {
    const { plane } = this;
    return plane && x >= 0 && y >= 0 && x < plane.width && y < plane.height
      ? plane.idAt(Math.floor(x), Math.floor(y))
      : undefined;
  }

  /** @param {number} factor @param {number[]} [around] a point that stays where it is */
  zoom(factor, around) {
    const { x, y, scale } = this.camera;
    const [fixedX, fixedY] = around ?? [x, y];
    const kept = scale / this.#allowed(scale * factor);
    this.moveTo({ x: fixedX + (x - fixedX) * kept, y: fixedY + (y - fixedY) * kept, scale: scale / kept });
  }

  /** Moves only if the cell is out of view or too small to see. @param {number} id */
  reveal(id) {
    const place = this.plane?.placeOf(id);
    if (!place) return;
    const { scale } = this.camera;
    const [[left, top], [right, bottom]] = this.#corners();
    const isInside = place[0] >= left && place[0] + 1 <= right && place[1] >= top && place[1] + 1 <= bottom;
    if (!isInside || scale < SMALLEST_CELL)
      this.moveTo({ x: place[0] + 0.5, y: place[1] + 0.5, scale: scale < SMALLEST_CELL ? READABLE_CELL : scale });
  }

  #corners() {
    return [this.pointAt(0, 0), this.pointAt(this.canvas.clientWidth, this.canvas.clientHeight)];
  }

  /** Finds the cells in view, and gives each with its place. */
  survey() {
    const { width = 0, height = 0 } = this.plane ?? {};
    const [[left, top], [right, bottom]] = this.#corners();
    const stride = (this.stride = 2 ** Math.max(0, Math.ceil(Math.log2(SMALLEST_CELL / this.camera.scale))));
    const [firstX, firstY] = [left, top].map((edge) => Math.max(0, Math.floor(edge / stride) * stride));
    const cells = [];
    for (let y = firstY; y < Math.min(bottom, height); y += stride) {
      for (let x = firstX; x < Math.min(right, width); x += stride) {
        const id = this.plane?.idAt(x, y);
        if (id !== undefined) cells.push({ id, x: x - left, y: y - top });
      }
    }
    this.visible = cells.map(({ id }) => id);
    return cells;
  }

  draw() {
    const { canvas } = this;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const cells = this.survey();
    const theme = themeColours();
    const { scale } = this.camera;
    const isSampled = this.stride > 1;
    const size = scale * this.stride;
    const seam = isSampled ? -1 : size < 24 ? 1 : 3;
    for (const { id, x, y } of cells) {
      const look = this.lookOf(id);
      if (look)
        drawCell(
          pen,
          theme,
          isSampled ? { ...look, label: "" } : look,
          x * scale + seam / 2,
          y * scale + seam / 2,
          size - seam,
        );
    }
    if (this.plane?.tile && !isSampled) this.#drawBorders(pen, theme.muted, this.plane.tile);
    for (const id of this.lit) this.#drawRing(pen, theme, id);
  }

  /** @param {CanvasRenderingContext2D} pen @param {string} colour @param {number[]} tile */
  #drawBorders(pen, colour, [width, height]) {
    const { scale } = this.camera;
    const [[left, top], [right, bottom]] = this.#corners();
    if (Math.max(width, height) * scale < 3 * SMALLEST_CELL) return;
    pen.beginPath();
    for (let y = Math.floor(top / height) * height; y < bottom; y += height)
      for (let x = Math.floor(left / width) * width; x < right; x += width)
        if (this.idAt([x, y]) !== undefined)
          pen.rect((x - left) * scale, (y - top) * scale, width * scale, height * scale);
    Object.assign(pen, { strokeStyle: colour, lineWidth: scale < 24 ? 1 : 1.5 }).stroke();
  }

  /** @param {CanvasRenderingContext2D} pen @param {import("./cell.js").Theme} theme @param {number} id */
  #drawRing(pen, theme, id) {
    const place = this.plane?.placeOf(id);
    if (!place) return;
    const { scale } = this.camera;
    const [left, top] = this.pointAt(0, 0);
    const size = Math.max(scale, 10);
    pen.beginPath();
    pen.roundRect(
      (place[0] + 0.5 - left) * scale - size / 2,
      (place[1] + 0.5 - top) * scale - size / 2,
      size,
      size,
      4,
    );
    Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 6 }).stroke();
    Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 3 }).stroke();
  }
}
