// Per-frame labels near the playhead. They are fetched a window at a time, so a long clip is never loaded whole.
import { api } from "../api.js";

const WINDOW_S = 10;
const WINDOWS_KEPT = 8;
const AHEAD_S = 4;
const ROUNDING_S = 0.002; // result times are in milliseconds
const STALE_S = 0.2; // labels older than this belong to another picture
const LONGEST_STEP_S = 1; // a longer one crosses time that was not analysed
const RETRY_MS = 2000;

const indexOf = (t) => Math.floor(t / WINDOW_S);

export class Frames {
  #windows = new Map(); // index to frames in order; the one used longest ago comes first

  /** `onFetched` is called with null when a window arrives, or with the error. */
  constructor(url, onFetched) {
    Object.assign(this, { url, onFetched });
  }

  /** The labels for the picture shown at `t`, or undefined if they are not here. `key` is one that only some frames have. */
  at(t, key = "t") {
    const nearby = new Set([t - STALE_S, t + ROUNDING_S, t + AHEAD_S].map((time) => indexOf(Math.max(time, 0))));
    const frames = [...nearby].flatMap((index) => this.#window(index));
    return frames.findLast((frame) => frame.t <= t + ROUNDING_S && frame.t > t - STALE_S && key in frame);
  }

  /** The time of the frame after (1) or before (-1) the one shown at `t`, or undefined if its labels are not here. */
  beside(t, direction) {
    const shown = this.at(t);
    const frames = [...this.#windows.values()].flat().sort((a, b) => a.t - b.t);
    const next = shown && frames[frames.indexOf(shown) + direction];
    return next && Math.abs(next.t - shown.t) <= LONGEST_STEP_S ? next.t : undefined;
  }

  /** Frames for a window that is not held are dropped: they are stored, and are fetched when needed. */
  add(frames) {
    for (const [index, held] of this.#windows) {
      const known = new Set(held.map((frame) => frame.t));
      held.push(...frames.filter((frame) => indexOf(frame.t) === index && !known.has(frame.t)));
      held.sort((a, b) => a.t - b.t);
    }
  }

  #window(index) {
    const held = this.#windows.get(index);
    this.#windows.delete(index);
    this.#windows.set(index, held ?? []);
    if (this.#windows.size > WINDOWS_KEPT) this.#windows.delete(this.#windows.keys().next().value);
    if (!held) this.#fetch(index);
    return held ?? [];
  }

  async #fetch(index) {
    try {
      this.add(await api(`${this.url}/frames?start_s=${index * WINDOW_S}&end_s=${(index + 1) * WINDOW_S}`));
      this.onFetched(null);
    } catch (error) {
      setTimeout(() => {
        this.#windows.delete(index);
        this.onFetched(error);
      }, RETRY_MS);
    }
  }
}
