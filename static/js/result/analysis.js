// What the page knows of an analysis, kept up to date. It fires "change", and "select".
import { api, showConnection } from "../api.js";
import { sleep } from "../dom.js";
import { capitalised } from "../format.js";
import { Frames } from "./frames.js";
import { CERTAINTIES, certaintyOf } from "./marks.js";

const POLL_MS = 1000;
const RETRY_MS = 1500;
const isActive = (status) => status === "queued" || status === "running";

export class Analysis extends EventTarget {
  modelEvents = new Map();
  events = new Map(); // as corrected, without the rejected
  rejected = new Map();
  review = { history: [], reviewed_elsewhere: [] };
  spans = new Map();
  seq = 0;
  #reviewed = [];
  #reviewsAsked = 0;
  #selectedId;
  #streamedTo_s = 0;
  #streaming = true;
  #polling = false;
  #pollNow;
  #problems = {};

  constructor({ state, calibration, own_labels, event_names, bones }) {
    super();
    Object.assign(this, { state, calibration, bones, ownLabels: own_labels, names: new Map(event_names) });
    this.url = `/api/analyses/${state.id}`;
    this.frames = new Frames(this.url, (error) => this.#changed("frames", error));
  }

  get summary() {
    const { main_action, cpr } = this.#reviewed.length ? this.review : this.state.summary;
    return { ...this.state.summary, main_action, cpr };
  }

  get selected() {
    return this.events.get(this.#selectedId) ?? this.rejected.get(this.#selectedId);
  }

  select(id) {
    this.#selectedId = id;
    this.dispatchEvent(new Event("select"));
  }

  /** True until the job has ended and its last event has arrived, so that "nothing found" is never said early. */
  get active() {
    return isActive(this.state.status) || this.#streaming;
  }

  get analysed_s() {
    return Math.max(this.state.analysed_s, this.#streamedTo_s);
  }

  get duration_s() {
    return Math.max(this.summary.clip.duration_s, this.analysed_s);
  }

  nameOf(label) {
    if (this.ownLabels.includes(label)) return label;
    return this.names.get(label) ?? capitalised(label.replaceAll("_", " "));
  }

  /** Lower is more urgent. */
  urgencyOf(label) {
    const rank = [...this.names.keys()].indexOf(label);
    return rank < 0 ? this.names.size : rank;
  }

  /** The certainty of the firmest event with this label, or undefined without one. */
  statusOf(label, events = [...this.events.values()]) {
    const found = events.filter((event) => event.label === label).map(certaintyOf);
    return CERTAINTIES.find((certainty) => found.includes(certainty));
  }

  /** Resolves once the events so far are here, and goes on following the job. */
  async load() {
    this.#streaming = isActive(this.state.status);
    const [timeline, review] = await Promise.all([this.#insist(`${this.url}/timeline`), this.#insist(`${this.url}/review`)]);
    this.#takeReview(review);
    this.#take(timeline);
    if (this.#streaming) this.#listen();
    this.poll();
  }

  async loadReview() {
    const asked = ++this.#reviewsAsked;
    const review = await this.#insist(`${this.url}/review`);
    if (asked === this.#reviewsAsked) this.#takeReview(review);
  }

  /** The queue position, the summary and the playback copy change without a batch, so they are asked for. */
  async poll(state = this.state) {
    this.state = state;
    this.#changed();
    if (this.#polling) return;
    this.#polling = true;
    while (isActive(this.state.status) || isActive(this.state.playback.status)) {
      await Promise.race([sleep(POLL_MS), new Promise((resolve) => (this.#pollNow = resolve))]);
      this.state = await this.#insist(this.url);
      if (this.#reviewed.length) await this.loadReview();
      this.#changed();
    }
    this.#polling = false;
  }

  async #insist(url) {
    for (;;) {
      try {
        const answer = await api(url);
        this.#changed("http", null);
        return answer;
      } catch (error) {
        this.#changed("http", error);
        await sleep(RETRY_MS);
      }
    }
  }

  #listen() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/analyses/${this.state.id}?after=${this.seq}`);
    socket.onopen = () => this.#changed("socket", null);
    socket.onmessage = ({ data }) => {
      const batch = JSON.parse(data);
      this.frames.add(batch.frames);
      this.#streamedTo_s = batch.frames.at(-1)?.t ?? this.#streamedTo_s;
      this.#streaming = isActive(batch.status);
      this.#take(batch);
      if (!this.#streaming) this.#pollNow?.();
    };
    socket.onclose = () => {
      if (!this.#streaming) return;
      this.#changed("socket", new Error("The live connection is lost."));
      setTimeout(() => this.#listen(), RETRY_MS);
    };
  }

  #take({ seq, events, spans }) {
    this.seq = seq;
    for (const event of events) this.modelEvents.set(event.id, event);
    for (const span of spans) this.spans.set(`${span.person} ${span.start_s}`, span);
    this.#merge();
  }

  #takeReview(review) {
    this.review = review;
    this.#reviewed = [...review.events, ...review.rejected].filter((event) => event.review);
    this.#merge();
  }

  /** The socket has the model's latest word, so only the events that people touched are taken from the review. */
  #merge() {
    [this.events, this.rejected] = [new Map(this.modelEvents), new Map()];
    for (const event of this.#reviewed) {
      this.events.delete(event.id);
      (event.review.mark === "rejected" ? this.rejected : this.events).set(event.id, event);
    }
    this.#changed();
  }

  #changed(source, problem) {
    if (source) {
      this.#problems[source] = problem;
      showConnection(Object.values(this.#problems).find(Boolean));
    }
    this.dispatchEvent(new Event("change"));
  }
}
