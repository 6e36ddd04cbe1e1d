// Sending one file in parts, over a link that may drop at any moment.
import { api, causeOf, csrfHeader } from "./api.js";
import { crc32 } from "./crc32.js";
import { sleep } from "./dom.js";

// A drop loses the part in flight, so parts are sized to take a few seconds on whatever link there is.
const [LEAST_PART_BYTES, FIRST_PART_BYTES, MOST_PART_BYTES] = [64 * 1024, 256 * 1024, 16 * 1024 * 1024];
const PART_MS = 4000;
const STALLED_MS = 30_000;
const CHECKING_MS = 300_000; // the server reads the whole file before it answers
const LONGEST_WAIT_MS = 10_000;
const NO_ANSWER = [0, 408, 502, 503, 504];

class Dropped extends Error {}
class OutOfStep extends Error {}

/** With XMLHttpRequest, because fetch does not report upload progress. */
function request(method, url, { body, signal, onProgress, patienceMs = STALLED_MS }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const call = new XMLHttpRequest();
    let stalled;
    const watch = () => {
      clearTimeout(stalled);
      stalled = setTimeout(() => call.abort(), patienceMs);
    };
    call.open(method, url);
    call.responseType = "json";
    for (const [name, value] of Object.entries(csrfHeader())) call.setRequestHeader(name, value);
    call.upload.onprogress = ({ loaded }) => {
      watch();
      onProgress?.(loaded);
    };
    call.onloadend = () => {
      clearTimeout(stalled);
      if (call.status === 200 && call.response) resolve(call.response);
      else if (call.status === 409) reject(new OutOfStep());
      else if (NO_ANSWER.includes(call.status)) reject(new Dropped());
      else reject(new Error(causeOf(call.status, call.response)));
    };
    signal.onabort = () => call.abort();
    watch();
    call.send(body);
  });
}

export class Transfer {
  upload = null; // as the server last described it
  #stop = new AbortController();
  #partBytes = FIRST_PART_BYTES;
  #drops = 0;

  /**
   * A resumed upload keeps the choices that it began with, unless `replaceChoices`.
   * `report` gets the bytes sent, and "comparing", "sending", "lost" or "checking".
   */
  constructor(file, choices, replaceChoices, report) {
    Object.assign(this, { file, choices, replaceChoices, report });
  }

  get cancelled() {
    return this.#stop.signal.aborted;
  }

  cancel() {
    this.#stop.abort();
    // If this does not get through, the upload is listed as interrupted until the server clears it away.
    if (this.upload) api(`/api/uploads/${this.upload.id}`, { method: "DELETE" }).catch(() => {});
  }

  /** Resolves to the clip. It outwaits any drop, and throws only when it is refused or cancelled. */
  async run() {
    for (;;) {
      try {
        this.upload = this.upload ? await this.#call("GET", `/${this.upload.id}`) : await this.#findOrBegin();
        while (this.upload.received < this.file.size) await this.#sendPart();
        this.report(this.file.size, "checking");
        const body = this.replaceChoices ? this.choices : null;
        return await this.#call("POST", `/${this.upload.id}/finish`, { body, patienceMs: CHECKING_MS });
      } catch (error) {
        if (this.cancelled || !(error instanceof Dropped || error instanceof OutOfStep)) throw error;
        if (error instanceof Dropped) this.report(this.upload?.received ?? 0, "lost");
        this.#partBytes = Math.max(this.#partBytes / 4, LEAST_PART_BYTES);
        await sleep(Math.min(500 * 2 ** this.#drops++, LONGEST_WAIT_MS));
      }
    }
  }

  #call(method, path, options) {
    return request(method, `/api/uploads${path}`, { signal: this.#stop.signal, ...options });
  }

  /** Recorders give different files one name and one size, so only the bytes can tell. */
  async #findOrBegin() {
    const { name, size } = this.file;
    for (const begun of await this.#call("GET", "")) {
      if (begun.name !== name || begun.size !== size) continue;
      this.report(0, "comparing");
      if ((await crc32(this.file.slice(0, begun.received))) === begun.crc32) return begun;
    }
    return this.#call("POST", "", { body: new URLSearchParams([...this.choices, ["name", name], ["size", size]]) });
  }

  async #sendPart() {
    const { id, received } = this.upload;
    // Read first: a memory card that was pulled out would otherwise look like a dropped link, for ever.
    const body = await this.file.slice(received, received + this.#partBytes).arrayBuffer().catch(() => {
      throw new Error("The file can no longer be read. Choose it again to go on.");
    });
    const onProgress = (bytes) => this.report(received + bytes, "sending");
    const startMs = performance.now();
    onProgress(0);
    this.upload = await this.#call("PUT", `/${id}?offset=${received}`, { body, onProgress });
    const quick = performance.now() - startMs < PART_MS;
    this.#partBytes = Math.min(Math.max(this.#partBytes * (quick ? 2 : 0.5), LEAST_PART_BYTES), MOST_PART_BYTES);
    this.#drops = 0;
  }
}
