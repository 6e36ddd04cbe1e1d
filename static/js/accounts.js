import { byId } from "./dom.js";

byId("copy")?.addEventListener("click", async ({ target }) => {
  byId("secret").select();
  try {
    await navigator.clipboard.writeText(byId("secret").value);
    target.textContent = "Copied";
  } catch {
    // Browsers give a page without TLS no clipboard object.
    target.textContent = document.execCommand("copy") ? "Copied" : "Copy it by hand";
  }
});

// A page that answers a form stands in the history as its section, so that a reload does not make a second token.
history.replaceState(null, "", location.pathname.startsWith("/account") ? "/account" : location.href.replace(/\/(link|deactivate)$/, ""));
