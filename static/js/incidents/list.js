import { api, attempt } from "../api.js";
import { byId } from "../dom.js";
import { localTime } from "./times.js";

for (const time of document.querySelectorAll("main time")) time.textContent = localTime(time.dateTime);

byId("new-incident").onsubmit = (event) => {
  event.preventDefault();
  attempt(event.submitter, async () => {
    const { id } = await api("/api/incidents", { method: "POST", json: { name: event.target.elements.title.value } });
    location.assign(`/incidents/${id}`);
  });
};
