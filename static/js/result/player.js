// The video and its controls. It fires "time" when the position changes.
import { api, attempt } from "../api.js";
import { byId, say } from "../dom.js";
import { capitalised, clock, percent } from "../format.js";
import { certaintyOf } from "./marks.js";
import { drawOverlay } from "./overlay.js";

// While the job runs, playing stops just short of the last labels and goes on once there are this many more.
const HOLD_WITHIN_S = 0.15;
const RESUME_WITH_S = 1.5;
const KEY_STEPS_S = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -1, ArrowUp: 1 };
const LAYERS = ["boxes", "skeletons", "saliency"];

export class Player extends EventTarget {
  #video = byId("video");
  #shown_s = 0; // of the picture on screen, which lags currentTime during a seek
  #followsLabels = true; // until the user chooses to go past them
  #waitsForLabels = !matchMedia("(prefers-reduced-motion: reduce)").matches; // so it starts by itself

  constructor(analysis) {
    super();
    this.analysis = analysis;
    const video = this.#video;
    const onPicture = (_, { mediaTime }) => {
      this.#shown_s = mediaTime;
      this.#keepBehindLabels();
      this.#draw();
      video.requestVideoFrameCallback(onPicture);
    };
    video.requestVideoFrameCallback(onPicture);
    for (const name of ["play", "pause", "seeking", "loadeddata", "error"]) video.addEventListener(name, () => this.#update());
    analysis.addEventListener("change", () => this.#update());
    new ResizeObserver(() => this.#draw()).observe(byId("picture"));
    this.#setUpControls();
  }

  get time_s() {
    return this.#video.currentTime;
  }

  seek(t) {
    this.#waitsForLabels = false;
    this.#followsLabels = t < this.analysis.analysed_s;
    this.#video.currentTime = Math.max(t, 0);
    this.#draw();
  }

  /** Seek, and bring the picture into view. */
  show(t) {
    this.seek(t + 0.001); // a time rounded down would show the frame before
    byId("player").scrollIntoView({ block: "nearest" });
  }

  pause() {
    this.#waitsForLabels = false;
    this.#video.pause();
  }

  /** To the next speed on offer: faster (1) or slower (-1). */
  changeSpeed(direction) {
    const speed = byId("speed");
    speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + direction, 0), speed.length - 1);
    speed.onchange();
  }

  /** The labels know each frame's own time, which matters where the rate varies. */
  #stepFrame(direction) {
    this.pause();
    const labelled_s = this.analysis.frames.beside(this.time_s, direction);
    this.seek(labelled_s === undefined ? this.time_s + direction / Number(byId("player").dataset.fps) : labelled_s + 0.001);
  }

  #setUpControls() {
    const video = this.#video;
    byId("frame-back").onclick = () => this.#stepFrame(-1);
    byId("frame-forward").onclick = () => this.#stepFrame(1);
    byId("speed").onchange = () => (video.defaultPlaybackRate = video.playbackRate = Number(byId("speed").value));
    byId("play").onclick = byId("picture").onclick = () => {
      this.#followsLabels &&= !this.#waitsForLabels;
      this.#waitsForLabels = false;
      if (video.paused) this.#play();
      else video.pause();
    };
    byId("seek").oninput = ({ target }) => this.seek(target.valueAsNumber);
    byId("seek").onkeydown = (event) => {
      if (!(event.key in KEY_STEPS_S)) return;
      event.preventDefault();
      this.seek(this.time_s + KEY_STEPS_S[event.key]);
    };
    byId("sound").onchange = ({ target }) => (video.muted = !target.checked);
    for (const name of LAYERS) byId(`show-${name}`).onchange = () => this.#draw();
    byId("fullscreen").hidden = !document.fullscreenEnabled;
    byId("fullscreen").onclick = () =>
      document.fullscreenElement ? document.exitFullscreen() : byId("player").requestFullscreen();
    const convert = byId("video-notice").querySelector("button");
    convert.onclick = () =>
      attempt(convert, async () => {
        const state = await api(`${this.analysis.url}/video`, { method: "POST" });
        video.removeAttribute("src");
        video.load();
        this.analysis.poll(state);
      });
  }

  #play() {
    this.#video.play().catch(() => {}); // a browser may refuse to start by itself; the button is still there
  }

  #keepBehindLabels() {
    const ahead_s = this.analysis.analysed_s - this.time_s;
    const { active } = this.analysis;
    if (this.#waitsForLabels && this.#video.readyState && (!active || ahead_s >= RESUME_WITH_S)) {
      this.#waitsForLabels = false;
      this.#play();
    } else if (active && this.#followsLabels && !this.#video.paused && ahead_s < HOLD_WITHIN_S) {
      this.#waitsForLabels = true;
      this.#video.pause();
    }
  }

  #update() {
    const video = this.#video;
    const { status, progress, cause } = this.analysis.state.playback;
    if (status === "done" && !video.hasAttribute("src")) video.src = `${this.analysis.url}/video`;
    const text = {
      queued: "The video is waiting to be prepared. Labels do not wait for it.",
      running: `Preparing the video: ${percent(progress)}. Labels do not wait for it.`,
      failed: `The video could not be prepared. ${cause}`,
      done: video.error && "This browser could not play the video.",
    }[status];
    const notice = byId("video-notice");
    notice.hidden = !text;
    say(notice.querySelector("p"), text);
    notice.querySelector("button").hidden = status === "queued" || status === "running";
    byId("play").ariaLabel = video.paused ? "Play" : "Pause";
    this.#keepBehindLabels();
    this.#draw();
  }

  #draw() {
    const { analysis } = this;
    const t = this.#shown_s;
    const frame = analysis.frames.at(t);
    const segmented = analysis.frames.at(t, "saliency");
    if (segmented) this.#offerSaliency();
    drawOverlay(byId("overlay"), analysis, frame, {
      boxes: byId("show-boxes").checked,
      skeletons: byId("show-skeletons").checked,
      saliency: byId("show-saliency").checked && segmented?.saliency,
    });

    const now = [...analysis.events.values()].filter((event) => event.start_s <= t + 0.002 && t <= event.end_s);
    const shownLabels = now.filter((event) => event.label === frame?.action || certaintyOf(event) === "confirmed");
    const [action] = shownLabels.map((event) => event.label).sort((a, b) => analysis.urgencyOf(a) - analysis.urgencyOf(b));
    const status = analysis.statusOf(action, now);
    const badge = byId("action-badge");
    say(badge, status && `${capitalised(status)}: ${analysis.nameOf(action)}`);
    badge.className = `chip ${status}`;
    badge.dataset.label = action;
    say(byId("gap-badge"), this.#whyNoLabels(t, frame));

    const position = `${clock(this.time_s)} / ${clock(analysis.duration_s)}`;
    say(byId("time"), position);
    Object.assign(byId("seek"), { max: analysis.duration_s, value: this.time_s, ariaValueText: position });
    this.dispatchEvent(new Event("time"));
  }

  /** A model that segments motion finds no people, so its switch takes the place of theirs. */
  #offerSaliency() {
    for (const name of LAYERS) byId(`show-${name}`).parentElement.hidden = name !== "saliency";
  }

  /** A picture without boxes must not pass for a picture without people. */
  #whyNoLabels(t, frame) {
    const { active, analysed_s, state, summary } = this.analysis;
    if (active && this.#waitsForLabels) return "Waiting for labels";
    if (active && t >= analysed_s && !frame) return "Not analysed yet";
    const stillToCome = (gap) => active && gap.start_s >= state.analysed_s;
    const gap = summary.gaps.find((span) => span.start_s <= t && t < span.end_s && !stillToCome(span));
    if (gap) return `Not analysed: ${gap.cause}`;
    return frame ? "" : t < analysed_s ? "Loading labels" : "Not analysed";
  }
}
