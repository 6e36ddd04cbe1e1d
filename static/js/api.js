// Calling the API as the signed-in user.
import { byId, say } from "./dom.js";

export const csrfHeader = () => ({ "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value });

export const NO_CONNECTION = "The server cannot be reached.";

export function causeOf(status, body) {
  if (status === 401) return "You are signed out. Reload the page to sign in.";
  if (status === 413 && !body) return "The file is larger than the server accepts.";
  return body?.detail ?? `The server answered with error ${status}.`;
}

/** Resolves to the answer's JSON, or throws an Error whose message can be shown. */
export async function api(path, { method = "GET", body, json } = {}) {
  const headers = { ...csrfHeader(), ...(json && { "Content-Type": "application/json" }) };
  const request = { method, headers, body: json ? JSON.stringify(json) : body, signal: AbortSignal.timeout(30_000) };
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(NO_CONNECTION)));
  if (!response.ok) throw new Error(causeOf(response.status, await response.json().catch(() => null)));
  return response.status === 204 ? null : response.json();
}

/** Do what a button asks: once at a time, with a failure shown in `notice`. */
export async function attempt(button, action, notice = byId("problem")) {
  button.disabled = true;
  say(notice, "");
  try {
    await action();
  } catch (error) {
    say(notice, error.message);
    notice.scrollIntoView({ block: "center" });
  } finally {
    button.disabled = false;
  }
}

/** A page that has stopped updating must say so, or it would pass for a quiet scene. */
export function showConnection(error) {
  say(byId("connection"), error && `${error.message} This page may be out of date. Trying again…`);
}
