// Draws one cell. Each fault has a shape as well as a colour.

/** @typedef {"collision" | "race" | "out_of_bounds" | "gap"} Fault */
/** @typedef {{fill?: string, label?: string, fault?: Fault}} Look Without a fill it is idle, untouched or not loaded. */
/** @typedef {ReturnType<typeof themeColours>} Theme */

/** @type {Record<Fault, string>} */
export const FAULT_NAMES = { collision: "collision", race: "race", out_of_bounds: "overrun", gap: "gap" };

const LABEL_INK = "#14202e";
const SMALLEST_FONT = 8;

export function themeColours() {
  const style = getComputedStyle(document.documentElement);
  const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  return {
    ink: read("ink"),
    muted: read("muted"),
    paper: read("well"),
    empty: read("empty"),
    mono: read("mono"),
    collision: read("collision"),
    race: read("race"),
    out_of_bounds: read("out_of_bounds"),
    gap: read("gap"),
  };
}

/** @param {CanvasRenderingContext2D} pen @param {Fault} fault @param {number} x @param {number} y @param {number} size */
function drawMark(pen, fault, x, y, size) {
  const radius = Math.min(size * 0.26, Math.max(size * 0.07, 2.2));
  const inset = size < 20 ? size / 2 : radius + 2;
  const [cx, cy] = [x + size - inset, y + inset];
  pen.beginPath();
  if (fault === "collision") pen.arc(cx, cy, radius, 0, 2 * Math.PI);
  else if (fault === "race")
    [
      [-1, 1],
      [0, -1],
      [1, 1],
    ].forEach(([dx, dy]) => pen.lineTo(cx + dx * radius, cy + dy * radius));
  else pen.rect(cx - radius, cy - radius / 3, 2 * radius, radius / 1.5);
  pen.fill();
}

/** A long number takes two lines. @param {CanvasRenderingContext2D} pen @param {Theme} theme @param {string} label @param {number} x @param {number} y @param {number} size */
function drawLabel(pen, theme, label, x, y, size) {
  const half = Math.floor(label.length / 2);
  const lines = label.length > 6 ? [label.slice(0, half), label.slice(half)] : [label];
  const widest = Math.max(...lines.map((line) => line.length));
  const font = Math.floor(Math.min(size * 0.2 + 6, size * 0.5, (size * 1.4) / widest, 15));
  if (font < SMALLEST_FONT) return;
  Object.assign(pen, { font: `${font}px ${theme.mono}`, textAlign: "center", textBaseline: "middle" });
  lines.forEach((line, row) =>
    pen.fillText(line, x + size / 2, y + size / 2 + 1 + (row - (lines.length - 1) / 2) * font * 1.1),
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Theme} theme @param {Look} look @param {number} x @param {number} y @param {number} size */
export function drawCell(pen, theme, { fill, label, fault }, x, y, size) {
  const isSolid = fault && fault !== "gap";
  pen.fillStyle = isSolid ? theme[fault] : (fill ?? theme.empty);
  if (size < 12) pen.fillRect(x, y, size, size);
  else {
    pen.beginPath();
    pen.roundRect(x, y, size, size, Math.min(size / 8, 4));
    pen.fill();
  }
  if (fault === "gap") {
    pen.strokeStyle = theme.gap;
    pen.lineWidth = size < 12 ? 1 : 1.5;
    pen.setLineDash(size < 12 ? [] : [3, 2]);
    pen.strokeRect(x + 1, y + 1, size - 2, size - 2);
    pen.setLineDash([]);
  }
  if (size < 8) return;
  pen.fillStyle = isSolid ? "#fff" : fill ? LABEL_INK : theme.muted;
  if (isSolid) drawMark(pen, fault, x, y, size);
  if (label) drawLabel(pen, theme, label, x, y, size);
}
