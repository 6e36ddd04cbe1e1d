// The summary. It keeps confirmed, likely, possible, nothing found and not analysed apart.
import { byId, element, patch, say } from "../dom.js";
import { capitalised, clock, duration, fromTo } from "../format.js";
import { standingOf } from "./marks.js";

const POSTURES = ["standing", "walking", "sitting", "kneeling"]; // these make no events
const GAPS_LISTED = 4;
const SPEEDS = { calibrated: "Measured from the camera's ground points", estimated: "Estimates (~), from body size" };

export function showFindings(analysis) {
  const { summary, ownLabels, names, active } = analysis;
  const labelsOf = (events) => [...new Set([...events].map((event) => event.label))];
  const [found, byModel] = [labelsOf(analysis.events.values()), labelsOf(analysis.modelEvents.values())];
  const standing = (word) => labelsOf([...analysis.events.values()].filter((event) => standingOf(event) === word));
  const [likely, overruled] = [standing("likely"), byModel.filter((label) => !found.includes(label))];
  const byUrgency = (labels) => [...labels].sort((a, b) => analysis.urgencyOf(a) - analysis.urgencyOf(b));
  const sought = summary.looked_for.filter((label) => ownLabels.includes(label) || !POSTURES.includes(label));
  const unseen = analysis.analysed_s ? sought.filter((label) => ![...found, ...byModel].includes(label)) : [];
  const skipped = sought.length ? [...names.keys()].filter((label) => ![...sought, ...byModel].includes(label)) : [];

  const chips = (status, labels = standing(status)) => {
    const chip = (label) => element(`span.chip.${status}`, { dataset: { label } }, analysis.nameOf(label));
    return labels.length ? [element("span.chips", {}, byUrgency(labels).map(chip))] : [];
  };
  const listed = (labels) => byUrgency(labels).map((label) => analysis.nameOf(label)).join(", ");
  const lines = (...texts) => texts.filter(Boolean).map((text) => element("p", {}, text));
  const rows = [
    ["Confirmed", chips("confirmed")],
    ["Added", chips("added")],
    ["Likely", chips("likely")],
    ["Possible", chips("possible", standing("possible").filter((label) => !likely.includes(label)))],
    ["Rejected", chips("rejected", overruled)],
    [active ? "Nothing so far" : "Nothing found", lines(listed(unseen))],
    ["Not analysed", [...gapLines(summary.gaps), ...lines(skipped.length && `Not looked for: ${listed(skipped)}`)]],
  ];
  const row = ([term, content]) => element("div", {}, element("dt", {}, term), element("dd", {}, content));
  patch(byId("findings"), rows.filter(([, content]) => content.length).map(row));

  const action = summary.main_action ?? byUrgency(found)[0];
  const vouched = analysis.statusOf(action) === "confirmed";
  const changed = summary.main_action !== analysis.state.summary.main_action;
  say(byId("main-action"), headline(analysis, action));
  say(byId("main-mark"), vouched ? "Confirmed by a person" : changed && "After corrections");
  byId("main-mark").className = vouched ? "chip confirmed" : "chip";
  byId("main-mark").dataset.label = action;
  say(byId("findings-title"), summary.partial && analysis.analysed_s ? "Main action, in the part analysed" : "Main action");
  say(byId("speeds"), SPEEDS[summary.speeds] ?? "Not measured");
  say(byId("view"), summary.view && `, read as ${summary.view}`);
  say(byId("clock-jumps"), jumpsText(summary.clock_jumps ?? []));
}

function jumpsText(jumps) {
  if (!jumps.length) return "";
  const [{ t, by_s }] = jumps;
  const first = `${by_s > 0 ? "forward" : "back"} by ${duration(Math.abs(by_s))} at ${clock(t)}`;
  const more = jumps.length > 1 ? `, and ${jumps.length - 1} more time${jumps.length > 2 ? "s" : ""}` : "";
  return `The file's clock jumps ${first}${more}. The pictures are shown without a break, so more time may have passed than the clip shows.`;
}

/** The largest words on the page must not say "none" above a possible casualty. */
function headline(analysis, action) {
  if (!action && !analysis.analysed_s) return analysis.active ? "Not analysed yet" : "Not analysed";
  if (!action) return analysis.ownLabels.length ? "None of these" : "None identified";
  return `${analysis.statusOf(action) === "possible" ? "Possible: " : ""}${analysis.nameOf(action)}`;
}

function gapLines(gaps) {
  const when = (gap) => (gap.end_s > gap.start_s ? fromTo(gap) : `From ${clock(gap.start_s)}`);
  const texts = gaps.slice(0, GAPS_LISTED).map((gap) => `${when(gap)} ${gap.cause}`);
  if (gaps.length > GAPS_LISTED) texts.push(`and ${gaps.length - GAPS_LISTED} more on the timeline`);
  return texts.length ? [element("span.chips", {}, texts.map((text) => element("span.chip.gap", {}, capitalised(text))))] : [];
}
