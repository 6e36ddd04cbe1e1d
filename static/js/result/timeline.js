// The Plotly timeline. The playhead is a plain element, so that playing does not redraw the chart.
import { barTrace, draw, laneAxis, seekOnClick, showLegend, timeAxis } from "../charts.js";
import { byId } from "../dom.js";
import { rem, themeColour } from "../theme.js";
import { personLanes, sceneLanes } from "./lanes.js";

const PEOPLE_PER_PAGE = 8;
const ZOOM_STEP = 3;
const SHORTEST_VIEW_S = 4;
const LEAST_BAR_PX = 2; // a short event in a long clip must stay visible

export function setUpTimeline(analysis, player) {
  const chart = byId("timeline");
  let zoom = 1;
  let centre_s = 0;
  let peopleShown = PEOPLE_PER_PAGE;
  let drawn = null;

  function view() {
    const whole_s = Math.max(analysis.duration_s, 1);
    const start_s = Math.min(Math.max(centre_s - whole_s / zoom / 2, 0), whole_s - whole_s / zoom);
    return [start_s, start_s + whole_s / zoom];
  }

  function show() {
    const range = view();
    const people = personLanes(analysis, range);
    const lanes = [...sceneLanes(analysis), ...people.slice(0, peopleShown)];
    const { axis: yaxis, widthPx: left } = laneAxis(lanes.map(({ name }) => name));
    const bars = lanes.flatMap((lane, row) => lane.bars.map((bar) => ({ ...bar, row })));
    const margin = { l: left, r: rem(), t: 0, b: 1.5 * rem(), pad: 4 };
    const widthPx = chart.clientWidth - margin.l - margin.r;
    const rows = Math.max(lanes.length, 1);
    const shade = { type: "rect", yref: "paper", y0: 0, y1: 1, fillcolor: themeColour("edge"), opacity: 0.15, line: { width: 0 }, layer: "below" };
    draw(chart, [barTrace(bars, (LEAST_BAR_PX * (range[1] - range[0])) / widthPx)], {
      height: rows * 1.65 * rem() + margin.b,
      margin,
      barmode: "overlay",
      xaxis: timeAxis(range, widthPx),
      yaxis,
      shapes: analysis.summary.gaps.map((gap) => ({ ...shade, x0: gap.start_s, x1: gap.end_s })),
    });
    drawn = { range, left, widthPx };
    showLegend(byId("legend"), bars);
    byId("lane-note").hidden = !people.length;
    byId("more-lanes").hidden = people.length <= peopleShown;
    byId("zoom-out").disabled = zoom === 1;
    byId("zoom-in").disabled = (range[1] - range[0]) / ZOOM_STEP < SHORTEST_VIEW_S;
    movePlayhead();
  }

  const shareOfView = () => (player.time_s - drawn.range[0]) / (drawn.range[1] - drawn.range[0]);

  function movePlayhead() {
    byId("playhead").style.left = `${drawn.left + Math.min(Math.max(shareOfView(), 0), 1) * drawn.widthPx}px`;
  }

  function zoomBy(factor) {
    zoom = Math.round(zoom * factor);
    centre_s = player.time_s;
    show();
  }

  player.addEventListener("time", () => {
    if (!drawn) return;
    const leftTheView = shareOfView() < 0 || (shareOfView() > 1 && drawn.range[1] < analysis.duration_s - 0.001);
    if (zoom > 1 && leftTheView) zoomBy(1);
    else movePlayhead();
  });
  byId("zoom-in").onclick = () => zoomBy(ZOOM_STEP);
  byId("zoom-out").onclick = () => zoomBy(1 / ZOOM_STEP);
  byId("more-lanes").onclick = () => {
    peopleShown += 2 * PEOPLE_PER_PAGE;
    show();
  };
  seekOnClick(chart, (t) => player.seek(t));
  return show;
}
