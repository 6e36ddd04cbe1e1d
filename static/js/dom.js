// Building elements. Strings become text nodes, so a user's words are never read as markup.

export const byId = (id) => document.getElementById(id);

/** element("a.button.primary", { href }, "Open"). Children that are null, false or "" are left out. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const { dataset, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  if (classes.length) node.classList.add(...classes);
  Object.assign(node.dataset, dataset);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Show `text` in `node`, or hide the node when there is none. */
export function say(node, text) {
  node.hidden = !text;
  if (node.textContent !== (text || "")) node.textContent = text || "";
}

/** Give `parent` these children, changing only what differs, so that focus, clicks and loaded images survive. */
export function patch(parent, children) {
  const withId = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));
  children.forEach((wanted, index) => {
    let present = parent.childNodes[index];
    if (present && (present.id || "") !== (wanted.id || "")) {
      present = parent.insertBefore(withId.get(wanted.id) ?? wanted, present);
    }
    if (!present) parent.append(wanted);
    else if (present.isEqualNode(wanted)) return;
    else if (present.nodeType === Node.ELEMENT_NODE && present.cloneNode().isEqualNode(wanted.cloneNode())) {
      patch(present, [...wanted.childNodes]);
    } else present.replaceWith(wanted);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
