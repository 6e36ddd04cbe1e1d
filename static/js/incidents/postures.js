// People by posture over time: a row for each posture, all to one scale.
import { draw, laneAxis } from "../charts.js";
import { capitalised } from "../format.js";
import { labelColour, rem, themeColour } from "../theme.js";

const ORDER = ["lying", "last_seen", "kneeling", "sitting", "standing", "walking", "running", "unknown"];
const ROW_SHARE = 0.8;

/** `frame` is the margin and time axis of the timeline above, and `covered` the spans that have footage. */
export function drawPostures(chart, postures, frame, covered) {
  const labels = Object.keys(postures).sort((a, b) => ORDER.indexOf(a) - ORDER.indexOf(b));
  const peaks = labels.map((label) => postures[label].reduce((most, [, count]) => Math.max(most, count), 0));
  const height = ROW_SHARE / Math.max(...peaks);
  const nameOf = (label) => capitalised(label.replace("_", " "));
  const traces = labels.map((label, row) => {
    const steps = [[postures[label][0][0], 0], ...postures[label]];
    return {
      x: steps.map(([t]) => t),
      y: steps.map(([, count]) => row + ROW_SHARE / 2 - count * height),
      hovertext: steps.map(([, count]) => `${nameOf(label)}: ${count} tracked`),
      hoverinfo: "text",
      hoveron: "points",
      mode: "lines",
      fill: "toself",
      fillcolor: labelColour(label),
      line: { shape: "hv", color: labelColour(label), width: 0 },
    };
  });
  const shade = { type: "rect", yref: "paper", y0: 0, y1: 1, fillcolor: themeColour("sunken"), line: { width: 0 }, layer: "below" };
  draw(chart, traces, {
    ...frame,
    height: labels.length * 2.4 * rem() + frame.margin.b,
    yaxis: laneAxis(labels.map((label, row) => `${nameOf(label)}, up to ${peaks[row]}`), Infinity).axis,
    shapes: covered.map(({ start_s, end_s }) => ({ ...shade, x0: start_s, x1: end_s })),
  });
}
