import { api, attempt } from "./api.js";
import { chosen, setUpChoices } from "./choices.js";
import { byId, element } from "./dom.js";
import { keepFresh } from "./live.js";
import { Transfer } from "./transfer.js";

const form = byId("choices");
let line = Promise.resolve(); // one file at a time, so that the first is being analysed while the rest upload
let unfinished = 0;

const shareOf = (bytes, size) => `${Math.floor((bytes / size) * 100)}% of ${(size / 1e6).toFixed(1)} MB`;

function show(row, name, detail, actions, bar) {
  const text = element("div.stack", {}, element("strong.clipped", {}, name), bar, detail);
  row.replaceChildren(text, element("div.actions", {}, actions));
}

/** The server has part of this file, but a page cannot open a file by itself. */
function showInterrupted({ id, name, size, received }) {
  const row = byId("uploads").appendChild(element("li.card", { id: `upload-${id}` }));
  const resume = element("button", { onclick: () => byId("files").click() }, "Resume");
  const discard = element("button.quiet", {}, "Discard");
  discard.onclick = () => attempt(discard, () => api(`/api/uploads/${id}`, { method: "DELETE" }).then(() => row.remove()));
  const note = element("span.hint", {}, `Not analysed: stopped at ${shareOf(received, size)}. Choose the file again to go on.`);
  show(row, name, note, [resume, discard], element("progress", { value: received / size, ariaLabel: `Upload of ${name}` }));
}

function showUploaded(row, file, { analysis, repeated, name, incident }, askedIncident) {
  const elsewhere = askedIncident && incident !== Number(askedIncident) ? " It stays in the other incident that it is in." : "";
  const text = repeated ? `Your team already has this file, as ${name}. It is queued again as asked.${elsewhere}` : "Uploaded and queued";
  const href = `/analyses/${analysis}`;
  show(row, file.name, element("span.hint", {}, text), element("a.button", { href }, "Open"));
  if (!repeated && byId("uploads").children.length === 1) location.assign(href);
}

function upload(file, row, again = false) {
  const fail = (cause) => {
    const retry = element("button", { onclick: () => upload(file, row, true) }, "Try again");
    show(row, file.name, element("span.cause", {}, cause), retry);
  };
  if (!form.reportValidity()) return fail("Not sent. Say what to look for, then try again.");

  const choices = chosen(form);
  const note = element("span.hint", { ariaLive: "off" }, "Waiting");
  const bar = element("progress", { value: 0, ariaLabel: `Upload of ${file.name}` });
  const cancel = element("button.quiet", {}, "Cancel");
  const transfer = new Transfer(file, choices, again, (bytes, state) => {
    byId(`upload-${transfer.upload?.id}`)?.remove();
    bar.value = bytes / file.size || 0;
    cancel.hidden = state === "checking";
    note.className = state === "lost" ? "cause" : "hint";
    note.textContent = {
      comparing: "Comparing with the part that the server has",
      sending: shareOf(bytes, file.size),
      lost: "No connection. The upload goes on by itself when it is back.",
      checking: "Checking the file",
    }[state];
  });
  cancel.onclick = () => {
    transfer.cancel();
    fail("Cancelled.");
  };
  show(row, file.name, note, cancel, bar);

  unfinished += 1;
  line = line.then(async () => {
    const uploaded = await transfer.run().catch((error) => {
      if (!transfer.cancelled) fail(error.message);
    });
    unfinished -= 1;
    if (uploaded) showUploaded(row, file, uploaded, choices.get("incident"));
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
line = api("/api/uploads").then((uploads) => uploads.forEach(showInterrupted), () => {}); // keepFresh reports a lost server
