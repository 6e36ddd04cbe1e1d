import { api, attempt } from "./api.js";
import { byId } from "./dom.js";

const dialog = byId("delete");
const button = dialog.querySelector(".destroy");

async function deleteClip() {
  await api(button.dataset.url, { method: "DELETE" });
  location.replace(button.dataset.then);
}

byId("ask-delete").addEventListener("click", () => dialog.showModal());
button.addEventListener("click", () => attempt(button, deleteClip, dialog.querySelector(".notice")));
