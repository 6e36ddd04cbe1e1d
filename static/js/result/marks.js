// How sure an event is, and what a person did to it, in words and on a chart.
import { capitalised } from "../format.js";

export const CERTAINTIES = ["confirmed", "likely", "possible"]; // firmest first

/** As `certainty` in webapp/review/corrected.py. */
export const certaintyOf = (event) => (["confirmed", "added"].includes(event.review?.mark) ? "confirmed" : event.status);
export const doubtOf = (event) => CERTAINTIES.indexOf(certaintyOf(event));

/** The one word on its chip, which is also the chip's class. */
export const standingOf = (event) => (!event.review || event.review.mark === "trimmed" ? event.status : event.review.mark);

export function reviewWords({ review, label, start_s, end_s }) {
  const { mark, model, by } = review;
  if (mark === "rejected") return `Rejected by ${by}`;
  const done = [
    mark !== "trimmed" && (model && model.label !== label ? "relabelled" : mark),
    model && (model.start_s !== start_s || model.end_s !== end_s) && "trimmed",
  ].filter(Boolean);
  return `${capitalised(done.join(" and ") || "reviewed")} by ${by}`;
}

/** `key` is the words in the legend, and `label` gives the colour. */
export function barKindOf(event) {
  const { label } = event;
  return {
    confirmed: { key: "Confirmed or added by a person", label, outlined: true },
    likely: { label },
    possible: { key: "Possible", label, hatched: true },
  }[certaintyOf(event)];
}

export const GAP = { key: "Not analysed", label: "unknown", hatched: true };
