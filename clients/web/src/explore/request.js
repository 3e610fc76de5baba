// Turns what the user typed into the fields of a request. The server judges them.
import { state } from "../state.js";

/** What follows the last statement is the index, or else the variable that was set last. @param {string} text */
function formulaFields(text) {
  const bare = text.replace(/\/\/.*|\/\*[^]*?\*\//g, (comment) => comment.replace(/./g, " ")).trimEnd();
  if (!bare)
    throw new Error("Type the expression that gives a thread its index, after any statements that it needs.");
  const [, code = "", last] = /^([^]*[;{}])?([^;{}]*)$/.exec(bare.replace(/;$/, "")) ?? [];
  const assigned = [...bare.matchAll(/(\w+)\s*[-+*]?=(?!=)/g)].at(-1)?.[1];
  const isStatement = /[;}]$/.test(bare) && /\w\s*[-+*]?=(?!=)|^\s*(if\b|$)/.test(last);
  if (assigned && isStatement) return { code: text, index: assigned };
  return { code, index: last.replace(code ? /^ *\n/ : "", "").replace(/\breturn\b/, "") };
}

/** @param {string} text such as "n=1000, width = 32" */
function namedIntegers(text) {
  const pair = /(\w+)\s*[=:]\s*([^\s,;]+)/g;
  const pairs = [...text.matchAll(pair)].map(([, name, value]) => [name, value]);
  const named = Object.fromEntries(pairs);
  if (/[^\s,;]/.test(text.replace(pair, "")) || Object.keys(named).length < pairs.length)
    throw new Error("Write each integer once, with its name and plain digits: n=1000, width=32.");
  return named;
}

/** The launch and its subject. @param {unknown[]} args a kernel's @returns {Fields} */
export function subjectFields(args) {
  const launch = { grid: state.grid, block: state.block };
  if (state.subject === "kernel")
    return { ...launch, source: state.source, kernel: state.kernel.trim(), args, shared_bytes: state.shared };
  if (state.subject === "formula")
    return { ...launch, ...formulaFields(state.formula), params: namedIntegers(state.params) };
  return {
    ...launch,
    scheme: state.scheme,
    ...(state.scheme === "global" && { extent: state.extent, pitch: state.pitch }),
  };
}

/** @param {Fields} fields */
export const checkFields = (fields) => (state.subject === "formula" ? { ...fields, size: state.size } : fields);

/** @param {Fields} fields */
export const accessFields = (fields) =>
  state.subject === "kernel" ? fields : { ...fields, space: state.space, element_bytes: state.bytes };
