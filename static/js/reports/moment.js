// On the result page: Share offers the moment at which the player is paused.
import { byId } from "../dom.js";

byId("share-link").addEventListener("click", ({ currentTarget }) => {
  const { paused, ended, currentTime } = byId("video");
  currentTarget.search = paused && !ended && currentTime >= 1 ? `?t=${Math.floor(currentTime)}` : "";
});
