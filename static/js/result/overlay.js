// Boxes, labels, skeletons and saliency for one frame.
import { Drawing } from "../drawing.js";
import { clock } from "../format.js";
import { labelColour } from "../theme.js";

const SHOWS_SPEED = ["walking", "running"];
const LEAST_WIDTH_FOR_WORDS = 520; // of the picture; in a crowd on a phone, words would hide the people
const CROWD = 4;
const CONTOUR_COLOUR = "#5eead4"; // apart from the map's warm colours

export function drawOverlay(canvas, analysis, frame, { boxes, skeletons, saliency }) {
  const { clip, speeds } = analysis.summary;
  const drawing = new Drawing(canvas, clip);
  const people = frame?.people ?? [];
  if (saliency) drawSaliency(drawing, saliency);
  if (skeletons) for (const person of people) drawSkeleton(drawing, person, analysis.bones);
  if (!boxes) return;

  for (const zone of zonesOf(analysis.calibration, clip)) drawing.zone(zone);
  const cars = frame?.cars ?? [];
  for (const { box } of cars) drawing.box(box, labelColour("car"), { dash: [2, 3], width: 1 });
  for (const person of people) {
    const lost = "last_seen_s" in person;
    drawing.box(person.box, labelColour(person.label), { dash: lost ? [7, 5] : [], width: isDown(person) ? 3 : 2 });
  }
  const brief = drawing.width < LEAST_WIDTH_FOR_WORDS && people.length > CROWD;
  // People who are down come first, so that their tags get the best places.
  for (const person of [...people].sort((a, b) => isDown(b) - isDown(a))) {
    const short = isDown(person) ? null : `#${person.id}`;
    drawing.tag(person.box, (brief && short) || captionOf(person, speeds), labelColour(person.label), short);
  }
  for (const { box } of cars) drawing.tag(box, "car", labelColour("car"));
}

const isDown = (person) => person.label === "lying" || "last_seen_s" in person;

// Without the #, "7 lying" would read as a count.
function captionOf(person, speeds) {
  if ("last_seen_s" in person) return `#${person.id} last seen ${clock(person.last_seen_s)}`;
  if (person.speed_kmh === null || !SHOWS_SPEED.includes(person.label)) return `#${person.id} ${person.label}`;
  const speed = speeds === "calibrated" ? person.speed_kmh.toFixed(1) : `~${Math.round(person.speed_kmh)}`;
  return `#${person.id} ${person.label} ${speed} km/h`;
}

function drawSkeleton(drawing, { skeleton, label }, bones) {
  if (!skeleton) return;
  for (const [from, to] of bones) {
    if (skeleton[from] && skeleton[to]) drawing.line([skeleton[from], skeleton[to]], labelColour(label), { width: 1.5 });
  }
}

/** The map is a tiny picture, from clear through red to yellow, which the browser smooths as it enlarges it. */
function drawSaliency(drawing, { box, map, contour }) {
  const [columns, rows] = [map[0].length, map.length];
  const colours = [...map.join("")].flatMap((digit) => [255, 28 * digit - 20, 40, Math.min(36 * digit, 190)]);
  const cells = new OffscreenCanvas(columns + 2, rows + 2); // a clear border, so that the map fades out at its edge
  cells.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(colours), columns), 1, 1);
  const [x1, y1, x2, y2] = box.map((pixels) => pixels * drawing.scale);
  const [cellWidth, cellHeight] = [(x2 - x1) / columns, (y2 - y1) / rows];
  drawing.context.imageSmoothingQuality = "high";
  drawing.context.drawImage(cells, x1 - cellWidth, y1 - cellHeight, cells.width * cellWidth, cells.height * cellHeight);
  drawing.line(contour, CONTOUR_COLOUR, { closed: true });
}

/** A calibration's zones, in the pixels of this clip. */
export function zonesOf(calibration, clip) {
  return (calibration?.zones ?? []).map(({ name, pixels }) => ({ name, pixels: pixels.map(toClip(calibration, clip)) }));
}

export function toClip({ size }, clip) {
  const [width, height] = size ?? [clip.width, clip.height];
  return ([x, y]) => [(x * clip.width) / width, (y * clip.height) / height];
}
