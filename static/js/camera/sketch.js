// The picture on which ground points and the corners of zones are placed, by pointer or by keyboard.
import { Drawing } from "../drawing.js";
import { labelColour } from "../theme.js";

const KEY_MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const letter = (index) => String.fromCharCode(65 + index);

export function setUpSketch(canvas, video, clip, onPlace) {
  let cross = [clip.width / 2, clip.height / 2];
  let marks = { points: [], zones: [] };

  function show(latest = marks) {
    marks = latest;
    const drawing = new Drawing(canvas, clip);
    drawing.context.drawImage(video, 0, 0, drawing.width, drawing.height);
    for (const zone of marks.zones) {
      drawing.zone(zone);
      for (const corner of zone.pixels) drawing.dot(corner, labelColour("danger_zone"));
    }
    const colour = labelColour("other");
    const pixels = marks.points.map((point) => point.pixel);
    pixels.forEach((pixel, index) => {
      for (const anchor of pixels.slice(0, Math.min(index, 2))) drawing.line([anchor, pixel], colour, { dash: [4, 4], width: 1 });
    });
    pixels.forEach((pixel, index) => {
      drawing.tag(pixel, letter(index), colour);
      drawing.dot(pixel, colour);
    });
    if (canvas.matches(":focus-visible")) {
      drawing.line([[cross[0], 0], [cross[0], clip.height]], "#fff", { width: 1 });
      drawing.line([[0, cross[1]], [clip.width, cross[1]]], "#fff", { width: 1 });
    }
  }

  const place = (pixel) => onPlace(pixel.map((value) => Math.round(value * 10) / 10));
  canvas.onclick = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    place([((clientX - left) / width) * clip.width, ((clientY - top) / height) * clip.height]);
  };
  canvas.onkeydown = (event) => {
    if (event.key === "Enter") place(cross);
    if (!(event.key in KEY_MOVES)) return;
    event.preventDefault();
    const step = event.shiftKey ? 1 : clip.width / 64;
    const limits = [clip.width, clip.height];
    cross = cross.map((value, axis) => Math.min(Math.max(value + step * KEY_MOVES[event.key][axis], 0), limits[axis]));
    show();
  };
  canvas.onfocus = canvas.onblur = () => show();
  new ResizeObserver(() => show()).observe(canvas);
  return show;
}
