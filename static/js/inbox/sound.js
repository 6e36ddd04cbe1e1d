// The sound for an urgent event. Whether it is wanted is remembered in this browser.

const KEY = "onscene-sound";
const TONES_HZ = [880, 660, 880];
const TONE_S = 0.18;

let audio;
let listener = () => {};

const wanted = () => localStorage.getItem(KEY) === "on";
/** Browsers keep a page silent until somebody has clicked in it. */
const state = () => (!wanted() ? "off" : audio?.state === "running" ? "on" : "blocked");

async function wake() {
  if (wanted()) {
    audio ??= Object.assign(new AudioContext(), { onstatechange: () => listener(state()) });
    listener(state());
    await audio.resume();
  }
  listener(state());
}

export function chime() {
  if (state() !== "on") return;
  TONES_HZ.forEach((frequency, index) => {
    const start = audio.currentTime + index * TONE_S;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.4, start).exponentialRampToValueAtTime(0.01, start + TONE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + TONE_S);
  });
}

export async function toggleSound() {
  localStorage.setItem(KEY, state() === "on" ? "off" : "on");
  await wake();
  chime();
}

export function onSoundChange(show) {
  listener = show;
  show(state());
}

for (const name of ["click", "storage"]) addEventListener(name, wake);
wake();
