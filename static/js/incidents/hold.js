// Putting an incident on hold, so that its clips outlast the retention period.
import { api, attempt } from "../api.js";
import { byId, say } from "../dom.js";

export function setUpHold(url, reload) {
  const [button, kept] = [byId("hold"), byId("kept")];
  const { days } = kept.dataset;
  const period = days && `${days} day${days === "1" ? "" : "s"}`;

  return (onHold) => {
    say(button, onHold ? "End the hold" : "Put on hold");
    say(kept, onHold ? "On hold: its clips are kept" : period && `Clips are deleted after ${period}`);
    button.onclick = () => {
      if (onHold && period && !confirm(`End the hold? Clips older than ${period} are then deleted within a minute.`)) return;
      attempt(button, () => api(`${url}/hold`, { method: onHold ? "DELETE" : "PUT" }).then(reload));
    };
  };
}
