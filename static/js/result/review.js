// The review bar under the player: one selected event, and what can be done to it.
import { api, attempt } from "../api.js";
import { byId, element, patch, say } from "../dom.js";
import { capitalised, fromTo } from "../format.js";
import { stepItem } from "../incidents/times.js";
import { setUpEditor } from "./editor.js";
import { standingOf } from "./marks.js";

export function setUpReview(analysis, player) {
  const problem = byId("review-problem");
  const editor = setUpEditor(analysis, player, save);
  let saving = Promise.resolve();

  /** Without an event, this adds one. Saves wait for each other, so that quick keys act in order. */
  function save(button, event, json, action = "") {
    const request = async () => {
      const url = `${analysis.url}/events${event ? `/${event.id}` : ""}${action}`;
      const saved = await api(url, { method: event && !action ? "PATCH" : "POST", json });
      if (!event) analysis.select(saved.id);
      editor.close();
      await analysis.loadReview();
    };
    saving = saving.then(() => attempt(button, request, problem)).then(show);
  }

  /** From the selected event while the playhead is in it, and otherwise from the playhead. */
  function step(direction) {
    const { selected } = analysis;
    const t = player.time_s;
    const inside = selected && selected.start_s - 0.01 <= t && t <= selected.end_s + 0.01;
    const from = inside ? selected : { start_s: t - 0.01 * direction, id: -direction * Infinity };
    const order = (a, b) => direction * (a.start_s - b.start_s || a.id - b.id);
    const events = [...analysis.events.values()].sort(order);
    const next = events.find((event) => order(event, from) > 0) ?? events[0];
    if (!next) return;
    analysis.select(next.id);
    player.show(next.start_s);
  }

  function show() {
    const { selected: event, review } = analysis;
    const standing = event && standingOf(event);
    const steps = review.history.filter((made) => made.event === event?.id);
    const title = event
      ? [
          element("strong", {}, analysis.nameOf(event.label)),
          element(`span.chip.${standing}`, { dataset: { label: event.label } }, capitalised(standing)),
          element("span.muted", {}, fromTo(event)),
        ]
      : [element("span.muted", {}, analysis.events.size ? "Choose an event to review." : "Add what the model missed.")];
    patch(byId("selected"), title);
    byId("verdicts").hidden = !event;
    byId("confirm").disabled = standing === "confirmed" || standing === "added";
    byId("reject").disabled = standing === "rejected";
    byId("undo").disabled = !steps.some((made) => made.undoable);
    byId("previous-event").disabled = byId("next-event").disabled = !analysis.events.size;

    const own = event && analysis.modelEvents.get(event.id);
    const said = own && element("li", {}, `The model: ${own.status} ${analysis.nameOf(own.label)}, ${fromTo(own)}`);
    patch(byId("history"), steps.length ? [said, ...steps.map(stepItem)].filter(Boolean) : []);
    byId("history").hidden = !steps.length;
    const [other] = review.reviewed_elsewhere.slice(-1);
    byId("reviewed-elsewhere").hidden = !other;
    byId("reviewed-elsewhere").querySelector("a").href = `/analyses/${other}`;
  }

  for (const [id, verdict] of [["confirm", "confirmed"], ["reject", "rejected"]]) {
    byId(id).onclick = () => save(byId(id), analysis.selected, { verdict });
  }
  byId("undo").onclick = () => save(byId("undo"), analysis.selected, undefined, "/undo");
  byId("edit").onclick = () => editor.open(analysis.selected);
  byId("add-event").onclick = () => editor.open();
  byId("previous-event").onclick = () => step(-1);
  byId("next-event").onclick = () => step(1);
  analysis.addEventListener("select", () => {
    say(problem, "");
    editor.close();
    show();
  });
  return show;
}
