// What /v1/inspect says of the kernel: its parameters, registers and occupancy.
import { ask } from "../api.js";
import { figures, occupancy } from "../charts.js";
import { fill, grouped, h, one } from "../dom.js";
import { Panel } from "../panel.js";
import { state } from "../state.js";

export const resourcesPanel = new Panel(one("#resources"));

/** @type {{code: string, parameters: Parameter[]} | undefined} */
let known;

/** The request whose reply the panel shows. */
let shown = "";

const currentRequest = () => ({
  source: state.source,
  kernel: state.kernel.trim(),
  block: state.block,
  shared_bytes: state.shared,
  parameters: true,
});

/** @param {AbortSignal} signal */
async function inspect(signal) {
  const request = currentRequest();
  shown = "";
  /** @type {InspectReply} */
  const { arch, kernels } = await ask("v1/inspect", request, signal);
  const names = kernels.map(({ name }) => name);
  if (!request.kernel) fill(one("#kernel-names"), ...names.map((value) => h("option", { value })));
  if (!names.length)
    throw new Error(
      "There is no kernel here. For a template, give its name with the arguments under Kernel, as in flip<1>.",
    );
  if (names.length > 1) throw new Error(`Name one of these under Kernel: ${names.join(", ")}.`);
  const [kernel] = kernels;
  resourcesPanel.show(
    h("div", "title", h("h2", "", "Resources"), h("span", "muted", `${kernel.name} on ${arch}`)),
    figures({
      Registers: String(kernel.registers),
      "Shared bytes": grouped(kernel.shared_bytes),
      "Local bytes": grouped(kernel.local_bytes),
      Spilled: grouped(kernel.spill_bytes),
    }),
    occupancy(kernel.occupancy),
  );
  shown = JSON.stringify(request);
  return kernel.parameters ?? [];
}

/** Waits for the compiler only if the code has changed. @param {AbortSignal} signal */
export async function kernelParameters(signal) {
  const code = JSON.stringify([state.source, state.kernel]);
  if (known?.code !== code) known = { code, parameters: await inspect(signal) };
  else if (shown !== JSON.stringify(currentRequest())) resourcesPanel.run(async (own) => void (await inspect(own)));
  return known.parameters;
}
