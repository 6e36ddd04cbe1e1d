// The incident page. It asks for the incident again while it is open, since clips arrive and teammates correct.
import { api, showConnection } from "../api.js";
import { byId, say, sleep } from "../dom.js";
import { capitalised } from "../format.js";
import { onThemeChange } from "../theme.js";
import { drawActions } from "./actions.js";
import { setUpClips } from "./clips.js";
import { setUpHold } from "./hold.js";
import { setUpManaging } from "./manage.js";
import { setUpPanel } from "./panel.js";
import { exactTime } from "./times.js";

const REFRESH_MS = 5000;

const { id, event_names } = JSON.parse(byId("page-data").textContent);
const url = `/api/incidents/${id}`;
const names = new Map(event_names);
const labels = {
  nameOf: (label) => names.get(label) ?? capitalised(label.replaceAll("_", " ")),
  urgencyOf: (label) => (names.has(label) ? [...names.keys()].indexOf(label) : names.size),
};
const showClips = setUpClips(url, labels, load);
const [showClock, showOffClock] = [setUpPanel(byId("on-clock"), labels), setUpPanel(byId("off-clock"), labels)];
const showHold = setUpHold(url, load);
let incident = null;

function show() {
  if (!incident) return;
  const { clips, starts_at } = incident;
  const unfinished = clips.filter((clip) => clip.gaps.length).length;
  say(byId("incident-name"), incident.name);
  say(byId("clip-count"), `${clips.length} clip${clips.length === 1 ? "" : "s"}`);
  say(byId("starts-at"), starts_at && `Recorded from ${exactTime(starts_at)}`);
  say(byId("coverage"), unfinished && `${unfinished} of ${clips.length} clips ${unfinished === 1 ? "is" : "are"} not fully analysed. The charts leave out what was not.`);
  [byId("no-clips").hidden, byId("overview").hidden] = [clips.length > 0, !clips.length];
  showClock(clips.filter((clip) => clip.offset_s !== null), incident.postures, starts_at);
  showOffClock(clips.filter((clip) => clip.offset_s === null), incident.postures_off_clock);
  drawActions(incident.time_per_action, labels);
  showClips(clips);
  showHold(incident.on_hold);
}

async function load() {
  const latest = await api(url);
  if (JSON.stringify(latest) === JSON.stringify(incident)) return;
  incident = latest;
  show();
}

setUpManaging(url, load);
addEventListener("resize", show);
onThemeChange(show);
for (;;) {
  if (!incident || !document.hidden) await load().then(() => showConnection(null), showConnection);
  await sleep(REFRESH_MS);
}
