// The dialog that corrects a clip's time and place.
import { api, attempt } from "../api.js";
import { byId, patch, say } from "../dom.js";
import { fieldTime, stepItem, zoneName } from "./times.js";

export function placeWords({ place, latitude, longitude }) {
  return [place, latitude !== null && `${latitude}, ${longitude}`].filter(Boolean).join(" · ");
}

/** Gives a function that opens it for a clip. */
export function setUpOriginDialog(onSaved) {
  const dialog = byId("origin");
  const form = dialog.querySelector("form");
  const problem = form.querySelector("[role=alert]");
  const { recorded_at, latitude, longitude, place } = form.elements;
  let url, shownTime;

  const send = (button, options) =>
    attempt(button, async () => {
      await api(url, options);
      await onSaved();
      dialog.close();
    }, problem);

  form.onsubmit = (event) => {
    event.preventDefault();
    const number = (input) => (input.value ? input.valueAsNumber : null);
    const json = { place: place.value, latitude: number(latitude), longitude: number(longitude) };
    // The field drops fractions of a second, so a time that was not touched is not sent.
    if (recorded_at.value !== shownTime) json.recorded_at = recorded_at.value ? new Date(recorded_at.value).toISOString() : null;
    send(event.submitter, { method: "PATCH", json });
  };
  byId("restore-origin").onclick = ({ currentTarget }) => send(currentTarget, { method: "DELETE" });

  return async (clip) => {
    url = `/api/clips/${clip}/origin`;
    const origin = await api(url);
    recorded_at.value = origin.recorded_at ? fieldTime(origin.recorded_at) : "";
    shownTime = recorded_at.value;
    [place.value, latitude.value, longitude.value] = [origin.place, origin.latitude ?? "", origin.longitude ?? ""];
    say(byId("time-hint"), `In your time zone, ${zoneName}. ${origin.time_source_words || "Not known yet"}.`);
    say(byId("place-hint"), origin.place_source_words && `${origin.place_source_words}.`);
    patch(byId("origin-history"), origin.history.map(stepItem));
    byId("origin-history").hidden = byId("restore-origin").hidden = !origin.history.length;
    say(problem, "");
    dialog.showModal();
  };
}
