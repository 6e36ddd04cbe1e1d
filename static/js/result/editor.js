// The form that relabels, trims or adds an event. The player stays in use while it is open.
import { byId, say } from "../dom.js";

const NEW_EVENT_S = 5;

/** 1:02.5, as exact as the result. */
function written(t) {
  const ms = Math.round(t * 1000);
  return `${Math.floor(ms / 60_000)}:${ms % 60_000 < 10_000 ? "0" : ""}${(ms % 60_000) / 1000}`;
}

const seconds = (text) => Number(text.split(":").reduce((sum, part) => sum * 60 + Number(part), 0).toFixed(3));

export function setUpEditor(analysis, player, save) {
  const form = byId("editor");
  const { label, other, start, end } = form.elements;
  const now_s = () => Math.min(analysis.frames.at(player.time_s)?.t ?? player.time_s, analysis.duration_s);
  let edited;

  function showOther() {
    other.closest(".field").hidden = other.disabled = label.value !== "";
  }

  function open(event) {
    edited = event;
    player.pause();
    const used = [...analysis.events.values(), event ?? []].flat().map((known) => known.label);
    const labels = [...new Set([...analysis.names.keys(), ...analysis.ownLabels, ...(analysis.review.team_labels ?? []), ...used])];
    label.replaceChildren(...labels.map((key) => new Option(analysis.nameOf(key), key)), new Option("Something else…", ""));
    const start_s = now_s() < analysis.duration_s ? now_s() : Math.max(analysis.duration_s - NEW_EVENT_S, 0);
    [label.value, other.value] = [event?.label ?? "lying", ""];
    start.value = written(event?.start_s ?? start_s);
    end.value = written(event?.end_s ?? Math.min(start_s + NEW_EVENT_S, analysis.duration_s));
    say(byId("editor-title"), event ? "Relabel or trim" : "Add an event");
    form.hidden = false;
    showOther();
    form.focus(); // not a field, which would take the keys that step frames and set the times
  }

  function close() {
    form.hidden = true;
  }

  for (const [id, input] of [["start-now", start], ["end-now", end]]) {
    byId(id).onclick = () => (input.value = written(now_s()));
  }
  label.onchange = showOther;
  form.onreset = close;
  form.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  form.onsubmit = (submit) => {
    submit.preventDefault();
    const typed = { label: label.value || other.value, start_s: seconds(start.value), end_s: seconds(end.value) };
    // Only what was changed, since the model or a teammate may have changed the rest meanwhile.
    const changed = Object.entries(typed).filter(([key, value]) => value !== edited?.[key]);
    save(submit.submitter, edited, Object.fromEntries(changed));
  };
  return { open, close };
}
