import { NO_CONNECTION, causeOf, csrfHeader } from "./api.js";
import { chosen, setUpChoices } from "./choices.js";
import { byId, element } from "./dom.js";
import { keepFresh } from "./live.js";

const form = byId("choices");
let line = Promise.resolve(); // one file at a time, so that the first is being analysed while the rest upload
let unfinished = 0;

function send(body, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest(); // fetch does not report upload progress
    request.open("POST", "/api/clips");
    request.responseType = "json";
    for (const [name, value] of Object.entries(csrfHeader())) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onload = () =>
      request.status === 200 ? resolve(request.response) : reject(new Error(causeOf(request.status, request.response)));
    request.onerror = () => reject(new Error(`The upload broke off. ${NO_CONNECTION}`));
    request.onabort = () => reject(signal.reason);
    signal.onabort = () => request.abort();
    request.send(body);
  });
}

function upload(file, row) {
  const show = (detail, action, bar) =>
    row.replaceChildren(element("div.stack", {}, element("strong.clipped", {}, file.name), bar, detail), action);
  const fail = (cause) =>
    show(element("span.cause", {}, cause), element("button", { onclick: () => upload(file, row) }, "Try again"));
  if (!form.reportValidity()) return fail("Not sent. Say what to look for, then try again.");

  const body = chosen(form);
  body.append("file", file);
  const stop = new AbortController();
  const note = element("span.hint", { ariaLive: "off" }, "Waiting");
  const bar = element("progress", { value: 0, ariaLabel: `Upload of ${file.name}` });
  const cancel = element("button.quiet", {}, "Cancel");
  cancel.onclick = () => {
    stop.abort(new Error("Cancelled."));
    fail("Cancelled.");
  };
  const onProgress = (share) => {
    bar.value = share;
    cancel.hidden = share === 1;
    note.textContent = share < 1 ? `${Math.floor(share * 100)}% of ${(file.size / 1e6).toFixed(1)} MB` : "Checking the file";
  };
  show(note, cancel, bar);

  unfinished += 1;
  line = line.then(async () => {
    const started = await send(body, onProgress, stop.signal).catch((error) => {
      if (!stop.signal.aborted) fail(error.message);
    });
    unfinished -= 1;
    if (!started) return;
    const href = `/analyses/${started.analysis}`;
    show(element("span.hint", {}, "Uploaded and queued"), element("a.button", { href }, "Open"));
    if (byId("uploads").children.length === 1) location.assign(href);
  });
}

function add(files) {
  for (const file of files) upload(file, byId("uploads").appendChild(element("li.card")));
}

byId("files").addEventListener("change", ({ target }) => {
  add([...target.files]);
  target.value = "";
});
// The whole page takes a drop: a near miss would otherwise open the file in place of the page.
addEventListener("dragover", (event) => {
  event.preventDefault();
  byId("dropzone").classList.add("over");
});
addEventListener("dragleave", () => byId("dropzone").classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  byId("dropzone").classList.remove("over");
  add(event.dataTransfer.files);
});
addEventListener("beforeunload", (event) => {
  if (unfinished) event.preventDefault();
});

const nameModel = () => (byId("chosen-model").textContent = form.elements.model.value);
form.addEventListener("change", nameModel);
addEventListener("pageshow", nameModel);
form.addEventListener("submit", (event) => event.preventDefault());
setUpChoices(form);
keepFresh("worker", 4000);
