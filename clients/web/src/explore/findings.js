// A check's verdict and findings. Picking one goes to its line and its element.
import { counted, h } from "../dom.js";
import { state, update } from "../state.js";
import { markLines, scrollToLine } from "./editor.js";

const VERDICTS = { ok: "No faults", incomplete: "Not decided", faulty: "Faulty" };

/** @param {Finding} found */
function findingButton(found) {
  const onclick = () => {
    if (found.line) scrollToLine(found.line);
    update({ buffer: found.buffer ?? state.buffer, find: String(found.index ?? "") });
  };
  const lines = [...new Set([found.line, found.other_line])].filter(Boolean);
  return h(
    "button",
    { className: "finding", onclick },
    h(
      "span",
      "title",
      h("span", `tag ${found.kind}`, found.kind.replaceAll("_", " ")),
      h(
        "span",
        "muted",
        [found.severity, state.subject !== "scheme" && lines.map((line) => `line ${line}`).join(" and ")]
          .filter(Boolean)
          .join(" · "),
      ),
    ),
    found.message,
  );
}

/** Also marks their lines. @param {CheckReply} reply */
export function findingList({ verdict, threads, findings }) {
  markLines(
    findings.flatMap((found) =>
      [found.line, found.other_line, found.cause?.line].map((line) => ({ ...found, line })),
    ),
  );
  return [
    h(
      "div",
      "title",
      h("h2", `verdict ${verdict}`, VERDICTS[verdict]),
      h("span", "muted", `${counted(threads, "thread")}, ${counted(findings.length, "finding")}`),
    ),
    ...findings.map(findingButton),
  ];
}
