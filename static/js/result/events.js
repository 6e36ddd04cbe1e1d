// The list of events. A click shows the moment, and selects the event for review.
import { byId, element, patch, say } from "../dom.js";
import { capitalised, clock, duration, fromTo } from "../format.js";
import { certaintyOf, reviewWords, standingOf } from "./marks.js";

const SHOWN_AT_FIRST = 6;
const EDGE_S = 0.5; // an event this near the start or end of what was analysed may go on beyond it

// Trimming can leave the moment at which somebody was last seen outside the event.
const isLost = (event) => event.start_s <= event.last_seen_s && event.last_seen_s <= event.end_s;

function details(event, analysis) {
  const length = duration((isLost(event) ? event.last_seen_s : event.end_s) - event.start_s);
  if (event.label !== "lying" || event.person === null) return event.zone ? `${event.zone}, for ${length}` : `For ${length}`;
  const cutOff = isLost(event) || event.start_s < EDGE_S || event.end_s > analysis.analysed_s - EDGE_S;
  return [
    `Down for ${cutOff ? "at least " : ""}${length}`,
    "moved" in event && (event.moved ? "moved while down" : "not seen to move"),
    "attended" in event && (event.attended ? "somebody beside them" : "nobody seen beside them"),
  ].filter(Boolean).join(" · ");
}

function item(event, analysis, pictured) {
  const version = event.review ? `?${event.start_s}-${event.end_s}` : ""; // new times have a new picture
  const picture = pictured && element("img", { src: `${analysis.url}/events/${event.id}/thumbnail${version}`, alt: "", loading: "lazy" });
  const status = element(`span.chip.${standingOf(event)}`, {}, capitalised(standingOf(event)));
  const text = element(
    "span.event-text",
    {},
    element("span.event-head", {}, element("strong", {}, analysis.nameOf(event.label)), status),
    element("span.meta", {}, element("span", {}, fromTo(event)), event.person !== null && element("span", {}, `Person #${event.person}`)),
    element("span.hint", {}, details(event, analysis)),
    isLost(event) && element("span.last-seen", {}, `Last seen at ${clock(event.last_seen_s)}; not seen to get up`),
    event.review && element("span.reviewed", {}, reviewWords(event)),
  );
  const dataset = { label: event.label, event: event.id };
  const ariaCurrent = event === analysis.selected ? "true" : null;
  return element("li", { ariaCurrent }, element("button.event.quiet", { dataset }, element("span.thumbnail", {}, picture), text));
}

export function setUpEvents(analysis, player) {
  const card = byId("events-card");
  const unpictured = new WeakSet(); // an event that is sent again is a new object, and may have a thumbnail by then
  const idOf = (node) => Number(node.closest("[data-event]")?.dataset.event);
  const eventOf = (node) => analysis.events.get(idOf(node)) ?? analysis.rejected.get(idOf(node));
  const itemOf = (event) => item(event, analysis, !unpictured.has(event));
  let shown = SHOWN_AT_FIRST;

  function show() {
    // Likely before possible, so that weak hints cannot push a casualty off the short list.
    const isWeak = (event) => certaintyOf(event) === "possible";
    const events = [...analysis.events.values()].sort(
      (a, b) => isWeak(a) - isWeak(b) || analysis.urgencyOf(a.label) - analysis.urgencyOf(b.label) || a.start_s - b.start_s,
    );
    patch(byId("events"), events.slice(0, shown).map(itemOf));
    patch(byId("rejected-events"), [...analysis.rejected.values()].map(itemOf));
    byId("rejected").hidden = !analysis.rejected.size;
    say(byId("rejected").firstElementChild, `${analysis.rejected.size} rejected`);
    byId("more-events").hidden = events.length <= shown;
    const none = analysis.active ? "None so far." : analysis.rejected.size ? "None but the rejected." : "None found in what was analysed.";
    say(byId("no-events"), !events.length && (analysis.analysed_s ? none : "Nothing has been analysed."));
  }

  analysis.addEventListener("select", show);
  card.addEventListener("click", ({ target }) => {
    const event = eventOf(target);
    if (!event) return;
    analysis.select(event.id);
    player.show(event.start_s);
  });
  card.addEventListener("error", ({ target }) => {
    unpictured.add(eventOf(target));
    target.remove();
  }, true);
  byId("more-events").onclick = () => {
    shown *= 4;
    show();
  };
  return show;
}
