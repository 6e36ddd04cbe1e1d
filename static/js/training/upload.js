import { NO_CONNECTION, attempt, causeOf, csrfHeader } from "../api.js";
import { byId } from "../dom.js";

const form = byId("upload");
const bar = form.querySelector("progress");

/** With XMLHttpRequest, because fetch does not report upload progress. */
function send() {
  return new Promise((resolve, reject) => {
    const call = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    call.open("POST", form.action);
    call.setRequestHeader(...Object.entries(csrfHeader())[0]);
    call.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { hidden: false, value: loaded / total });
    call.onloadend = () => {
      bar.hidden = true;
      if (call.status === 200) resolve(call.response);
      else reject(new Error(call.status ? causeOf(call.status, call.response) : `${NO_CONNECTION} Or the zip is larger than it accepts.`));
    };
    call.send(new FormData(form));
  });
}

form.onsubmit = (submit) => {
  submit.preventDefault();
  attempt(submit.submitter, async () => location.assign((await send()).url));
};
