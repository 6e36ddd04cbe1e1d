// The CPR card.
import { axis, draw, seekOnClick, timeAxis } from "../charts.js";
import { byId, element, patch, say } from "../dom.js";
import { capitalised, clock, duration, fromTo, percent } from "../format.js";
import { labelColour, rem, themeColour } from "../theme.js";

const BAND = [100, 120];
const LONG_PAUSE_S = 10;

function figures(cpr, assumed) {
  const [first_s] = cpr.compressions_s;
  const known = (value, format, note) => (value === null || value === undefined ? ["–", "not measured"] : [format(value), note]);
  return [
    ["Rate", ...known(cpr.rate_per_min, (rate) => String(Math.round(rate)), assumed ? "a minute, if the timing is right" : "a minute")],
    ["Time in band", ...(assumed ? ["–", "timing is assumed"] : known(cpr.in_band, percent, "at 100 to 120 a minute"))],
    ["Compression fraction", ...known(cpr.fraction, percent, "of the time observed")],
    ["First compression", ...known(first_s, duration, "after the clip starts")],
  ].map(([term, value, note]) =>
    element("div", {}, element("dt", {}, term), element("dd", {}, element("strong", {}, value), element("span.hint", {}, note))),
  );
}

function breaksOf(cpr) {
  const pauses = cpr.pauses.map((span) => ({ ...span, name: "Pause", long: span.end_s - span.start_s > LONG_PAUSE_S }));
  const unseen = cpr.not_observed.map((span) => ({ ...span, name: "Not observed" }));
  return [...pauses, ...unseen].sort((a, b) => a.start_s - b.start_s);
}

function breakItem(span) {
  const text = `${span.name} ${fromTo(span)} · ${duration(span.end_s - span.start_s)}${span.long ? " · over 10 s" : ""}`;
  return element("li", {}, element(span.long ? "button.long" : "button", { dataset: { t: span.start_s } }, text));
}

function drawRates(chart, cpr, breaks, assumed) {
  // A null ends the line, so that no rate is drawn across a pause or across time out of view.
  const cuts = breaks.map((span) => ({ t: (span.start_s + span.end_s) / 2, rate_per_min: null }));
  const points = [...cpr.rates, ...cuts].sort((a, b) => a.t - b.t);
  const rates = cpr.rates.map((point) => point.rate_per_min);
  const range = [Math.max(points[0].t - 1, 0), points.at(-1).t + 1];
  const margin = { l: 3.2 * rem(), r: rem(), t: 4, b: 1.5 * rem(), pad: 4 };
  const area = (colour, name, place) => ({
    type: "rect", layer: "below", line: { width: 0 }, fillcolor: `${themeColour(colour)}26`, ...place,
    label: { text: name, textposition: "top left", font: { color: themeColour("muted"), size: 0.72 * rem() } },
  });
  const roomy = (span) => ((span.end_s - span.start_s) / (range[1] - range[0])) * chart.clientWidth > 6 * rem();
  const shapes = breaks.map((span) =>
    area(span.long ? "danger" : span.name === "Pause" ? "warning" : "edge", roomy(span) ? span.name : "", { yref: "paper", y0: 0, y1: 1, x0: span.start_s, x1: span.end_s }),
  );
  if (!assumed) shapes.push(area("info", "100 to 120", { xref: "paper", x0: 0, x1: 1, y0: BAND[0], y1: BAND[1] }));
  const line = {
    x: points.map((point) => point.t),
    y: points.map((point) => point.rate_per_min),
    hovertext: points.map((point) => `${Math.round(point.rate_per_min)} a minute at ${clock(point.t)}`),
    hoverinfo: "text",
    mode: "lines+markers",
    line: { color: labelColour("cpr"), width: 2.5 },
    marker: { size: 4 },
  };
  draw(chart, [line], {
    height: 12 * rem(),
    margin,
    shapes,
    xaxis: timeAxis(range, chart.clientWidth - margin.l),
    yaxis: { ...axis(), title: { text: "a minute" }, range: [Math.min(90, ...rates) - 10, Math.max(130, ...rates) + 10] },
  });
}

export function setUpCpr(analysis, player) {
  const chart = byId("cpr-chart");
  seekOnClick(chart, (t) => player.show(t));
  byId("cpr-breaks").onclick = ({ target }) => target.dataset.t && player.show(Number(target.dataset.t));

  return () => {
    const { cpr, clip } = analysis.summary;
    byId("cpr").hidden = !cpr;
    if (!cpr) return;
    const assumed = clip.timing === "assumed";
    const status = analysis.statusOf("cpr") ?? "possible";
    const breaks = breaksOf(cpr);
    say(byId("cpr-status"), capitalised(status));
    byId("cpr-status").className = `chip ${status}`;
    byId("cpr-assumed").hidden = !assumed;
    patch(byId("cpr-figures"), figures(cpr, assumed));
    const none = cpr.compressions_s.length ? "None between the first compression seen and the last." : "No compressions were counted.";
    patch(byId("cpr-breaks"), breaks.length ? breaks.map(breakItem) : [element("li.muted", {}, none)]);
    chart.hidden = !cpr.rates.length;
    if (cpr.rates.length) drawRates(chart, cpr, breaks, assumed);
  };
}
