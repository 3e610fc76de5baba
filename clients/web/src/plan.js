// The view of /v1/plan.
import { ask } from "./api.js";
import { figures, occupancy } from "./charts.js";
import { grouped, h, one } from "./dom.js";
import { Panel } from "./panel.js";
import { linkTo, state } from "./state.js";

const panel = new Panel(one("#planned"));

export const calls = () => [
  {
    path: "v1/plan",
    body: {
      extent: state.plan_extent,
      block: state.plan_block,
      arch: state.plan_arch,
      registers: state.plan_registers,
      shared_bytes: state.plan_shared,
    },
  },
];

export function show() {
  const [{ path, body }] = calls();
  panel.run(async (signal) => {
    /** @type {PlanReply} */
    const plan = await ask(path, body, signal);
    const launch = { grid: plan.grid.join("x"), block: plan.block.join("x") };
    const subject = plan.folded ? { subject: "formula", formula: `${plan.code}index` } : { extent: body.extent };
    return [
      figures({
        Grid: plan.grid.join(" × "),
        Block: plan.block.join(" × "),
        Threads: grouped(plan.threads),
        Idle: grouped(plan.idle_threads),
        Architecture: plan.arch,
      }),
      h("pre", "", plan.code),
      occupancy(plan.occupancy),
      h("a", { href: linkTo({ ...launch, ...subject }) }, "Explore this launch"),
    ];
  });
}
