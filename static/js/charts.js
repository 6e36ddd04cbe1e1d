// What every Plotly chart shares.
import { byId, element, patch } from "./dom.js";
import { clock } from "./format.js";
import { fontFamily, labelColour, rem, themeColour } from "./theme.js";

const TICK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400, 604_800];
const LONGEST_NAME = 17;

// Starting Plotly holds up the whole page, so it is loaded only once there is something to draw.
let plotly;
const loadPlotly = () =>
  new Promise((resolve) => {
    document.head.append(element("script", { src: byId("plotly").content, onload: () => resolve(window.Plotly) }));
  });

/** Plotly reads tags and entities in any text that it is given. */
export const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function timeAxis([start_s, end_s], widthPx) {
  const step_s = TICK_STEPS_S.find((step) => (end_s - start_s) / step <= widthPx / (4 * rem())) ?? end_s - start_s;
  const tickvals = [];
  for (let t = Math.ceil(start_s / step_s) * step_s; t <= end_s; t += step_s) tickvals.push(t);
  return { ...axis(), range: [start_s, end_s], tickvals, ticktext: tickvals.map(clock) };
}

export const axis = () => ({ fixedrange: true, zeroline: false, gridcolor: themeColour("line") });

/** A row for each name, from the top, and the room that the names need. */
export function laneAxis(names, longest = LONGEST_NAME) {
  const shown = names.map((name) => (name.length > longest ? `${name.slice(0, longest - 1)}…` : name));
  const rows = { range: [Math.max(names.length, 1) - 0.5, -0.5], tickvals: [...names.keys()], ticktext: shown.map(plain) };
  return {
    widthPx: (Math.max(...shown.map((name) => name.length), 2) * 0.44 + 0.7) * rem(),
    axis: { ...axis(), ...rows, showgrid: false, tickfont: { color: themeColour("text") } },
  };
}

/** A bar is { row, start_s, end_s, label, text }, and may have a thickness and be hatched, outlined or faint. */
export function barTrace(bars, leastLength_s) {
  const each = (valueOf) => bars.map((bar) => valueOf(bar, labelColour(bar.label)));
  const [card, text] = [themeColour("card"), themeColour("text")];
  return {
    type: "bar",
    orientation: "h",
    y: bars.map((bar) => bar.row),
    base: bars.map((bar) => bar.start_s),
    x: bars.map((bar) => Math.max(bar.end_s - bar.start_s, leastLength_s)),
    width: bars.map((bar) => bar.thickness ?? 0.72),
    hovertext: bars.map((bar) => plain(bar.text)),
    hoverinfo: "text",
    marker: {
      color: each((_, colour) => colour),
      opacity: bars.map((bar) => (bar.faint ? 0.3 : 1)),
      line: { color: each((bar, colour) => (bar.outlined ? text : colour)), width: bars.map((bar) => (bar.outlined ? 2 : bar.hatched ? 1 : 0)) },
      pattern: { shape: bars.map((bar) => (bar.hatched ? "/" : "")), fgcolor: each((_, colour) => colour), bgcolor: each((bar, colour) => (bar.hatched ? card : colour)), size: 6, solidity: 0.35 },
    },
  };
}

/** An entry for each `key` that the bars have. */
export function showLegend(list, bars) {
  const kinds = new Map(bars.filter((bar) => bar.key).map((bar) => [bar.key, bar]));
  const item = (bar) => {
    const className = ["hatched", "outlined", "faint"].filter((look) => bar[look]).join(" ");
    return element("li", { className, style: `--label: ${labelColour(bar.label)}` }, bar.key);
  };
  patch(list, [...kinds.values()].map(item));
}

export async function draw(node, traces, layout) {
  const font = { family: fontFamily, size: 0.78 * rem(), color: themeColour("muted") };
  const shared = {
    width: node.clientWidth,
    font,
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: themeColour("card"), font: { ...font, color: themeColour("text") } },
  };
  await (await (plotly ??= loadPlotly())).react(node, traces, { ...shared, ...layout }, { displayModeBar: false });
}

/** Call `seek` with the time and the height under a click anywhere in the plot, not only on its marks. */
export function seekOnClick(node, seek) {
  node.addEventListener("click", ({ clientX, clientY }) => {
    const area = node.querySelector(".nsewdrag")?.getBoundingClientRect();
    if (!area || clientX < area.left || clientX > area.right) return;
    const [start_s, end_s] = node.layout.xaxis.range;
    const [bottom, top] = node.layout.yaxis.range;
    seek(start_s + ((clientX - area.left) / area.width) * (end_s - start_s), top + ((clientY - area.top) / area.height) * (bottom - top));
  });
}
