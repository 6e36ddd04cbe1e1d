// Making, previewing, copying and revoking links.
import { api, attempt } from "../api.js";
import { byId, sleep } from "../dom.js";
import { keepFresh, refresh } from "../live.js";
import { secondsIn } from "./times.js";

const form = byId("share");
const fields = form.elements;

function choices(preview) {
  const parts = [...form.querySelectorAll("[type=checkbox]")].map((box) => [box.name, box.checked]);
  const blur = form.querySelector("[name=blur]:checked").value;
  return { ...Object.fromEntries(parts), blur, days: Number(fields.days.value), t: secondsIn(fields.t.value), preview };
}

const post = (preview) => api(form.dataset.url, { method: "POST", json: choices(preview) });

async function create() {
  const { id } = await post(false);
  await refresh("links");
  const link = document.querySelector(`[data-share="${id}"] input`);
  link?.focus();
  link?.select();
}

async function preview() {
  const tab = window.open(); // now, because a browser allows it only straight after the click
  try {
    (tab ?? window).location = (await post(true)).url;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

async function copy(button) {
  const link = button.closest("li").querySelector("input");
  link.select();
  // Over plain HTTP there is no navigator.clipboard.
  await (navigator.clipboard?.writeText(link.value) ?? document.execCommand("copy"));
  button.textContent = "Copied";
  await sleep(1500);
  button.textContent = "Copy";
}

async function revoke(button) {
  await api(button.dataset.revoke, { method: "DELETE" });
  await refresh("links");
}

const offerBlur = () => (byId("blur").hidden = !fields.video.checked && !fields.pictures.checked);
form.onchange = window.onpageshow = offerBlur;
form.onsubmit = (event) => {
  event.preventDefault();
  attempt(event.submitter, event.submitter.name === "preview" ? preview : create);
};
byId("links").onclick = ({ target }) => {
  if (target.matches("[data-copy]")) attempt(target, () => copy(target));
  if (target.matches("[data-revoke]")) attempt(target, () => revoke(target));
};
keepFresh("links", 10_000);
