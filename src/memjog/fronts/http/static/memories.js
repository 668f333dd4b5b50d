// The list of memories, with search and filters, beside the one that is open.

import { get, store } from "./api.js";
import { debounced, fill, h, icon, inTurn } from "./dom.js";
import { KINDS, TYPES, create } from "./editor.js";
import { heading, marks, memoryPane } from "./memory.js";
import { button, empty, failure, scopeBadge, select, sentence } from "./parts.js";
import { go, here, href, route } from "./route.js";

const PAGE = 50;
const LARGEST_PAGE = 1000;
const FILTERS = ["query", "scope", "category", "type", "kind"];

export function memoriesView() {
  const narrow = (changes) => go(here(changes), { replace: true });
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    "aria-keyshortcuts": "/",
    oninput: debounced(() => search.isConnected && narrow({ query: search.value }), 80),
  });
  const filter = (key, values) =>
    select({ "aria-label": `Filter by ${key}`, onchange: (event) => narrow({ [key]: event.target.value }) }, [
      ["", `Any ${key}`],
      ...values,
    ]);
  const filters = { type: filter("type", TYPES), kind: filter("kind", KINDS) };
  const title = h("h1");
  const list = rows();
  const pane = h("div.pane", { tabindex: -1 });
  const run = inTurn();
  const header = h(
    "header",
    h("div.heading", title, button("New", create, { icon: "plus", class: "primary", "aria-keyshortcuts": "n" })),
    h("div.search", icon("search"), search, h("kbd", "/")),
    h("div.filters", Object.values(filters)),
  );
  const element = h("div.split", h("section.list", { "aria-label": "Memories" }, header, list.element), pane);
  let opened;

  function update({ stale }) {
    const { params } = route();
    if (document.activeElement !== search) search.value = params.query ?? "";
    for (const [key, control] of Object.entries(filters)) control.value = params[key] ?? "";
    fill(title, [params.scope, params.category].filter(Boolean).join(" / ") || "All memories");
    element.classList.toggle("has-open", Boolean(params.open));
    list.update(Object.fromEntries(FILTERS.map((key) => [key, params[key]])), stale);
    open(params);
  }

  /** Until the memory has come the pane is inert, so that no key acts on the one before. */
  function open(params) {
    const wanted = `${params.in} ${params.open}`;
    if (opened !== wanted) Object.assign(pane, { scrollTop: 0, inert: true });
    opened = wanted;
    run(async () => {
      fill(pane, params.open ? await memoryPane(params).catch(failure) : welcome());
      pane.inert = opened !== wanted;
    });
  }
  return { element, update };
}

function welcome() {
  if (store.shelves.some((shelf) => Object.keys(shelf.categories).length)) {
    return empty(
      "memories",
      "Choose a memory",
      "`↑` and `↓` move through the list, `/` searches, and `?` shows every key.",
    );
  }
  const text =
    "Write the first one here, or ask your agent to remember something. `memjog import` brings in what your agents already know, and `memjog install` connects them.";
  return empty("memories", "Nothing remembered yet", text, button("Write a memory", create, { icon: "plus" }));
}

/** Pages are fetched as the end of the list comes into view, so its cost does not grow with the store. */
function rows() {
  const element = h("div.rows");
  const run = inTurn();
  let [filters, items, next] = [null, [], null];

  function load(offset, limit) {
    next = null;
    run(async ({ isLast }) => {
      try {
        const page = await get("panel/memories", { ...filters, offset, limit });
        items = [...items.slice(0, offset), ...page.items];
        if (isLast()) next = page.next_offset;
        show();
      } catch (error) {
        fill(element, failure(error));
      }
    });
  }

  function show() {
    const tabStop = items.find(isOpen) ?? items[0];
    fill(element, items.length ? items.map((memory) => row(memory, memory === tabStop)) : nothing(filters));
    nearEnd.disconnect();
    if (next) nearEnd.observe(element.lastElementChild);
  }

  const more = ([entry]) => entry.isIntersecting && next && load(next, PAGE);
  const nearEnd = new IntersectionObserver(more, { root: element, rootMargin: "600px" });

  function update(wanted, stale) {
    if (JSON.stringify(wanted) !== JSON.stringify(filters)) {
      [filters, element.scrollTop] = [wanted, 0];
      load(0, PAGE);
    } else if (stale) load(0, Math.min(LARGEST_PAGE, Math.max(PAGE, items.length)));
    else if (items.length) show();
  }
  return { element, update };
}

function isOpen(memory) {
  const { params } = route();
  return memory.name === params.open && memory.scope === (params.in ?? memory.scope);
}

function row(memory, isTabStop) {
  const attributes = {
    href: here({ open: memory.name, in: memory.scope }),
    "data-key": `${memory.scope} ${memory.name}`,
    "aria-current": isOpen(memory) && "true",
    tabindex: isTabStop ? 0 : -1,
  };
  const isHit = memory.highlights?.length > 0;
  const text = isHit ? highlighted(memory) : sentence(memory.preview);
  const repeats = (isHit ? memory.snippet : memory.preview) === heading(memory);
  return h(
    "a.row",
    attributes,
    h("strong", memory.pinned && icon("pin"), h("span", repeats ? text : sentence(heading(memory)))),
    !repeats && h("p", text),
    h(
      "div.meta",
      scopeBadge(memory.scope),
      h("span.name", memory.name),
      marks(memory),
      memory.surfaces.length > 0 && icon("bolt"),
    ),
  );
}

/** The server counts code points, where a string's own indices count UTF-16 units. */
function highlighted({ snippet, highlights }) {
  const points = [...snippet];
  const edges = [0, ...highlights.flat(), points.length];
  return edges.slice(1).map((end, at) => {
    const part = points.slice(edges[at], end).join("");
    return at % 2 ? h("mark", part) : part.replace(/\*\*|`/g, "");
  });
}

function nothing({ query, ...others }) {
  const isNarrowed = Object.values(others).some(Boolean);
  const widen = isNarrowed && h("a", { href: href("memories", { query }) }, "Look in all memories");
  if (query) return empty("search", "No match", "Try other or fewer words.", widen);
  return empty("memories", "No memories here", "Press `n` to write one.", widen);
}
