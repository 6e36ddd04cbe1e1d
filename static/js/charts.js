// What every Plotly chart shares.
import { byId } from "./dom.js";
import { clock } from "./format.js";
import { fontFamily, rem, themeColour } from "./theme.js";

const TICK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];

// Plotly is large, so the player and the findings do not wait for it.
const plotly = new Promise((resolve) => {
  if (window.Plotly) resolve(window.Plotly);
  else byId("plotly").addEventListener("load", () => resolve(window.Plotly));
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
  await (await plotly).react(node, traces, { ...shared, ...layout }, { displayModeBar: false });
}

/** Call `seek` with the time under a click anywhere in the plot, not only on its marks. */
export function seekOnClick(node, seek) {
  node.addEventListener("click", ({ clientX }) => {
    const area = node.querySelector(".nsewdrag")?.getBoundingClientRect();
    if (!area || clientX < area.left || clientX > area.right) return;
    const [start_s, end_s] = node.layout.xaxis.range;
    seek(start_s + ((clientX - area.left) / area.width) * (end_s - start_s));
  });
}
