// The list of memories, with search and filters, beside the one that is open.

import { get, store } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { create } from "./editor.js";
import { heading, marks, memoryPane } from "./memory.js";
import { KINDS, TYPES } from "./memory-form.js";
import { button, empty, scopeBadge, select, sentence } from "./parts.js";
import { go, here, href, route } from "./route.js";
import { highlighted, splitView } from "./split.js";

const SOURCE = {
  filters: ["query", "scope", "category", "type", "kind"],
  fetch: (filters, offset, limit) => get("panel/memories", { ...filters, offset, limit }),
  pane: async (params) => (params.open ? memoryPane(params) : welcome()),
  row,
  isOpen: ({ name, scope }, params) => name === params.open && scope === (params.in ?? scope),
  nothing,
};

const write = () => create({ scope: route().params.scope, category: route().params.category });

export function memoriesView() {
  const filter = (key, values) => {
    const onchange = (event) => go(here({ [key]: event.target.value }), { replace: true });
    return select({ "aria-label": `Filter by ${key}`, onchange }, [["", `Any ${key}`], ...values]);
  };
  const filters = { type: filter("type", TYPES), kind: filter("kind", KINDS) };
  const title = h("h1");
  const add = button("New", write, { icon: "plus", class: "primary", "aria-keyshortcuts": "n" });
  const view = splitView("Memories", [title, add], Object.values(filters), SOURCE);
  const update = (reason) => {
    const { params } = route();
    for (const [key, control] of Object.entries(filters)) control.value = params[key] ?? "";
    fill(title, [params.scope, params.category].filter(Boolean).join(" / ") || "All memories");
    return view.update(reason);
  };
  return { ...view, update };
}

function welcome() {
  if (store.shelves.some((shelf) => Object.keys(shelf.categories).length)) {
    const keys = "`↑` and `↓` move through the list, `/` searches, and `?` shows every key.";
    return empty("memories", "Choose a memory", keys);
  }
  if (store.waiting) {
    const inbox = h("a", { href: href("inbox") }, "Open the Inbox");
    return empty("inbox", "Nothing approved yet", "What your agents have proposed waits for you.", inbox);
  }
  const text =
    "Run `memjog install`, and then type `/memjog suggest` in your agent. It reads your instructions and past conversations, and proposes what to keep.";
  return empty("memories", "Nothing remembered yet", text, button("Write a memory", write, { icon: "plus" }));
}

function row(memory) {
  const isHit = memory.highlights?.length > 0;
  const text = isHit ? highlighted(memory) : sentence(memory.preview);
  const repeats = (isHit ? memory.snippet : memory.preview) === heading(memory);
  const signs = [memory.surfaces.length > 0 && icon("bolt"), memory.rules.length > 0 && icon("rule")];
  const content = [
    h("strong", memory.pinned && icon("pin"), h("span", repeats ? text : sentence(heading(memory)))),
    !repeats && h("p", text),
    h("div.meta", scopeBadge(memory.scope), h("span.name", memory.name), marks(memory), signs),
  ];
  return { params: { open: memory.name, in: memory.scope }, content };
}

function nothing({ query, ...others }) {
  const isNarrowed = Object.values(others).some(Boolean);
  const widen = isNarrowed && h("a", { href: href("memories", { query }) }, "Look in all memories");
  if (query) return empty("search", "No match", "Try other or fewer words.", widen);
  return empty("memories", "No memories here", "Press `n` to write one.", widen);
}
