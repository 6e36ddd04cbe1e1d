// What the timeline shows: a lane for gaps, one for each label with events, and one for each person.
import { capitalised, fromTo } from "../format.js";
import { GAP, barKindOf, doubtOf, standingOf } from "./marks.js";

const REJECTED = { label: "unknown", faint: true, thickness: 0.5 };

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups];
}

/** `kind` is { key, label, hatched }: the words in the legend, the label whose colour it has, and its fill. */
const bar = (span, kind, words) => ({ ...kind, start_s: span.start_s, end_s: span.end_s, text: `${words}, ${fromTo(span)}` });

export function sceneLanes(analysis) {
  const words = (event) => `${capitalised(standingOf(event))}: ${analysis.nameOf(event.label)}`;
  const events = groupBy(analysis.events.values(), (event) => event.label)
    .sort(([a], [b]) => analysis.urgencyOf(a) - analysis.urgencyOf(b))
    .map(([label, group]) => ({
      name: analysis.nameOf(label),
      // Where events overlap, the firmest are drawn last.
      bars: group.sort((a, b) => doubtOf(b) - doubtOf(a)).map((event) => bar(event, barKindOf(event), words(event))),
    }));
  const rejected = [...analysis.rejected.values()].map((event) => bar(event, REJECTED, words(event)));
  const gaps = analysis.summary.gaps.map((gap) => bar(gap, GAP, capitalised(gap.cause)));
  return [...events, { name: "Rejected", bars: rejected }, { name: GAP.key, bars: gaps }].filter((lane) => lane.bars.length);
}

/** The people seen between these times, with those who were down first. */
export function personLanes(analysis, [start_s, end_s]) {
  const inView = [...analysis.spans.values()].filter((span) => span.end_s >= start_s && span.start_s <= end_s);
  const wasDown = (spans) => spans.some((span) => span.label === "lying" || span.label === "last_seen");
  return groupBy(inView, (span) => span.person)
    .map(([person, spans]) => ({ person, spans, down: wasDown(spans) }))
    .sort((a, b) => b.down - a.down || a.person - b.person)
    .map(({ person, spans }) => ({
      name: `Person #${person}`,
      bars: spans.map((span) => {
        const key = capitalised(span.label.replace("_", " "));
        return bar(span, { key, label: span.label, thickness: 0.5 }, key);
      }),
    }));
}
