// A timeline across clips, with their postures beneath. Without a starting time, the clips lie end to end.
import { axis, barTrace, draw, laneAxis, seekOnClick, showLegend, timeAxis } from "../charts.js";
import { patch } from "../dom.js";
import { capitalised, fromTo } from "../format.js";
import { GAP, barKindOf, doubtOf, standingOf } from "../result/marks.js";
import { rem } from "../theme.js";
import { drawPostures } from "./postures.js";
import { timeOfDay, zoneName } from "./times.js";

const FOOTAGE = { key: "Footage", label: "unknown", faint: true };
const LEAST_BAR_PX = 3;
const LANE = 0.8;
const LEAST_NAMES_REM = 8.2; // the postures' names need this much
const DAY_S = 86_400;

function placed(clips) {
  let next_s = 0;
  return clips.map((clip) => {
    const start_s = clip.offset_s ?? next_s;
    next_s = start_s + clip.duration_s;
    return { ...clip, start_s, end_s: next_s };
  });
}

/** A clip's lane has a stripe for each label, so that CPR does not hide the person who is down. */
function barsOf(clip, row, { nameOf, urgencyOf }) {
  const bar = (span, kind, words) => ({
    ...kind, row, thickness: LANE, start_s: clip.start_s + span.start_s, end_s: clip.start_s + span.end_s,
    text: `${words}, ${fromTo(span)} in ${clip.name}`,
    link: `/analyses/${clip.analysis}?t=${span.start_s}${"id" in span ? `&event=${span.id}` : ""}`,
  });
  const labels = [...new Set(clip.events.map((event) => event.label))].sort((a, b) => urgencyOf(a) - urgencyOf(b));
  const thickness = LANE / labels.length;
  const events = clip.events.toSorted((a, b) => doubtOf(b) - doubtOf(a)).map((event) => ({
    ...bar(event, barKindOf(event), `${capitalised(standingOf(event))}: ${nameOf(event.label)}`),
    row: row - LANE / 2 + (labels.indexOf(event.label) + 0.5) * thickness,
    thickness,
  }));
  const gaps = clip.gaps.map((gap) => bar(gap, GAP, capitalised(gap.cause)));
  return [bar({ start_s: 0, end_s: clip.duration_s }, FOOTAGE, "Footage"), ...gaps, ...events];
}

/** Ticks fall on round times of the viewer's day. */
function clockAxis(range, widthPx, starts_at) {
  const start = new Date(starts_at);
  const zero_s = start / 1000 - start.getTimezoneOffset() * 60;
  const tickvals = timeAxis(range.map((t) => t + zero_s), widthPx * 0.85).tickvals.map((t) => t - zero_s);
  const at = (t) => new Date(Math.round(start.getTime() + t * 1000));
  const day = (t) => at(t).toLocaleDateString(undefined, { day: "numeric", month: "short" });
  const words = (t) => (range[1] > DAY_S / 2 ? `${timeOfDay(at(t))}<br>${day(t)}` : timeOfDay(at(t)));
  return { ...axis(), range, tickvals, ticktext: tickvals.map(words), tickangle: 0 };
}

function analysedParts(clip) {
  const edges = [0, ...clip.gaps.toSorted((a, b) => a.start_s - b.start_s).flatMap((gap) => [gap.start_s, gap.end_s]), clip.duration_s];
  const parts = edges.flatMap((t, index) => (index % 2 ? [] : { start_s: clip.start_s + t, end_s: clip.start_s + edges[index + 1] }));
  return parts.filter((part) => part.end_s > part.start_s);
}

export function setUpPanel(panel, labels) {
  const [chart, postureChart, zoom] = [".across", ".postures", "select"].map((name) => panel.querySelector(name));
  let latest, linkAt;

  function show(given, postures, starts_at) {
    latest = [given, postures, starts_at];
    panel.hidden = !given.length;
    if (!given.length) return;
    const all = placed(given);
    patch(zoom, [new Option("All clips", ""), ...all.map((clip) => new Option(`During ${clip.name}`, clip.id))]);
    const { start_s, end_s } = all.find((clip) => clip.id === Number(zoom.value)) ?? { start_s: 0, end_s: Math.max(...all.map((clip) => clip.end_s)) };
    const length_s = Math.max(end_s - start_s, 1);
    const range = [start_s - length_s / 100, start_s + length_s * 1.01];
    const clips = all.filter((clip) => clip.end_s >= range[0] && clip.start_s <= range[1]);
    const bars = clips.flatMap((clip, row) => barsOf(clip, row, labels));
    const lanes = laneAxis(clips.map((clip) => clip.name), chart.clientWidth > 40 * rem() ? 28 : 17);
    const margin = { l: Math.max(lanes.widthPx, LEAST_NAMES_REM * rem()), r: rem(), t: 0, b: (starts_at ? (range[1] > DAY_S / 2 ? 2.6 : 1.5) : 0.3) * rem(), pad: 4 };
    const widthPx = chart.clientWidth - margin.l - margin.r;
    const xaxis = starts_at ? clockAxis(range, widthPx, starts_at) : { ...axis(), range, tickvals: all.map((clip) => clip.start_s), showticklabels: false };

    const colours = bars.filter((bar) => bar.label !== "unknown").sort((a, b) => labels.urgencyOf(a.label) - labels.urgencyOf(b.label));
    showLegend(panel.querySelector(".legend"), [...colours.map(({ label }) => ({ key: labels.nameOf(label), label })), ...bars]);
    panel.querySelector(".zone")?.replaceChildren(zoneName);
    postureChart.hidden = !Object.keys(postures).length;
    panel.querySelector(".no-postures").hidden = !postureChart.hidden;
    if (!postureChart.hidden) drawPostures(postureChart, postures, { margin, xaxis: { ...xaxis } }, clips.flatMap(analysedParts));
    const least_s = (LEAST_BAR_PX * length_s) / widthPx;
    draw(chart, [barTrace(bars, least_s)], { height: clips.length * 2.3 * rem() + margin.b, margin, barmode: "overlay", xaxis, yaxis: lanes.axis });
    const covers = (t, row) => (bar) => Math.abs(row - bar.row) <= bar.thickness / 2 && bar.start_s - least_s <= t && t <= bar.end_s + 2 * least_s;
    linkAt = (t, row) => bars.findLast(covers(t, row))?.link;
  }

  seekOnClick(chart, (t, row) => linkAt(t, row) && location.assign(linkAt(t, row)));
  zoom.onchange = () => show(...latest);
  return show;
}
