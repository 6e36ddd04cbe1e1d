// The dialog that analyses the clip again.
import { api, attempt } from "../api.js";
import { chosen, setUpChoices } from "../choices.js";
import { byId } from "../dom.js";

export function setUpAgain(analysis) {
  const dialog = byId("again");
  const form = dialog.querySelector("form");
  const select = form.elements.camera_id;
  setUpChoices(form);
  for (const button of document.querySelectorAll("[data-opens=again]")) {
    button.onclick = (event) => {
      event.preventDefault();
      dialog.showModal();
      byId(button.dataset.focus)?.focus();
    };
  }

  async function start() {
    const started = await api(`/api/clips/${analysis.state.clip}/analyses`, { method: "POST", body: chosen(form) });
    location.assign(`/analyses/${started.analysis}`);
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(event.submitter, start, form.querySelector("[role=alert]"));
  };

  function offerCameras(cameras, chosenId = Number(select.value)) {
    const options = cameras.map(({ id, name }) => new Option(name, id, false, id === chosenId));
    select.replaceChildren(select.options[0], ...options);
  }
  return { start, offerCameras };
}
