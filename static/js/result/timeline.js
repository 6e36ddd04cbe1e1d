// The Plotly timeline. The playhead is a plain element, so that playing does not redraw the chart.
import { axis, draw, plain, seekOnClick, timeAxis } from "../charts.js";
import { byId, element, patch } from "../dom.js";
import { labelColour, rem, themeColour } from "../theme.js";
import { personLanes, sceneLanes } from "./lanes.js";

const PEOPLE_PER_PAGE = 8;
const ZOOM_STEP = 3;
const SHORTEST_VIEW_S = 4;
const LEAST_BAR_PX = 2; // a short event in a long clip must stay visible
const LONGEST_NAME = 17;

function trace(bars, leastLength_s) {
  const colours = bars.map((bar) => labelColour(bar.label));
  const card = themeColour("card");
  return {
    type: "bar",
    orientation: "h",
    y: bars.map((bar) => bar.row),
    base: bars.map((bar) => bar.start_s),
    x: bars.map((bar) => Math.max(bar.end_s - bar.start_s, leastLength_s)),
    width: bars.map((bar) => (bar.thin ? 0.5 : 0.72)),
    hovertext: bars.map((bar) => plain(bar.text)),
    hoverinfo: "text",
    marker: {
      color: colours,
      line: { color: colours, width: bars.map((bar) => (bar.hatched ? 1 : 0)) },
      pattern: { shape: bars.map((bar) => (bar.hatched ? "/" : "")), fgcolor: colours, bgcolor: bars.map((bar, index) => (bar.hatched ? card : colours[index])), size: 6, solidity: 0.35 },
    },
  };
}

function showLegend(bars) {
  const kinds = new Map(bars.filter((bar) => bar.key).map((bar) => [bar.key, bar]));
  const item = ({ key, label, hatched }) =>
    element(hatched ? "li.hatched" : "li", { style: `--label: ${labelColour(label)}` }, key);
  patch(byId("legend"), [...kinds.values()].map(item));
}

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
    const names = lanes.map(({ name }) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name));
    const bars = lanes.flatMap((lane, row) => lane.bars.map((bar) => ({ ...bar, row })));
    const left = (Math.max(...names.map((name) => name.length), 2) * 0.44 + 0.7) * rem();
    const margin = { l: left, r: rem(), t: 0, b: 1.5 * rem(), pad: 4 };
    const widthPx = chart.clientWidth - margin.l - margin.r;
    const rows = Math.max(lanes.length, 1);
    const shade = { type: "rect", yref: "paper", y0: 0, y1: 1, fillcolor: themeColour("edge"), opacity: 0.15, line: { width: 0 }, layer: "below" };
    draw(chart, [trace(bars, (LEAST_BAR_PX * (range[1] - range[0])) / widthPx)], {
      height: rows * 1.65 * rem() + margin.b,
      margin,
      barmode: "overlay",
      xaxis: timeAxis(range, widthPx),
      yaxis: { ...axis(), showgrid: false, range: [rows - 0.5, -0.5], tickvals: [...lanes.keys()], ticktext: names.map(plain), tickfont: { color: themeColour("text") } },
      shapes: analysis.summary.gaps.map((gap) => ({ ...shade, x0: gap.start_s, x1: gap.end_s })),
    });
    drawn = { range, left, widthPx };
    showLegend(bars);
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
