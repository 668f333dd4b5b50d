// The server's tree of a memory's Markdown, as elements.

import { h } from "./dom.js";
import { notice } from "./parts.js";
import { memoryHref } from "./route.js";

const TAGS = new Set("p blockquote ul ol li pre code em strong s hr br table thead tbody tr th td".split(" "));

/** Without `links`, the text is no memory's, and so what it links to is none either. */
export function markdown({ tree, links, is_too_long: isTooLong }) {
  if (isTooLong) {
    const why = notice("This text is too long to lay out quickly, so it is shown just as it is written.");
    return h("div.prose", why, h("pre.plain", tree[0].children));
  }
  const places = new Map(links);
  const build = (node) => {
    if (typeof node === "string") return node;
    const children = node.children.map(build);
    if (node.url) return h("a", { href: node.url, target: "_blank", rel: "noopener noreferrer" }, children);
    if (node.memory && links) return link(node.memory, places.get(node.memory), children);
    if (/^h[1-6]$/.test(node.tag)) return h(`h${Math.min(6, Number(node.tag[1]) + 1)}`, children);
    return h(TAGS.has(node.tag) ? node.tag : "span", { start: node.start }, children);
  };
  return h("div.prose", tree.map(build));
}

/** `place` is null for a link that leads nowhere, and undefined for one that was not looked up. */
function link(target, place, children) {
  if (place === null) return h("span.dead", { title: `There is no memory named ${target}` }, children);
  const [scope, name] = place ?? ["", target];
  return h("a", { href: memoryHref({ name, scope }) }, children);
}
