// The summary. It keeps likely, possible, nothing found and not analysed apart.
import { byId, element, patch, say } from "../dom.js";
import { capitalised, clock, fromTo } from "../format.js";

const POSTURES = ["standing", "walking", "sitting", "kneeling"]; // these make no events
const GAPS_LISTED = 4;
const SPEEDS = { calibrated: "Measured from the camera's ground points", estimated: "Estimates (~), from body size" };

export function showFindings(analysis) {
  const { summary, ownLabels, names, active } = analysis;
  const found = [...new Set([...analysis.events.values()].map((event) => event.label))];
  const byUrgency = (labels) => [...labels].sort((a, b) => analysis.urgencyOf(a) - analysis.urgencyOf(b));
  const sought = summary.looked_for.filter((label) => ownLabels.includes(label) || !POSTURES.includes(label));
  const unseen = analysis.analysed_s ? sought.filter((label) => !found.includes(label)) : [];
  const skipped = sought.length ? [...names.keys()].filter((label) => ![...sought, ...found].includes(label)) : [];

  const chips = (status) => {
    const labels = byUrgency(found).filter((label) => analysis.statusOf(label) === status);
    const chip = (label) => element(`span.chip.${status}`, { dataset: { label } }, analysis.nameOf(label));
    return labels.length ? [element("span.chips", {}, labels.map(chip))] : [];
  };
  const listed = (labels) => byUrgency(labels).map((label) => analysis.nameOf(label)).join(", ");
  const lines = (...texts) => texts.filter(Boolean).map((text) => element("p", {}, text));
  const rows = [
    ["Likely", chips("likely")],
    ["Possible", chips("possible")],
    [active ? "Nothing so far" : "Nothing found", lines(listed(unseen))],
    ["Not analysed", [...gapLines(summary.gaps), ...lines(skipped.length && `Not looked for: ${listed(skipped)}`)]],
  ];
  const row = ([term, content]) => element("div", {}, element("dt", {}, term), element("dd", {}, content));
  patch(byId("findings"), rows.filter(([, content]) => content.length).map(row));

  say(byId("main-action"), headline(analysis, byUrgency(found)[0]));
  say(byId("findings-title"), summary.partial && analysis.analysed_s ? "Main action, in the part analysed" : "Main action");
  say(byId("speeds"), SPEEDS[summary.speeds] ?? "Not measured");
  say(byId("view"), summary.view && `, read as ${summary.view}`);
}

/** The largest words on the page must not say "none" above a possible casualty. */
function headline(analysis, mostUrgent) {
  const action = analysis.summary.main_action ?? mostUrgent;
  if (!analysis.analysed_s) return analysis.active ? "Not analysed yet" : "Not analysed";
  if (!action) return analysis.ownLabels.length ? "None of these" : "None identified";
  return `${analysis.statusOf(action) === "possible" ? "Possible: " : ""}${analysis.nameOf(action)}`;
}

function gapLines(gaps) {
  const when = (gap) => (gap.end_s > gap.start_s ? fromTo(gap) : `From ${clock(gap.start_s)}`);
  const texts = gaps.slice(0, GAPS_LISTED).map((gap) => `${when(gap)} ${gap.cause}`);
  if (gaps.length > GAPS_LISTED) texts.push(`and ${gaps.length - GAPS_LISTED} more on the timeline`);
  return texts.length ? [element("span.chips", {}, texts.map((text) => element("span.chip.gap", {}, capitalised(text))))] : [];
}
