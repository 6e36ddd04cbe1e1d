// The incident's clips, with the timeline's findings as text.
import { api, attempt } from "../api.js";
import { byId, element, patch } from "../dom.js";
import { capitalised, clock } from "../format.js";
import { certaintyOf, doubtOf } from "../result/marks.js";
import { placeWords, setUpOriginDialog } from "./origin.js";
import { exactTime } from "./times.js";

function findings(clip, { nameOf, urgencyOf }) {
  const events = clip.events.toSorted((a, b) => doubtOf(a) - doubtOf(b) || urgencyOf(a.label) - urgencyOf(b.label));
  const firmest = events.filter((event, index) => events.findIndex(({ label }) => label === event.label) === index);
  const chips = firmest.map((event) => {
    const certainty = certaintyOf(event);
    const words = certainty === "likely" ? nameOf(event.label) : `${capitalised(certainty)}: ${nameOf(event.label)}`;
    return element(`span.chip.${certainty}`, { dataset: { label: event.label } }, words);
  });
  if (!chips.length && clip.status === "done") chips.push(element("span.chip", {}, `No events from ${clip.model}; not an all-clear`));
  if (clip.gaps.length) chips.push(element("span.chip.gap", {}, "Not fully analysed"));
  return chips;
}

function item(clip, labels) {
  const fact = (value, source, unknown) => element("p", {}, value || unknown, " ", element("span.hint", {}, source && `· ${source}`));
  const button = (action, words) => element("button.link", { dataset: { action, clip: clip.id } }, words);
  const status = element(`span.status.${clip.status}`, {}, capitalised(clip.status));
  return element(
    "li",
    {},
    element("a.title.clipped", { href: `/analyses/${clip.analysis}` }, clip.name),
    element("span.chips", {}, findings(clip, labels)),
    fact(clip.recorded_at && exactTime(clip.recorded_at), clip.time_source_words, "Time unknown"),
    placeWords(clip) && fact(placeWords(clip), clip.place_source_words),
    element("p.meta", {}, status, element("span", {}, clock(clip.duration_s)), button("origin", "Set time and place"), button("remove", "Remove")),
  );
}

export function setUpClips(url, labels, reload) {
  const list = byId("incident-clips");
  const actions = {
    origin: setUpOriginDialog(reload),
    remove: (clip) => api(`${url}/clips/${clip}`, { method: "DELETE" }).then(reload),
  };
  list.onclick = ({ target }) => target.dataset.action && attempt(target, () => actions[target.dataset.action](target.dataset.clip));
  return (clips) => patch(list, clips.map((clip) => item(clip, labels)));
}
