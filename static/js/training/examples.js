// The dialog that plays an example, and in a data set also fixes or drops it.
import { api, attempt } from "../api.js";
import { byId, say } from "../dom.js";
import { refresh } from "../live.js";

const [dialog, form, drop] = [byId("example"), byId("fix"), byId("drop")];
const [video, problem] = [dialog.querySelector("video"), dialog.querySelector(".notice")];
let shown;

function open(example) {
  shown = example;
  say(byId("example-name"), example.name);
  say(problem, "");
  if (drop) {
    const values = { label: example.named, part: example.part, start_s: Number(example.start), end_s: Number(example.end) };
    for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
    say(drop, "dropped" in example ? "Put it back" : "Drop it");
  }
  video.src = `${example.example}/video#t=${example.start},${example.end}`;
  video.autoplay = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  dialog.showModal();
}

function save(button, json) {
  const request = async () => {
    await api(shown.example, { method: "PATCH", json });
    dialog.close();
    await refresh("live");
  };
  attempt(button, request, problem);
}

byId("live").addEventListener("click", ({ target }) => {
  const button = target.closest("[data-example]");
  if (button) open({ ...button.dataset });
});
video.onerror = () => say(problem, "The clip cannot be played. Its playback copy may not be ready yet.");
dialog.onclose = () => video.pause();
form.onreset = () => dialog.close();
form.onsubmit = (submit) => {
  submit.preventDefault();
  const { label, part, start_s, end_s } = form.elements;
  save(submit.submitter, { label: label.value, part: part.value, start_s: start_s.valueAsNumber, end_s: end_s.valueAsNumber });
};
drop?.addEventListener("click", () => save(drop, { dropped: !("dropped" in shown) }));
