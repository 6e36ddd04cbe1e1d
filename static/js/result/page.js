// The result page: one Analysis holds what is known, and each part of the page draws from it.
import { setUpCameraEditor } from "../camera/editor.js";
import { byId } from "../dom.js";
import { onThemeChange } from "../theme.js";
import { setUpAgain } from "./again.js";
import { Analysis } from "./analysis.js";
import { setUpCpr } from "./cpr.js";
import { setUpEvents } from "./events.js";
import { showFindings } from "./findings.js";
import { setUpJob } from "./job.js";
import { Player } from "./player.js";
import { setUpTimeline } from "./timeline.js";

const REDRAW_AFTER_MS = 300; // a fast analysis sends more batches than are worth drawing

export const analysis = new Analysis(JSON.parse(byId("page-data").textContent));
const player = new Player(analysis);
const parts = [
  setUpJob(analysis),
  () => showFindings(analysis),
  setUpEvents(analysis, player),
  setUpTimeline(analysis, player),
  setUpCpr(analysis, player),
];

let timer = null;
function redraw() {
  timer = null;
  for (const show of parts) show();
}
const redrawSoon = () => (timer ??= setTimeout(redraw, REDRAW_AFTER_MS));

analysis.addEventListener("change", redrawSoon);
addEventListener("resize", redrawSoon);
onThemeChange(redraw);
setUpCameraEditor(analysis, setUpAgain(analysis));
for (const button of document.querySelectorAll("[data-closes]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}

await analysis.load();
redraw();
