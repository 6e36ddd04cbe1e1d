// A control's key is its `aria-keyshortcuts`, so a key does exactly what a click does.
import { byId } from "../dom.js";

const TAKES_TEXT = "textarea, select, input:not([type=range], [type=checkbox])";
const TAKES_SPACE = "button, summary, [type=checkbox]";
const SPEED_KEYS = { "<": -1, ">": 1 };

export function setUpKeys(player) {
  addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.key === " " ? "Space" : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches(key === "Space" ? `${TAKES_TEXT}, ${TAKES_SPACE}` : TAKES_TEXT) && target.checkVisibility()) return;
    if (key in SPEED_KEYS) return player.changeSpeed(SPEED_KEYS[key]);
    const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find((node) =>
      node.ariaKeyShortcuts.toLowerCase().split(" ").includes(key.toLowerCase()),
    );
    if (!control?.checkVisibility()) return;
    event.preventDefault();
    if (!event.repeat || byId("player").contains(control)) control.click();
  });
}
