// A launch's threads by their number in launch order, and their places in the picture.

export const WARP = 32;

/** @param {string} text that the server has accepted as an integer, which may be a shift */
export function wholeOf(text) {
  const [base, bits = 0] = text.split("<<").map(Number);
  return base * 2 ** bits;
}

/** @param {string} text that the server has accepted as a size @returns {Triple} */
export function axesOf(text) {
  const [x, y = 1, z = 1] = text
    .replace(/^.*[([{]|,?\s*[)\]}].*$/g, "")
    .split(/[,x×]/i)
    .map(wholeOf);
  return [x, y, z];
}

/** @param {Triple} size */
export const volume = ([x, y, z]) => x * y * z;

/** @param {number} number @param {Triple} size @returns {Triple} */
const unflatten = (number, [x, y]) => [number % x, Math.floor(number / x) % y, Math.floor(number / (x * y))];

/** @param {Triple} place @param {Triple} size */
const flatten = ([x, y, z], size) => x + size[0] * (y + size[1] * z);

/** A power of two that wraps `count` cells into a roughly square picture. @param {number} count */
export const wrapWidth = (count) => 2 ** Math.ceil(Math.log2(Math.max(count, 1)) / 2);

export class Launch {
  /** @param {Triple} grid @param {Triple} block */
  constructor(grid, block) {
    this.grid = grid;
    this.block = block;
    this.blockSize = volume(block);
    this.threads = volume(grid) * this.blockSize;
    this.layers = grid[2] * block[2];
    this.isFlat = grid[1] === 1 && block[1] === 1;
    // A launch of one row would be a thin line, so its blocks and its grid are wrapped.
    const width = this.isFlat ? Math.min(block[0], block[0] > 128 ? WARP : 16) : block[0];
    this.tile = [width, Math.ceil((block[0] * block[1]) / width)];
    const fitting = Math.max(1, Math.floor(wrapWidth(grid[0] * block[0]) / width));
    this.tiles = this.isFlat ? Math.min(grid[0], fitting) : grid[0];
  }

  /** @param {Place} place */
  numberOf({ block, thread }) {
    return flatten(block, this.grid) * this.blockSize + flatten(thread, this.block);
  }

  /** @param {number} thread */
  blockOf(thread) {
    return Math.floor(thread / this.blockSize);
  }

  /** Within its block. @param {number} thread */
  warpOf(thread) {
    return Math.floor((thread % this.blockSize) / WARP);
  }

  /** @param {number} thread */
  layerOf(thread) {
    return (
      unflatten(this.blockOf(thread), this.grid)[2] * this.block[2] +
      unflatten(thread % this.blockSize, this.block)[2]
    );
  }

  /** A number for the thread's block that differs from its neighbours' in the picture. @param {number} thread */
  shadeOf(thread) {
    const [x, y] = unflatten(this.blockOf(thread), [this.tiles, Infinity, 1]);
    return x + y * (this.tiles === 1 ? 1 : this.tiles === 3 ? 3 : 2);
  }

  /** @param {number} thread */
  name(thread) {
    /** @type {(number: number, size: Triple) => string} */
    const text = (number, size) =>
      unflatten(number, size)
        .slice(0, size.findLastIndex((axis) => axis > 1) + 1 || 1)
        .join(", ");
    return `thread (${text(thread % this.blockSize, this.block)}) of block (${text(this.blockOf(thread), this.grid)})`;
  }

  /** @param {number} z @returns {import("./pane.js").Plane} */
  plane(z) {
    const [width, height] = this.tile;
    const blocks = this.grid[0] * this.grid[1];
    const slots = this.block[0] * this.block[1];
    const first = Math.floor(z / this.block[2]) * blocks * this.blockSize + (z % this.block[2]) * slots;
    return {
      width: this.tiles * width,
      height: Math.ceil(blocks / this.tiles) * height,
      tile: this.tile,
      idAt: (x, y) => {
        const block = Math.floor(x / width) + Math.floor(y / height) * this.tiles;
        const slot = (x % width) + (y % height) * width;
        return block < blocks && slot < slots ? first + block * this.blockSize + slot : undefined;
      },
      placeOf: (thread) => {
        if (this.layerOf(thread) !== z) return undefined;
        const block = this.blockOf(thread) % blocks;
        const slot = (thread % this.blockSize) % slots;
        return [
          (block % this.tiles) * width + (slot % width),
          Math.floor(block / this.tiles) * height + Math.floor(slot / width),
        ];
      },
    };
  }
}
