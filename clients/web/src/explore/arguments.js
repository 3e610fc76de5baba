// The form for a kernel's arguments, made from its parameters. What is typed is kept by the parameter's name.
import { fill, h, one } from "../dom.js";
import { state, update } from "../state.js";

/** @returns {Map<string, unknown>} */
function typed() {
  try {
    return new Map(Object.entries(JSON.parse(state.args)));
  } catch {
    return new Map();
  }
}

/** A field for each number and pointer, also within structs. @param {Parameter[]} parameters @returns {Parameter[]} */
function leaves(parameters, prefix = "") {
  return parameters.flatMap((each) =>
    each.members ? leaves(each.members, `${prefix}${each.name}.`) : { ...each, name: prefix + each.name },
  );
}

/** What a blank field stands for: a buffer and a count have one element a thread. @param {Parameter} parameter @param {number} threads */
function suggestion({ kind, name, type }, threads) {
  const isCount = kind === "integer" && /^(n|len|length|size|count|num.*)$/i.test(name) && !type.includes("char");
  return kind === "pointer" || isCount
    ? String(threads)
    : kind === "array"
      ? "[]"
      : kind === "boolean"
        ? "true"
        : "1";
}

/**
 * A number that JavaScript would round goes to the server as it was typed.
 * @param {string} _ @param {unknown} value @param {{source?: string}} [context]
 */
const keepDigits = (_, value, context) =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (context?.source ?? value) : value;

/** A pointer's field holds its length, a list of its values, or a buffer in JSON. @param {Parameter} parameter @param {string} text */
function valueOf({ kind, name }, text) {
  if (!/^([[{]|(null|true|false)$)/.test(text)) return kind === "pointer" ? { length: text } : text;
  try {
    const value = JSON.parse(text, keepDigits);
    return kind === "pointer" && Array.isArray(value) ? { values: value } : value;
  } catch {
    throw new Error(`The argument "${name}" is not JSON. Write a list as in [3, 1, 2].`);
  }
}

/** @param {Parameter[]} parameters @param {number} threads @returns {unknown[]} */
export function argumentValues(parameters, threads, prefix = "") {
  return parameters.map((each) => {
    const name = prefix + each.name;
    if (each.members) return argumentValues(each.members, threads, `${name}.`);
    return valueOf({ ...each, name }, String(typed().get(name) ?? "").trim() || suggestion(each, threads));
  });
}

/** @type {Parameter[] | undefined} */
let shown;

/** @param {Parameter} parameter */
function field({ name, type, kind }) {
  const input = h("input", {
    spellcheck: false,
    title: kind === "pointer" ? "Its length, its values as in [3, 1, 2], or null" : "",
  });
  input.oninput = () => update({ args: JSON.stringify(Object.fromEntries(typed().set(name, input.value))) });
  return h(
    "label",
    "",
    h(
      "span",
      "",
      h("code", "", `${type}${type.endsWith("*") ? "" : " "}`, h("b", "", name)),
      kind === "pointer" && " length",
    ),
    input,
  );
}

/** @param {Parameter[]} parameters @param {number} threads */
export function showArguments(parameters, threads) {
  const fields = leaves(parameters);
  if (parameters !== shown) fill(one("#arguments"), ...fields.map(field));
  shown = parameters;
  one("#arguments")
    .querySelectorAll("input")
    .forEach((input, item) => {
      const text = String(typed().get(fields[item].name) ?? "");
      input.placeholder = suggestion(fields[item], threads);
      if (input.value !== text) input.value = text;
    });
}
