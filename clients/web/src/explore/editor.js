// The code editor, with marks on the lines of findings.
import { h, one } from "../dom.js";
import { state, update } from "../state.js";

const words = (/** @type {string} */ text) => Object.fromEntries(text.split(" ").map((word) => [word, true]));
const CPP = /** @type {{keywords: object}} */ (/** @type {unknown} */ (CodeMirror.mimeModes["text/x-c++src"]));
const CUDA = {
  ...CPP,
  name: "clike",
  keywords: { ...CPP.keywords, ...words("__global__ __device__ __host__ __shared__ __constant__ __restrict__") },
  builtin: words("threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncwarp"),
};

// Tab leaves the editor, so the keyboard is never trapped in it.
const editor = CodeMirror(one("#editor"), {
  mode: CUDA,
  lineNumbers: true,
  gutters: ["marks", "CodeMirror-linenumbers"],
  screenReaderLabel: "CUDA code",
  extraKeys: { Tab: false, "Shift-Tab": false },
});

editor.on("change", (_, change) => {
  if (change.origin !== "setValue")
    update({ [state.subject === "kernel" ? "source" : "formula"]: editor.getValue() });
});

/** @param {string} text @param {boolean} isEditable */
export function showCode(text, isEditable) {
  editor.setOption("readOnly", !isEditable);
  editor.setOption("lineWrapping", !isEditable);
  if (editor.getValue() === text) return;
  editor.setValue(text);
  editor.clearHistory();
}

/** After the page was hidden. */
export const measureEditor = () => editor.refresh();

/** Replaces all marks. @param {{line?: number, severity: string, message: string}[]} marks */
export function markLines(marks) {
  editor.operation(() => {
    editor.clearGutter("marks");
    editor.eachLine((line) => void editor.removeLineClass(line, "background"));
    for (const { line, severity, message } of marks.toReversed()) {
      if (!line || state.subject === "scheme") continue;
      const at = Math.min(line, editor.lineCount()) - 1;
      editor.addLineClass(at, "background", `line-${severity}`);
      editor.setGutterMarker(
        at,
        "marks",
        h("span", { className: `mark ${severity}`, title: message }, severity === "error" ? "●" : "▲"),
      );
    }
  });
}

/** @param {number} line */
export function scrollToLine(line) {
  editor.scrollIntoView({ line: Math.min(line, editor.lineCount()) - 1, ch: 0 }, 40);
}
