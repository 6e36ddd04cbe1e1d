// On every page: the number of open urgent events, in the tab's title and beside the Inbox link.
import { api } from "../api.js";
import { byId, say } from "../dom.js";
import { chime } from "./sound.js";

const badge = byId("urgent");
let known;
let asked = 0;
let shown = 0;

/** There is a new event, or more events than before are at least this urgent. One that became less urgent is no news. */
function isNews(before, now) {
  let more = 0;
  return now.latest > before.latest || now.by_urgency.some((count, index) => (more += count - before.by_urgency[index]) > 0);
}

function show(text, meaning) {
  say(badge, text);
  badge.title = meaning;
  document.title = `${text && `(${text}) `}${document.title.replace(/^\((\d+\+?|\?)\) /, "")}`;
}

export async function checkAlerts() {
  const turn = ++asked;
  const alerts = await api(badge.dataset.url).catch(() => null);
  if (turn < shown) return;
  shown = turn;
  // Without an answer, a tab with no number would pass for a quiet scene.
  if (!alerts) return show("?", "The server cannot be reached");
  show(alerts.urgent > 99 ? "99+" : `${alerts.urgent || ""}`, "Urgent events that are not acknowledged");
  if (known && isNews(known, alerts)) chime();
  known = alerts;
}

new Worker(new URL("ticker.js", import.meta.url)).onmessage = () => asked === shown && checkAlerts();
checkAlerts();
