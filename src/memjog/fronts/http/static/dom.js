// Building elements. Text only ever becomes text nodes; the page's policy forbids parsing it as HTML.

// Each element's handlers. One that `fill` keeps takes those of its fresh twin, which know the newer data.
const listening = new WeakMap();

/** `h("a.row", {href, onclick}, ...children)`. Children may nest in arrays, and empty ones are dropped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const { value, style, ...attributes } = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, setting] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      listening.set(element, attributes);
      element.addEventListener(name.slice(2), (event) => listening.get(element)[name](event));
    } else if (setting || setting === 0) element.setAttribute(name, setting === true ? "" : setting);
  }
  for (const name of classes) element.classList.add(name);
  for (const child of nodes(rest)) element.append(typeof child === "string" ? visible(child) : child);
  Object.assign(element.style, style);
  if (value !== undefined) element.value = value;
  return element;
}

// Tags and overrides of direction would have the person approve what they cannot read. Some flags are made of tags.
const FLAG_OR_UNSEEN = /(\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f})|[\u202d\u202e\u{e0000}-\u{e007f}]/gu;
const visible = (text) => text.replace(FLAG_OR_UNSEEN, (_, flag) => flag ?? "\ufffd");

function nodes(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

/** Change what a container holds, leaving alone what looks the same. Focus and open details stay with their `data-key`. */
export function fill(container, ...children) {
  const fresh = h("div", children);
  const keyed = (root, key) => root.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const folds = new Map([...container.querySelectorAll("details[data-key]")].map((it) => [it.dataset.key, it.open]));
  for (const details of fresh.querySelectorAll("details[data-key]")) {
    details.open = folds.get(details.dataset.key) ?? details.open;
  }
  const focused = container.contains(document.activeElement) && document.activeElement.dataset.key;
  patch(container, fresh);
  if (focused) keyed(container, focused)?.focus({ preventScroll: true });
}

/** A node that stays keeps its scrolling, the reader's selection, and the browser's hold on the reading place. */
function patch(container, fresh) {
  const [old, wanted] = [[...container.childNodes], [...fresh.childNodes]];
  for (const node of old.slice(wanted.length)) node.remove();
  wanted.forEach((node, at) => {
    if (!old[at]) container.append(node);
    else if (listening.has(node) || !node.hasChildNodes() || !node.cloneNode().isEqualNode(old[at].cloneNode())) {
      if (!node.isEqualNode(old[at])) old[at].replaceWith(node);
      else if (listening.has(node)) listening.set(old[at], listening.get(node));
    } else patch(old[at], node);
  });
}

/** Gives a function that runs tasks one at a time. Of those asked for meanwhile, only the last runs. */
export function inTurn() {
  let [queue, last] = [Promise.resolve(), null];
  return (task) => {
    const ticket = (last = Symbol());
    const isLast = () => last === ticket;
    return (queue = queue.then(() => isLast() && task({ isLast })).catch(reportError));
  };
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

const ICONS = {
  back: "M14 6l-6 6 6 6",
  block: "M12 4a8 8 0 100 16 8 8 0 000-16M6.4 6.4l11.2 11.2",
  bolt: "M13 3L5 13.5h6L10 21l9-11h-6z",
  briefing: "M4 6h16M4 12h11M4 18h6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  conversations: "M4 5h16v11H10l-4.5 4v-4H4zM8 9h8M8 12.5h5",
  edit: "M4 20l1-4.5L16 4.5l3.5 3.5-11 11zM13.5 7l3.5 3.5",
  folder: "M3.5 6.5v12h17V8.5h-9l-2-3h-6z",
  health: "M3 12h4l2.5-6.5 5 13L17 12h4",
  history: "M4 12a8 8 0 102.6-5.9L4 8.5M4 4v4.5h4.5M12 8v4.5l3 1.5",
  inbox: "M3.5 13l3-8h11l3 8v6h-17zM3.5 13h5l1 2.5h5l1-2.5h5",
  keys: "M3 7h18v11H3zM7 11h.01M12 11h.01M17 11h.01M8 14.5h8",
  memories: "M6 3.5h12V21l-6-4-6 4z",
  menu: "M4 7h16M4 12h16M4 17h16",
  pause: "M9 6v12M15 6v12",
  pin: "M9 4h6l-.5 6 3.5 4H6l3.5-4zM12 14v6",
  plus: "M12 5v14M5 12h14",
  rule: "M12 3l7.5 3v6c0 4.5-3.2 7.5-7.5 9-4.3-1.5-7.5-4.5-7.5-9V6zM9 12l2.2 2.2L15 10",
  runs: "M6 4a2 2 0 100 4 2 2 0 000-4M6 16a2 2 0 100 4 2 2 0 000-4M6 8v8M12 6h8M12 18h8M12 12h5",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13M15.5 15.5L20 20",
  skip: "M7 12h10",
  stats: "M5 20v-7M12 20V4M19 20V9",
  theme: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  undo: "M9 5L4 10l5 5M4 10h10.5a5 5 0 010 10H11",
  warning: "M12 4l9 16H3zM12 10v4.5M12 17.3v.01",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}
