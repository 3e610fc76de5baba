// What /v1/inspect says of the kernel: its parameters, registers and occupancy.
import { ask } from "../api.js";
import { figures, occupancy } from "../charts.js";
import { fill, grouped, h, one } from "../dom.js";
import { Panel } from "../panel.js";
import { state } from "../state.js";

export const resourcesPanel = new Panel(one("#resources"));

/** @type {{code: string, parameters: Parameter[]} | undefined} */
let known;

/** @param {AbortSignal} signal */
async function inspect(signal) {
  const request = {
    source: state.source,
    kernel: state.kernel.trim(),
    block: state.block,
    shared_bytes: state.shared,
    parameters: true,
  };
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
  return kernel.parameters ?? [];
}

const currentCode = () => JSON.stringify([state.source, state.kernel]);

/** Compiles only if the code has changed. @param {AbortSignal} signal */
export async function kernelParameters(signal) {
  const code = currentCode();
  if (known?.code === code) return { parameters: known.parameters, isFresh: false };
  known = { code, parameters: await inspect(signal) };
  return { parameters: known.parameters, isFresh: true };
}

/** For another launch of the same code. */
export const refreshResources = () => resourcesPanel.run(async (signal) => void (await inspect(signal)));
