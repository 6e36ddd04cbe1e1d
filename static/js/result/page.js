// The result page: one Analysis holds what is known, and each part of the page draws from it.
import { showConnection } from "../api.js";
import { setUpCameraEditor } from "../camera/editor.js";
import { byId, sleep } from "../dom.js";
import { onThemeChange } from "../theme.js";
import { setUpAgain } from "./again.js";
import { Analysis } from "./analysis.js";
import { setUpCpr } from "./cpr.js";
import { setUpEvents } from "./events.js";
import { showFindings } from "./findings.js";
import { setUpJob } from "./job.js";
import { setUpKeys } from "./keys.js";
import { setUpNotes } from "./notes.js";
import { setUpOrigin } from "./origin.js";
import { Player } from "./player.js";
import { setUpReview } from "./review.js";
import { setUpTimeline } from "./timeline.js";

const REDRAW_AFTER_MS = 300; // a fast analysis sends more batches than are worth drawing
const CHARTS_AFTER_MS = 2000; // while it runs, because on a laptop their drawing slows the analysis
const TEAMMATES_MS = 15_000; // how soon their corrections and notes appear

export const analysis = new Analysis(JSON.parse(byId("page-data").textContent));
const player = new Player(analysis);
const parts = [
  setUpJob(analysis),
  () => showFindings(analysis),
  setUpEvents(analysis, player),
  setUpReview(analysis, player),
];
const charts = [setUpTimeline(analysis, player), setUpCpr(analysis, player)];

/** A function that calls `shows` as soon as `afterMs()` have passed since it last did. */
function paced(shows, afterMs) {
  let timer;
  let drawnMs = -Infinity;
  function draw() {
    drawnMs = performance.now();
    for (const show of shows) show();
  }
  return () => {
    clearTimeout(timer);
    timer = setTimeout(draw, Math.max(drawnMs + afterMs() - performance.now(), 0));
  };
}

const redrawParts = paced(parts, () => REDRAW_AFTER_MS);
const redrawCharts = paced(charts, () => (analysis.active ? CHARTS_AFTER_MS : REDRAW_AFTER_MS));
function redraw() {
  redrawParts();
  if (analysis.seq || !analysis.active) redrawCharts();
}

analysis.addEventListener("change", redraw);
addEventListener("resize", redraw);
onThemeChange(redraw);
setUpCameraEditor(analysis, setUpAgain(analysis));
for (const button of document.querySelectorAll("[data-closes]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}

setUpKeys(player);
const loaders = [setUpNotes(analysis, player), setUpOrigin(analysis)];
const loadClip = () => Promise.all(loaders.map((load) => load())).catch(showConnection);

async function followTeammates() {
  for (;;) {
    await sleep(TEAMMATES_MS);
    if (!document.hidden) await analysis.loadReview().then(loadClip);
  }
}

const asked = new URLSearchParams(location.search);
const moment_s = Number.parseFloat(asked.get("t"));
if (Number.isFinite(moment_s)) player.show(moment_s);
loadClip();
await analysis.load();
const beginning = [...analysis.events.values()].find((event) => Math.abs(event.start_s - moment_s) < 0.01);
analysis.select(asked.has("event") ? Number(asked.get("event")) : beginning?.id);
redraw();
followTeammates();
