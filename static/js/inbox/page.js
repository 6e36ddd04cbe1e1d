import { api, attempt } from "../api.js";
import { byId } from "../dom.js";
import { keepFresh, refresh } from "../live.js";
import { checkAlerts } from "./alerts.js";
import { onSoundChange, toggleSound } from "./sound.js";

const UNDO_MS = 10_000;
let undoTimer;

async function mark(button, url, method, afterwards) {
  await attempt(button, () => api(url, { method }).then(afterwards));
  await Promise.all([refresh("live"), checkAlerts()]);
}

/** The list moves as events arrive, so a click can land on the wrong one. This names it, and takes it back. */
function offerUndo({ url, subject }) {
  const hide = () => (byId("undo-bar").hidden = true);
  byId("undo-text").textContent = `Acknowledged ${subject}`;
  byId("undo").onclick = () => mark(byId("undo"), url, "DELETE", hide);
  byId("undo-bar").hidden = false;
  clearTimeout(undoTimer);
  undoTimer = setTimeout(hide, UNDO_MS);
}

byId("live").addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-method]");
  // The second half of a double click would land on the row that has moved up.
  if (!button || detail > 1) return;
  const { url, method, subject } = button.dataset;
  mark(button, url, method, () => method === "POST" && offerUndo({ url, subject }));
});

byId("show-filters").addEventListener("click", ({ currentTarget }) => {
  byId("narrow").hidden = !byId("narrow").hidden;
  currentTarget.setAttribute("aria-expanded", !byId("narrow").hidden);
});

byId("sound").addEventListener("click", toggleSound);
onSoundChange((state) => {
  byId("sound").setAttribute("aria-pressed", state === "on");
  byId("sound-state").textContent = { on: "Sound on", off: "Sound off", blocked: "Click to allow sound" }[state];
});

keepFresh("live", 1500);
