// Asking for an annotated video, and following it until it is made.
import { api, attempt } from "../api.js";
import { byId } from "../dom.js";
import { keepFresh, refresh } from "../live.js";
import { secondsIn } from "./times.js";

const form = byId("export");
const change = (button, url, request) => attempt(button, () => api(url, request).then(() => refresh("videos")));

form.onsubmit = (event) => {
  event.preventDefault();
  const { start_s, end_s, blur } = Object.fromEntries(new FormData(form));
  const json = { start_s: secondsIn(start_s) ?? 0, end_s: secondsIn(end_s), blur };
  change(event.submitter, form.dataset.url, { method: "POST", json });
};
byId("videos").onclick = ({ target }) => target.dataset.delete && change(target, target.dataset.delete, { method: "DELETE" });
keepFresh("videos", 2000);
