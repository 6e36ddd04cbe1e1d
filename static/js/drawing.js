// Drawing over a picture, in the clip's own pixels.
import { INK, fontFamily, labelColour, rem } from "./theme.js";

export class Drawing {
  /** Clears the canvas and matches it to the screen, so that lines and text are sharp at any size. */
  constructor(canvas, clip) {
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    this.scale = this.width / clip.width;
    this.textPx = Math.min(Math.max(this.width / 62, 10), 1.2 * rem());
    this.tags = [];
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `600 ${this.textPx}px ${fontFamily}`;
    this.context.textBaseline = "middle";
    this.context.lineJoin = "round";
  }

  /** A dark edge keeps the line visible on any background. */
  line(points, colour, { closed = false, dash = [], width = 2, fill = false } = {}) {
    const { context } = this;
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x * this.scale, y * this.scale);
    if (closed) context.closePath();
    if (fill) {
      context.fillStyle = `${colour}33`;
      context.fill();
    }
    context.setLineDash(dash);
    for (const [style, lineWidth] of [["#0008", width + 1.5], [colour, width]]) {
      Object.assign(context, { strokeStyle: style, lineWidth }).stroke();
    }
  }

  box([x1, y1, x2, y2], colour, options) {
    this.line([[x1, y1], [x2, y1], [x2, y2], [x1, y2]], colour, { closed: true, ...options });
  }

  dot([x, y], colour, radius = 4) {
    this.context.beginPath();
    this.context.arc(x * this.scale, y * this.scale, radius, 0, 2 * Math.PI);
    this.context.setLineDash([]);
    Object.assign(this.context, { fillStyle: colour, strokeStyle: INK, lineWidth: 1.5 }).fill();
    this.context.stroke();
  }

  /** Text beside a box or above a point, where it covers no earlier tag. With no such place, `short` is tried. */
  tag([x1, y1, , y2 = y1], text, colour, short = null) {
    const [width, height] = [this.context.measureText(text).width + 8, this.textPx * 1.45];
    const left = Math.max(Math.min(x1 * this.scale - 1, this.width - width), 0);
    const [above, below] = [y1 * this.scale - height - 1, y2 * this.scale + 1];
    const tops = [above, below, above - height - 1, below + height + 1].map((y) => Math.min(Math.max(y, 0), this.height - height));
    const covers = (top) => (tag) => left < tag.right && tag.left < left + width && Math.abs(top - tag.top) < height;
    const free = tops.find((candidate) => !this.tags.some(covers(candidate)));
    if (free === undefined && short) return this.tag([x1, y1, x1, y2], short, colour);
    const top = free ?? y1 * this.scale;
    this.tags.push({ left, top, right: left + width });
    this.context.beginPath();
    this.context.roundRect(left, top, width, height, 3);
    Object.assign(this.context, { fillStyle: colour }).fill();
    Object.assign(this.context, { fillStyle: INK }).fillText(text, left + 4, top + height / 2 + 0.5);
  }

  zone({ name, pixels }) {
    const colour = labelColour("danger_zone");
    this.line(pixels, colour, { closed: true, fill: true, dash: [8, 4], width: 1.5 });
    if (name) this.tag(pixels.reduce((a, b) => (b[1] < a[1] ? b : a)), name, colour);
  }
}
