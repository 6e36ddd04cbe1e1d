import { api, attempt } from "./api.js";
import { byId } from "./dom.js";
import { keepFresh, refresh } from "./live.js";

byId("live").addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-post]");
  if (!button) return;
  await attempt(button, () => api(button.dataset.post, { method: "POST" }));
  await refresh("live");
});
keepFresh("live", 1000);
