// The team's notes on the clip.
import { api, attempt } from "../api.js";
import { byId, element, patch, say } from "../dom.js";
import { clock } from "../format.js";
import { localTime } from "../incidents/times.js";

function item({ id, t, text, by, at, deletable }) {
  const moment = t !== null && element("button.link", { dataset: { t } }, `At ${clock(t)}`);
  const remove = deletable && element("button.link", { dataset: { note: id }, ariaLabel: "Delete this note" }, "Delete");
  return element("li", {}, element("p", {}, text), element("p.meta", {}, moment, element("span", {}, `${by}, ${localTime(at)}`), remove));
}

export function setUpNotes(analysis, player) {
  const url = `/api/clips/${analysis.state.clip}/notes`;
  const form = byId("note-form");
  const { text, timed } = form.elements;
  const load = async () => patch(byId("notes"), (await api(url)).map(item));

  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(event.submitter, async () => {
      await api(url, { method: "POST", json: { text: text.value, t: timed.checked ? player.time_s : null } });
      text.value = "";
      await load();
    });
  };
  byId("notes").onclick = ({ target }) => {
    const { t, note } = target.dataset;
    if (t) player.show(Number(t));
    if (note && confirm("Delete this note?")) attempt(target, () => api(`/api/notes/${note}`, { method: "DELETE" }).then(load));
  };
  text.onfocus = () => player.pause(); // so that the note keeps the moment that it was begun at
  text.addEventListener("keydown", ({ key }) => key === "Escape" && text.blur());
  byId("add-note").onclick = () => text.focus();
  player.addEventListener("time", () => say(byId("note-moment"), `At ${clock(player.time_s)}`));
  return load;
}
