// Building elements. Strings become text nodes, so nothing from a log is ever read as HTML.

/** `el("a.button", { href }, "Export")`. Options may be handlers (`onclick`) or CSS variables. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const options = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(options)) {
    if (value == null || value === false) continue;
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) node.style.setProperty(key, value);
    else node.setAttribute(key, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replace an element's children. Lists are flattened, and null and false left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** Text whose `quoted` words are code. */
export function prose(text) {
  return text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));
}
