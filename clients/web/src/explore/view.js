// The view of a launch: decides what each change calls for.
import { all, one } from "../dom.js";
import { state, update } from "../state.js";
import { Analysis } from "./analysis.js";
import { measureEditor, showCode } from "./editor.js";
import { refresh } from "./pictures.js";
import { accessFields, checkFields } from "./request.js";

const TYPING_PAUSE_MS = 200; // before code is compiled

const CODE = ["source", "formula", "kernel", "params"];
const SHAPE = ["grid", "block", "subject", "scheme", "extent", "pitch", "size"];
const REQUEST = ["view", ...CODE, ...SHAPE, "args", "shared", "space", "bytes"];

/** @type {Analysis | undefined} */
let analysis;
let typingTimer = 0;

export function calls() {
  const fields = analysis?.fields;
  return fields
    ? [
        { path: "v1/check", body: checkFields(fields) },
        { path: "v1/access", body: accessFields(fields) },
      ]
    : [];
}

/** @param {boolean} isNewSubject */
function showControls(isNewSubject) {
  const isScheme = state.subject !== "kernel" && state.subject !== "formula";
  for (const part of all("[data-subjects]"))
    part.hidden = !part.dataset.subjects?.includes(isScheme ? "scheme" : state.subject);
  for (const field of all("[name=extent], [name=pitch]"))
    field.toggleAttribute("disabled", state.scheme !== "global");
  if (!isScheme) showCode(state.subject === "kernel" ? state.source : state.formula, true);
  else if (isNewSubject) showCode("", false); // until the server gives the scheme's
}

function analyse() {
  analysis = new Analysis();
  analysis.start();
}

/** @param {import("../state.js").Key[]} changed */
export function show(changed) {
  const has = (/** @type {string[]} */ ...keys) => changed.some((key) => keys.includes(key));
  if (!has(...REQUEST)) {
    if (has("buffer")) analysis?.showPicture();
    if (has("site", "warp")) analysis?.showTraffic();
    return refresh(has("find"));
  }
  showControls(has("subject"));
  if (has("view")) measureEditor();
  else if (has(...SHAPE)) update({ launch_at: "", data_at: "" });
  analysis?.stop();
  clearTimeout(typingTimer);
  one("#findings").ariaBusy = "true";
  if (has(...CODE) && !has("view")) typingTimer = setTimeout(analyse, TYPING_PAUSE_MS);
  else analyse();
}
