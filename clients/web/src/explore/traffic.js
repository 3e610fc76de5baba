// Each line's memory traffic beside the ideal, and the chosen line's warp.
import { bar } from "../charts.js";
import { grouped, h, one } from "../dom.js";
import { Panel } from "../panel.js";
import { state, update } from "../state.js";
import { warpPicture } from "./warp.js";

export const sitesPanel = new Panel(one("#sites"));
export const warpPanel = new Panel(one("#warp"));

const actual = (/** @type {Site} */ site) => site.sectors ?? site.wavefronts ?? 0;
const ideal = (/** @type {Site} */ site) => site.ideal_sectors ?? site.ideal_wavefronts ?? 0;
const waste = (/** @type {Site} */ site) => Number(actual(site)) / Number(ideal(site)) || 1;

/** @param {Site} site @param {number} number @param {boolean} isChosen */
function siteButton(site, number, isChosen) {
  return h(
    "button",
    { className: "site", ariaPressed: String(isChosen), onclick: () => update({ site: String(number) }) },
    h(
      "span",
      "",
      h("span", "muted", site.line && state.subject !== "scheme" ? `line ${site.line} ` : ""),
      `${site.kind} `,
      h("code", "", site.buffer),
    ),
    bar(1 / waste(site), waste(site) > 1.5 ? "poor" : ""),
    h(
      "span",
      "",
      `${grouped(actual(site))} ${site.space === "shared" ? "wavefronts" : "sectors"}`,
      h("span", "muted", `, ideal ${grouped(ideal(site))}`),
    ),
  );
}

/**
 * Chooses the most wasteful site, unless the user has chosen another.
 * @param {AccessReply} reply @param {(buffer: string) => Promise<import("./scene.js").Scene>} sceneOf
 */
export function showTraffic({ sites, uncounted, sampled }, sceneOf) {
  const chosen = (state.site && sites[Number(state.site)]) || sites.toSorted((a, b) => waste(b) - waste(a)).at(0);
  const hadFocus = sitesPanel.element.contains(document.activeElement);
  sitesPanel.show(
    ...sites.map((site, number) => siteButton(site, number, site === chosen)),
    !!chosen?.advice && h("p", "notice", chosen.advice),
    !!chosen?.note && h("p", "muted", chosen.note),
    ...uncounted.map(({ line, message }) => h("p", "muted", `Line ${line}: ${message}`)),
    sampled && h("p", "muted", "The counts are scaled up from a sample of blocks."),
    !chosen && h("p", "muted", "No access to global or shared memory was counted."),
  );
  if (hadFocus) one('#sites [aria-pressed="true"]').focus();
  warpPanel.run(async () => (chosen ? warpPicture(await sceneOf(chosen.buffer), chosen) : []));
}
