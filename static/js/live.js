// Keeping part of a page up to date by fetching the page again.
import { NO_CONNECTION, causeOf, showConnection } from "./api.js";
import { byId, patch, sleep } from "./dom.js";

let asked = 0;

export async function refresh(id) {
  const turn = ++asked;
  try {
    const request = fetch(location.href, { signal: AbortSignal.timeout(15_000) });
    const response = await request.catch(() => Promise.reject(new Error(NO_CONNECTION)));
    if (!response.ok || response.redirected) throw new Error(causeOf(response.redirected ? 401 : response.status));
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (turn !== asked) return; // a later answer is on its way, or already shown
    const focused = document.activeElement.id;
    patch(byId(id), [...page.getElementById(id).childNodes]);
    if (document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true }); // its row has moved
    showConnection(null);
  } catch (error) {
    showConnection(error);
  }
}

export async function keepFresh(id, everyMs) {
  for (;;) {
    await sleep(everyMs);
    if (!document.hidden) await refresh(id);
  }
}
