// A run's progress and curves, as its socket sends them.
import { NO_CONNECTION, showConnection } from "../api.js";
import { axis, draw } from "../charts.js";
import { byId, element, patch, say, sleep } from "../dom.js";
import { duration, percent } from "../format.js";
import { refresh } from "../live.js";
import { onThemeChange, rem, themeColour } from "../theme.js";

const [ENDED, ACCESS_ENDED] = [1000, 4404];
const RETRY_MS = 2000;
const CURVES = {
  loss: { written: (value) => value.toFixed(3), yaxis: { rangemode: "tozero" } },
  accuracy: { written: percent, yaxis: { range: [0, 1.03], tickformat: ".0%" } },
};
const PARTS = [
  { name: "training", prefix: "", colour: "info", dash: "solid" },
  { name: "validation", prefix: "validation_", colour: "accent-text", dash: "dot" },
];

const live = byId("live");
let [status, run] = [live.dataset.status, { epochs: [] }];

function drawCurves() {
  const { epochs } = run;
  for (const [key, { written, yaxis }] of Object.entries(CURVES)) {
    const parts = PARTS.filter(({ prefix }) => epochs.length && epochs[0][prefix + key] !== null);
    const values = ({ prefix }) => epochs.map((epoch) => epoch[prefix + key]);
    const traces = parts.map((part) => ({
      x: epochs.map(({ epoch }) => epoch),
      y: values(part),
      mode: epochs.length > 1 ? "lines" : "markers",
      line: { color: themeColour(part.colour), dash: part.dash, width: 2 },
      hovertext: values(part).map((value, at) => `Epoch ${at + 1}, ${part.name}: ${written(value)}`),
      hoverinfo: "text",
    }));
    const waiting = { text: "No epoch has ended", showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5 };
    const visible = epochs.length > 0;
    draw(byId(key), traces, {
      height: byId(key).clientHeight,
      margin: { l: 2.6 * rem(), r: 0.5 * rem(), t: 0.3 * rem(), b: 2.6 * rem() },
      xaxis: { ...axis(), visible, title: { text: "Epoch" }, showgrid: false, dtick: epochs.length < 8 ? 1 : undefined },
      yaxis: { ...axis(), visible, ...yaxis },
      annotations: visible ? [] : [waiting],
    });
    patch(byId(`${key}-now`), parts.map((part) => element(`span.${part.name}`, {}, `${part.name} ${written(values(part).at(-1))}`)));
  }
}

async function show(message) {
  const grown = message.epochs.length !== run.epochs.length;
  run = message;
  if (grown) drawCurves();
  if (run.status !== status) {
    status = run.status;
    await refresh("live");
  }
  if (!byId("progress")) return;
  byId("progress").value = run.progress;
  say(byId("stage"), [run.stage, run.left_s && `about ${duration(Math.ceil(run.left_s))} left`].filter(Boolean).join(", "));
}

function follow() {
  const socket = new WebSocket(location.origin.replace("http", "ws") + live.dataset.socket);
  socket.onopen = () => showConnection(null);
  socket.onmessage = ({ data }) => show(JSON.parse(data));
  socket.onclose = async ({ code }) => {
    if (code === ACCESS_ENDED) return location.reload();
    if (code === ENDED) return;
    showConnection(new Error(NO_CONNECTION));
    await sleep(RETRY_MS);
    follow();
  };
}

new ResizeObserver(drawCurves).observe(byId("loss"));
onThemeChange(drawCurves);
follow();
