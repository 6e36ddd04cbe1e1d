// What the pages of data sets, runs and comparisons share: buttons that post, and keeping up with a job.
import { api, attempt } from "../api.js";
import { byId, sleep } from "../dom.js";
import { refresh } from "../live.js";

const REFRESH_MS = 1000;

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-post]");
  if (button) attempt(button, async () => location.assign((await api(button.dataset.post, { method: "POST" })).url));
});

// An example has no picture while its clip's playback copy is being made.
document.addEventListener("error", ({ target }) => target.matches(".thumbnail img") && target.remove(), true);

// Each architecture and preset has settings of its own, so the form is made again.
byId("design")?.addEventListener("change", ({ target: { form } }) => {
  const kept = ["architecture", "preset", "data_set", "name"];
  location.search = new URLSearchParams(kept.map((name) => [name, form.elements[name].value]));
});

while (document.querySelector("[data-active]")) {
  await sleep(REFRESH_MS);
  if (!document.hidden) await refresh("live");
}
