// The chart of time per action.
import { barTrace, draw, laneAxis, showLegend, timeAxis } from "../charts.js";
import { byId } from "../dom.js";
import { duration } from "../format.js";
import { CERTAINTIES, barKindOf } from "../result/marks.js";
import { rem, themeColour } from "../theme.js";

export function drawActions(times, { nameOf }) {
  const chart = byId("action-times");
  [chart.hidden, byId("no-actions").hidden] = [!times.length, times.length > 0];
  const bars = times.flatMap((time, row) => {
    let end_s = 0;
    return CERTAINTIES.filter((status) => time[`${status}_s`]).map((status) => {
      const [start_s, length_s] = [end_s, time[`${status}_s`]];
      end_s += length_s;
      const text = `${nameOf(time.label)}: ${duration(length_s)} ${status}`;
      return { ...barKindOf({ label: time.label, status }), row, start_s, end_s, text };
    });
  });
  showLegend(byId("action-legend"), bars);
  if (!times.length) return;
  const totals = times.map((time) => time.confirmed_s + time.likely_s + time.possible_s);
  const lanes = laneAxis(times.map(({ label }) => nameOf(label)));
  const margin = { l: lanes.widthPx, r: 4.5 * rem(), t: 0, b: 1.5 * rem(), pad: 4 };
  const font = { color: themeColour("text") };
  draw(chart, [barTrace(bars, 0)], {
    height: times.length * 1.9 * rem() + margin.b,
    margin,
    barmode: "overlay",
    xaxis: timeAxis([0, Math.max(...totals, 1)], chart.clientWidth - margin.l - margin.r),
    yaxis: lanes.axis,
    annotations: totals.map((x, y) => ({ x, y, text: duration(x), xanchor: "left", xshift: 3, showarrow: false, font })),
  });
}
