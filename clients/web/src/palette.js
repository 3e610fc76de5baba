// Colours for cells, safe for colour blindness: Paul Tol's light scheme without its reds, which are kept for faults.

const CATEGORIES = ["#77aadd", "#44bb99", "#eedd88", "#99ddff", "#bbcc33", "#c9b8ee"];
const RAMP_STEPS = 256;

// From blue to yellow and ever lighter, so the order shows in grey too.
const RAMP = Array.from({ length: RAMP_STEPS }, (_, step) => {
  const at = step / (RAMP_STEPS - 1);
  return `oklch(${0.62 + 0.32 * at} 0.12 ${265 - 165 * at})`;
});

/** @param {number} number */
export const category = (number) => CATEGORIES[number % CATEGORIES.length];

/** @param {number} fraction */
export const ramp = (fraction) => RAMP[Math.round(Math.min(Math.max(fraction || 0, 0), 1) * (RAMP_STEPS - 1))];
