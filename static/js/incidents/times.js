// Dates and times, in the viewer's time zone.
import { element } from "../dom.js";

const DAY = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

export const localTime = (time) => new Date(time).toLocaleString(undefined, DAY);
export const exactTime = (time) => new Date(time).toLocaleString(undefined, { ...DAY, second: "2-digit", timeZoneName: "short" });
export const timeOfDay = (time) => new Date(time).toLocaleTimeString(undefined, { hourCycle: "h23" });
export const zoneName = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** As a datetime-local field takes it. */
export function fieldTime(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** One step of a history. */
export const stepItem = ({ text, by, at }) => element("li", {}, `${text} `, element("span.muted", {}, `· ${by}, ${localTime(at)}`));
