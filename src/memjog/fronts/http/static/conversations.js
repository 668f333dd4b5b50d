// Past conversations: searching them, reading one, and saving what was said as a memory.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { create } from "./editor.js";
import { ago, badge, button, complain, copy, counted, empty, sentence } from "./parts.js";
import { here } from "./route.js";
import { backLink, highlighted, splitView } from "./split.js";

const SPEAKERS = {
  person: "You",
  agent: "The agent",
  plan: "The agent's plan",
  summary: "A summary",
  commit: "A commit",
};
const DEEDS = { ran: "Ran", failed: "Failed", refused: "Refused", error: "Error", changed: "Changed", read: "Read" };

export function conversationsView() {
  const status = h("small", { role: "status" });
  let again;

  /** The server reads transcripts for a moment at a time, so this asks until none is left. */
  async function fetch({ query }, offset, limit) {
    const { results, unread, notes } = await get("panel/conversations", {
      query,
      limit: Math.min(1000, offset + limit),
    });
    fill(status, unread ? `Still reading ${counted(unread, "conversation")}…` : sentence(notes.join(" ")));
    clearTimeout(again);
    if (unread) again = setTimeout(() => status.isConnected && view.update({ stale: true }), 300);
    return { items: results.slice(offset), next_offset: results.length === offset + limit ? results.length : null };
  }
  const source = { filters: ["query"], fetch, row, nothing, pane };
  const view = splitView("Conversations", h("h1", "Conversations"), status, source);
  return view;
}

function row(found) {
  const content = [
    h("strong", h("span", found.title || "Untitled")),
    found.snippet !== found.title && h("p", highlighted(found)),
    h("div.meta", badge(found.host), h("span.name", found.branch), h("small", ago(found.at))),
  ];
  return { params: { open: found.ref }, content };
}

function nothing({ query }) {
  if (query) return empty("search", "No match", "Try other or fewer words.");
  return empty("conversations", "No conversations yet", "Those that your agents hold in this project show here.");
}

async function pane({ open: ref, tab: from }) {
  if (!ref) return empty("conversations", "Choose a conversation", "Search for what was said or done, with any agent.");
  const excerpt = await get("panel/conversation", { ref: from ?? ref });
  const turn = (label, to) => to && h("a.button", { href: here({ tab: to }), "data-key": label }, label);
  const resume = button("Copy the command to resume it", () => copy(excerpt.resume), { class: "quiet" });
  return h(
    "article",
    { "data-ref": excerpt.ref },
    backLink("Conversations"),
    h(
      "div.crumbs",
      badge(excerpt.host),
      h("span.name", excerpt.branch),
      ago(excerpt.at),
      h("div.tools", excerpt.resume && resume),
    ),
    h("h1", excerpt.title || "Untitled"),
    turn("Earlier", excerpt.earlier),
    h(
      "ol.passages",
      excerpt.passages.map((it) => passage(it, it.ref === ref)),
    ),
    turn("Later", excerpt.later),
  );
}

function passage({ kind, text, ref }, isFound) {
  const attributes = { class: kind, "data-ref": ref, "aria-current": isFound && "true" };
  if (!SPEAKERS[kind]) return h("li.deed", attributes, badge(DEEDS[kind] ?? kind), h("pre", text));
  // Keeping the selection lets the button save only the part that is marked.
  const options = {
    class: "quiet",
    icon: "memories",
    "data-key": `save ${ref}`,
    onmousedown: (event) => event.preventDefault(),
  };
  const save = button(
    "Save this as a memory",
    (event) => remember(ref, event.target.closest("li")).catch(complain),
    options,
  );
  return h("li.said", attributes, h("header", h("strong", SPEAKERS[kind]), save), h("p", sentence(text)));
}

/** A passage beside the one that was asked for may be cut short, so it is fetched whole. */
async function remember(ref, element) {
  const marked = getSelection();
  let content = element.contains(marked.anchorNode) && String(marked).trim();
  content ||= (await get("panel/conversation", { ref })).passages.find((it) => it.ref === ref).text;
  create({}, { typed: { content } });
}
