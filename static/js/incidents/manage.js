// Renaming and deleting an incident, and adding clips to it.
import { api, attempt } from "../api.js";
import { byId, element, say } from "../dom.js";
import { localTime } from "./times.js";

const problemIn = (node) => node.closest("dialog").querySelector("[role=alert]");

export function setUpManaging(url, reload) {
  for (const button of document.querySelectorAll("[data-closes]")) {
    button.addEventListener("click", () => button.closest("dialog").close());
  }
  setUpAdding(url, reload);

  const dialog = byId("edit-incident");
  byId("open-edit").onclick = () => dialog.showModal();
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    const json = { name: byId("new-name").value };
    attempt(event.submitter, () => api(url, { method: "PATCH", json }).then(reload).then(() => dialog.close()), problemIn(dialog));
  };
  byId("delete-incident").onclick = ({ currentTarget }) => {
    if (!confirm("Delete this incident and end its share links? Its clips stay.")) return;
    attempt(currentTarget, () => api(url, { method: "DELETE" }).then(() => location.assign("/incidents")), problemIn(dialog));
  };
}

function setUpAdding(url, reload) {
  const dialog = byId("add-clips");
  const [search, list] = [byId("clip-search"), byId("candidates")];
  const ticked = new Set(); // kept from one search to the next

  async function offer() {
    const q = search.value;
    const clips = await api(`${url}/candidates?${new URLSearchParams({ q })}`);
    if (q !== search.value) return;
    const item = ({ id, name, recorded_at }) => {
      const box = element("input", { type: "checkbox", checked: ticked.has(id), onchange: () => ticked[box.checked ? "add" : "delete"](id) });
      const when = element("span.hint", {}, recorded_at ? localTime(recorded_at) : "time unknown");
      return element("li", {}, element("label", {}, box, element("span.clipped", {}, name), when));
    };
    list.replaceChildren(...(clips.length ? clips.map(item) : [element("li.muted", {}, "No such clip is outside an incident.")]));
  }

  search.oninput = () => offer().catch((error) => say(problemIn(dialog), error.message));
  byId("open-add").onclick = () => {
    ticked.clear();
    dialog.showModal();
    search.oninput();
  };
  byId("add-ticked").onclick = ({ currentTarget }) =>
    attempt(currentTarget, async () => {
      for (const id of ticked) await api(`${url}/clips/${id}`, { method: "PUT" });
      await reload();
      dialog.close();
    }, problemIn(dialog));
}
