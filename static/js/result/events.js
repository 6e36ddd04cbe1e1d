// The list of events. A click shows the moment.
import { byId, element, patch, say } from "../dom.js";
import { capitalised, clock, duration, fromTo } from "../format.js";

const SHOWN_AT_FIRST = 6;
const EDGE_S = 0.5; // an event this near the start or end of what was analysed may go on beyond it

function details(event, analysis) {
  const length = duration((event.last_seen_s ?? event.end_s) - event.start_s);
  if (event.label !== "lying" || event.person === null) return event.zone ? `${event.zone}, for ${length}` : `For ${length}`;
  const cutOff = "last_seen_s" in event || event.start_s < EDGE_S || event.end_s > analysis.analysed_s - EDGE_S;
  return [
    `Down for ${cutOff ? "at least " : ""}${length}`,
    "moved" in event && (event.moved ? "moved while down" : "not seen to move"),
    "attended" in event && (event.attended ? "somebody beside them" : "nobody seen beside them"),
  ].filter(Boolean).join(" · ");
}

function item(event, analysis, pictured) {
  const picture = pictured && element("img", { src: `${analysis.url}/events/${event.id}/thumbnail`, alt: "", loading: "lazy" });
  const status = element(`span.chip.${event.status}`, {}, capitalised(event.status));
  const text = element(
    "span.event-text",
    {},
    element("span.event-head", {}, element("strong", {}, analysis.nameOf(event.label)), status),
    element("span.meta", {}, element("span", {}, fromTo(event)), event.person !== null && element("span", {}, `Person #${event.person}`)),
    element("span.hint", {}, details(event, analysis)),
    "last_seen_s" in event && element("span.last-seen", {}, `Last seen at ${clock(event.last_seen_s)}; not seen to get up`),
  );
  const dataset = { label: event.label, event: event.id };
  return element("li", {}, element("button.event.quiet", { dataset }, element("span.thumbnail", {}, picture), text));
}

export function setUpEvents(analysis, player) {
  const list = byId("events");
  const unpictured = new WeakSet(); // an event that is sent again is a new object, and may have a thumbnail by then
  const eventOf = (node) => analysis.events.get(Number(node.closest("[data-event]")?.dataset.event));
  let shown = SHOWN_AT_FIRST;

  function show() {
    // Likely before possible, so that weak hints cannot push a casualty off the short list.
    const events = [...analysis.events.values()].sort(
      (a, b) =>
        a.status.localeCompare(b.status) || analysis.urgencyOf(a.label) - analysis.urgencyOf(b.label) || a.start_s - b.start_s,
    );
    patch(list, events.slice(0, shown).map((event) => item(event, analysis, !unpictured.has(event))));
    byId("more-events").hidden = events.length <= shown;
    const none = analysis.active ? "None so far." : "None found in what was analysed.";
    say(byId("no-events"), !events.length && (analysis.analysed_s ? none : "Nothing has been analysed."));
  }

  list.addEventListener("click", ({ target }) => eventOf(target) && player.show(eventOf(target).start_s));
  list.addEventListener("error", ({ target }) => {
    unpictured.add(eventOf(target));
    target.remove();
  }, true);
  byId("more-events").onclick = () => {
    shown *= 4;
    show();
  };
  return show;
}
