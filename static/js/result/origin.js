// The card with the clip's incident, time and place.
import { api, attempt } from "../api.js";
import { byId, element, patch } from "../dom.js";
import { placeWords, setUpOriginDialog } from "../incidents/origin.js";
import { exactTime } from "../incidents/times.js";

export function setUpOrigin(analysis) {
  const clip = analysis.state.clip;
  const select = byId("incident");
  let origin;

  async function load() {
    origin = await api(`/api/clips/${clip}/origin`);
    const lines = (value, source) => [element("p", {}, value || "Unknown"), element("p.hint", {}, source)];
    patch(byId("recorded-at"), lines(origin.recorded_at && exactTime(origin.recorded_at), origin.time_source_words));
    patch(byId("place"), lines(placeWords(origin), origin.place_source_words));
    byId("open-incident").hidden = !origin.incident;
    byId("open-incident").href = `/incidents/${origin.incident}`;
    if (document.activeElement !== select) await offerIncidents();
  }

  async function offerIncidents() {
    const incidents = await api("/api/incidents");
    const older = origin.incident && incidents.every(({ id }) => id !== origin.incident);
    if (older) incidents.push((await api(`/api/incidents?before=${origin.incident + 1}`))[0]);
    select.replaceChildren(new Option("None", ""), ...incidents.map(({ id, name }) => new Option(name, id)));
    select.value = origin.incident ?? "";
  }

  select.onchange = () =>
    attempt(select, async () => {
      const url = `/api/incidents/${select.value || origin.incident}/clips/${clip}`;
      await api(url, { method: select.value ? "PUT" : "DELETE" }).finally(load);
    });
  const open = setUpOriginDialog(load);
  byId("edit-origin").onclick = () => attempt(byId("edit-origin"), () => open(clip));
  return load;
}
