// The job's status, with Cancel and Retry.
import { api, attempt } from "../api.js";
import { byId, say } from "../dom.js";
import { capitalised, clock, duration, percent } from "../format.js";

function describe({ status, position, progress, left_s, worker, cause, analysed_s }) {
  const rest = analysed_s ? `Nothing after ${clock(analysed_s)} was analysed.` : "Nothing was analysed.";
  if (status === "failed") return `The analysis failed. ${cause} ${rest}`;
  if (status === "cancelled") return `The analysis was cancelled. ${rest}`;
  if (status === "done") return "";
  if (worker === "absent") return "No worker is running. The clip is kept, and is analysed when one starts.";
  if (status === "queued" && worker === "starting") return "Waiting for the worker to load the model.";
  if (status === "queued") return position > 1 ? `Waiting: number ${position} in line.` : "Waiting: next in line.";
  return `Analysing: ${percent(progress)}${left_s === null ? "" : `, about ${duration(Math.ceil(left_s))} left`}.`;
}

export function setUpJob(analysis) {
  const post = (action) => api(`${analysis.url}/${action}`, { method: "POST" });
  const [cancel, retry] = [byId("cancel"), byId("retry")];
  cancel.onclick = () => attempt(cancel, async () => void analysis.poll(await post("cancel")));
  retry.onclick = () => attempt(retry, async () => location.assign(`/analyses/${(await post("retry")).analysis}`));

  return () => {
    const { state } = analysis;
    const ended = state.status === "failed" || state.status === "cancelled";
    say(byId("status"), capitalised(state.status));
    byId("status").className = `status ${state.status}`;
    say(byId("job-text"), describe(state));
    byId("job").hidden = state.status === "done";
    byId("job").classList.toggle("danger", state.status === "failed" || (!ended && state.worker === "absent"));
    byId("job").classList.toggle("warning", state.status === "cancelled");
    Object.assign(byId("job-progress"), { value: state.progress, hidden: state.status !== "running" });
    [cancel.hidden, retry.hidden] = [ended, !ended];
  };
}
