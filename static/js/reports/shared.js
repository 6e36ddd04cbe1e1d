// The page behind a link: waiting for its videos, and seeking them.
import { say, sleep } from "../dom.js";

const PREPARING = 202;

async function whenReady(video) {
  const notice = video.parentElement.querySelector(".notice");
  const ask = () => fetch(video.src, { headers: { Range: "bytes=0-0" } }).catch(() => null);
  let answer;
  video.hidden = true;
  while (!(answer = await ask()) || answer.status === PREPARING) {
    say(notice, answer ? "The video is being prepared, and will appear here." : "The server cannot be reached. Trying again…");
    await sleep(2000 + 200 * videos.length);
  }
  say(notice, !answer.ok && "The video is not available.");
  video.hidden = !answer.ok;
  if (answer.ok) video.load();
}

const videos = document.querySelectorAll("video");
for (const video of videos) {
  // After a correction, the video is made again, so this can also happen while it plays.
  let tries = 3;
  video.onerror = () => tries-- > 0 && whenReady(video);
  if (video.error) video.onerror();
}

for (const link of document.querySelectorAll("[data-t]")) {
  link.onclick = (event) => {
    event.preventDefault();
    const video = link.closest("article").querySelector("video");
    video.currentTime = Number(link.dataset.t);
    video.scrollIntoView({ block: "center" });
  };
}

// Going back must not bring up a page whose link has been revoked since.
window.onpageshow = ({ persisted }) => persisted && location.reload();
document.querySelector("[aria-current=time]")?.closest("article:not(:only-of-type)")?.scrollIntoView();
