// What the page knows of an analysis, kept up to date. It fires "change".
import { api, showConnection } from "../api.js";
import { sleep } from "../dom.js";
import { capitalised } from "../format.js";
import { Frames } from "./frames.js";

const POLL_MS = 1000;
const RETRY_MS = 1500;
const isActive = (status) => status === "queued" || status === "running";

export class Analysis extends EventTarget {
  events = new Map();
  spans = new Map();
  seq = 0;
  #streamedTo_s = 0;
  #streaming = true;
  #polling = false;
  #problems = {};

  constructor({ state, calibration, own_labels, event_names, bones }) {
    super();
    Object.assign(this, { state, calibration, bones, ownLabels: own_labels, names: new Map(event_names) });
    this.url = `/api/analyses/${state.id}`;
    this.frames = new Frames(this.url, (error) => this.#changed("frames", error));
  }

  get summary() {
    return this.state.summary;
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

  /** "likely" if any event with this label is, otherwise "possible", or undefined without one. */
  statusOf(label, events = [...this.events.values()]) {
    const statuses = events.filter((event) => event.label === label).map((event) => event.status);
    return statuses.includes("likely") ? "likely" : statuses[0];
  }

  /** Resolves once the events so far are here, and goes on following the job. */
  async load() {
    this.#streaming = isActive(this.state.status);
    this.#take(await this.#insist(`${this.url}/timeline`));
    if (this.#streaming) this.#listen();
    this.poll();
  }

  /** The queue position, the summary and the playback copy change without a batch, so they are asked for. */
  async poll(state = this.state) {
    this.state = state;
    this.#changed();
    if (this.#polling) return;
    this.#polling = true;
    while (isActive(this.state.status) || isActive(this.state.playback.status)) {
      await sleep(POLL_MS);
      this.state = await this.#insist(this.url);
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
    };
    socket.onclose = () => {
      if (!this.#streaming) return;
      this.#changed("socket", new Error("The live connection is lost."));
      setTimeout(() => this.#listen(), RETRY_MS);
    };
  }

  #take({ seq, events, spans }) {
    this.seq = seq;
    for (const event of events) this.events.set(event.id, event);
    for (const span of spans) this.spans.set(`${span.person} ${span.start_s}`, span);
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
