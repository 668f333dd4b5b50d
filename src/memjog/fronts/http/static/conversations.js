// Past conversations: searching them, reading one, and saving what was said as a memory.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { create } from "./editor.js";
import { markdown } from "./markdown.js";
import { ago, badge, button, copy, counted, empty, sentence } from "./parts.js";
import { here } from "./route.js";
import { backLink, highlighted, splitView } from "./split.js";

const SPEAKERS = {
  person: "You",
  agent: "The agent",
  plan: "The agent's plan",
  report: "A subagent's report",
  summary: "A summary",
  commit: "A commit",
};
const DEEDS = {
  ran: "Ran",
  began: "Began",
  failed: "Failed",
  refused: "Refused",
  error: "Error",
  changed: "Changed",
  read: "Read",
  called: "Called",
  tasks: "Tasks",
};

export function conversationsView() {
  const status = h("small", { role: "status" });
  let isBehind = false;

  async function fetch({ query }, offset, limit) {
    const asked = { query, limit: Math.min(1000, offset + limit) };
    const { results, unread, notes } = await get("panel/conversations", asked);
    isBehind = unread > 0;
    fill(status, unread ? `Still reading ${counted(unread, "conversation")}…` : sentence(notes.join(" ")));
    return { items: results.slice(offset), next_offset: results.length === offset + limit ? results.length : null };
  }

  /** The server reads transcripts for a moment at a time, and agents add to them, so this keeps asking. */
  let again;
  async function update(reason) {
    const started = performance.now();
    await view.update(reason);
    clearTimeout(again);
    again = setTimeout(refresh, isBehind ? 300 : Math.min(20_000, 2000 + 10 * (performance.now() - started)));
  }
  function refresh() {
    if (!status.isConnected) return;
    if (document.hidden) again = setTimeout(refresh, 1000);
    else update({ stale: true });
  }

  const source = { filters: ["query"], fetch, row, isOpen, nothing, pane };
  const view = splitView("Conversations", h("h1", "Conversations"), status, source);
  return { ...view, update };
}

function row(found) {
  const content = [
    h("strong", h("span", found.title || "Untitled")),
    found.snippet !== found.title && h("p", highlighted(found)),
    h("div.meta", badge(found.host), h("span.name", found.branch), h("small", ago(found.at))),
  ];
  return { params: { open: found.ref }, content };
}

/** A ref is its conversation's key, a colon, and a place in it. */
function isOpen(found, { open = "" }) {
  return open === found.session || open.split(":")[0] === found.ref.split(":")[0];
}

function nothing({ query }) {
  if (query) return empty("search", "No match", "Try other or fewer words.");
  const text = "Start a coding agent in this project and ask it something. What you both say shows here.";
  return empty("conversations", "No conversations yet", text);
}

async function pane({ open }) {
  if (!open)
    return empty("conversations", "Choose a conversation", "Search for what was said or done, with any agent.");
  const excerpt = await get("panel/conversation", { ref: open });
  const turn = (label, to) => to && h("a.button", { href: here({ open: to }), "data-key": label }, label);
  const resume = button("Copy the command to resume it", () => copy(excerpt.resume), { class: "quiet" });
  const tools = h("div.tools", excerpt.resume && resume);
  return h(
    "article",
    { "data-ref": open },
    backLink("Conversations"),
    h("div.crumbs", badge(excerpt.host), h("span.name", excerpt.branch), ago(excerpt.at), tools),
    h("h1", excerpt.title || "Untitled"),
    turn("Earlier", excerpt.earlier),
    h(
      "ol.passages",
      excerpt.passages.map((it) => passage(it, it.ref === excerpt.ref)),
    ),
    turn("Later", excerpt.later),
  );
}

function passage({ kind, text, ref, tree }, isFound) {
  const attributes = { class: kind, "data-ref": ref, "aria-current": isFound && "true" };
  if (!SPEAKERS[kind]) return h("li.deed", attributes, badge(DEEDS[kind] ?? kind), h("pre", text));
  const remember = ({ target }) => {
    const marked = getSelection();
    const part = target.closest("li").contains(marked.anchorNode) && String(marked).trim();
    create({}, { typed: { content: part || text } });
  };
  const keepSelection = (event) => event.preventDefault();
  const options = { class: "quiet", icon: "memories", "data-key": `save ${ref}`, onmousedown: keepSelection };
  const save = button("Save this as a memory", remember, options);
  const words = tree ? markdown({ tree }) : h("div.prose", h("p.as-typed", text));
  return h("li.said", attributes, h("header", h("strong", SPEAKERS[kind]), save), words);
}
