// A list that can be searched, beside the item that is open. Memories and conversations are both shown so.

import { debounced, fill, h, icon, inTurn } from "./dom.js";
import { failure } from "./parts.js";
import { go, here, route } from "./route.js";

const PAGE = 50;
const LARGEST_PAGE = 1000;
const CLOSED = { open: "", in: "", tab: "" };

export const backLink = (label) => h("a.back", { href: here(CLOSED) }, icon("back"), label);

/**
 * `source` has `filters`, the keys of the address that narrow the list; `fetch(filters, offset, limit)`, which gives
 * `items` and `next_offset`; `row(item)`, which gives its `params` and `content`; `isOpen(item, params)`;
 * `nothing(filters)`; and `pane(params)`.
 */
export function splitView(label, heading, tools, source) {
  let [isTyping, isStepping, opened, filled] = [false, false, undefined, undefined];
  const ask = () => {
    if (!isTyping || !search.isConnected) return;
    isTyping = false;
    go(here({ query: search.value }), { replace: true });
  };
  const askSoon = debounced(ask, 80);
  const oninput = () => {
    isTyping = list.element.inert = true; // these rows answer an older question
    askSoon();
  };
  const onkeydown = async (event) => {
    if (!["Enter", "ArrowDown"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    const asked = search.value;
    ask();
    await list.settled();
    if (search.value === asked && document.activeElement === search) step(0, event.key === "Enter");
  };
  const about = { type: "search", placeholder: "Search", "aria-label": "Search", "aria-keyshortcuts": "/" };
  const search = h("input", { ...about, oninput, onkeydown, onblur: ask });
  const list = rows(source, () => isTyping);
  const pane = h("div.pane", { tabindex: -1 });
  const run = inTurn();
  const box = h("div.search", icon("search"), search, h("kbd", "/"));
  const header = h("header", h("div.heading", heading), box, h("div.filters", tools));
  const element = h("div.split", h("section.list", { "aria-label": label }, header, list.element), pane);
  list.element.addEventListener("click", (event) => event.target.closest(".row[aria-current]") && pane.focus());

  function update({ stale, place }) {
    const { params } = route();
    if (!isTyping) search.value = params.query ?? "";
    element.classList.toggle("has-open", Boolean(params.open));
    const filters = Object.fromEntries(source.filters.map((key) => [key, params[key]]));
    return Promise.all([list.update(filters, stale, place?.rows), open(params)]);
  }

  /** Until the item has come the pane's content is inert, so that no key acts on the one before. */
  function open(params) {
    const wanted = params.open && `${params.in} ${params.open}`;
    if (opened !== wanted) {
      pane.firstChild?.setAttribute("inert", "");
      if (!wanted) list.element.querySelector(`[data-key="${CSS.escape(opened)}"]`)?.focus({ preventScroll: true });
      else if (!isStepping || !list.element.checkVisibility()) pane.focus();
    }
    opened = wanted;
    return run(async () => {
      const content = await source.pane(params).catch(failure);
      if (opened !== wanted) return;
      fill(pane, content);
      if (filled !== `${wanted} ${params.tab}`) {
        pane.scrollTop = 0;
        pane.querySelector("li[aria-current]")?.scrollIntoView({ block: "start" });
      }
      filled = `${wanted} ${params.tab}`;
    });
  }

  function step(by, isToRead = false) {
    const all = list.element.inert ? [] : [...list.element.querySelectorAll(".row")];
    const row = all[by ? all.findIndex((it) => it.ariaCurrent) + by : 0];
    if (!row) return;
    row.focus();
    isStepping = true;
    go(row.hash, { replace: Boolean(opened) });
    isStepping = false;
    if (isToRead) pane.focus();
  }

  /** In a narrow window the open item covers the list. */
  function focusSearch() {
    if (!search.checkVisibility()) go(here(CLOSED));
    search.focus();
    search.select();
  }
  return { element, update, step, search: focusSearch };
}

/** Pages are fetched as the end of the list comes into view, so its cost does not grow with the store. */
function rows(source, isTyping) {
  const element = h("div.rows");
  const run = inTurn();
  let [filters, items, next, loading] = [null, [], null, null];

  function load(offset, limit) {
    next = null;
    loading = run(async ({ isLast }) => {
      const page = await source.fetch(filters, offset, limit).catch((error) => ({ error }));
      if (!isLast()) return;
      [items, next] = page.error ? [[], null] : [[...items.slice(0, offset), ...page.items], page.next_offset];
      if (page.error) fill(element, failure(page.error));
      else show();
      [element.inert, loading] = [isTyping(), null];
    });
  }

  function show() {
    const { params } = route();
    const shown = items.map(source.row);
    const current = shown[items.findIndex((item) => source.isOpen(item, params))];
    const link = (row) => {
      const attributes = {
        href: here(row.params),
        "data-key": `${row.params.in} ${row.params.open}`,
        "aria-current": row === current && "true",
        tabindex: row === (current ?? shown[0]) ? 0 : -1,
      };
      return h("a.row", attributes, row.content);
    };
    fill(element, shown.length ? shown.map(link) : source.nothing(filters));
    nearEnd.disconnect();
    if (next) nearEnd.observe(element.lastElementChild);
  }

  const more = ([entry]) => entry.isIntersecting && next && load(next, PAGE);
  const nearEnd = new IntersectionObserver(more, { root: element, rootMargin: "600px" });
  const pagesFor = (count) => Math.min(LARGEST_PAGE, Math.max(PAGE, count));

  async function settled() {
    while (loading) await loading;
  }

  function update(wanted, stale, atLeast = 0) {
    if (JSON.stringify(wanted) !== JSON.stringify(filters)) {
      [filters, items, element.scrollTop, element.inert] = [wanted, [], 0, true];
      load(0, pagesFor(atLeast));
    } else if (stale) load(0, pagesFor(Math.max(atLeast, items.length)));
    else if (items.length) show();
    if (!loading) element.inert = isTyping();
    return settled();
  }
  return { element, update, settled };
}

/** The server counts code points, where a string's own indices count UTF-16 units. */
export function highlighted({ snippet, highlights }) {
  const points = [...snippet];
  const edges = [0, ...highlights.flat(), points.length];
  return edges.slice(1).map((end, at) => {
    const part = points.slice(edges[at], end).join("");
    return at % 2 ? h("mark", part) : part.replace(/\*\*|`/g, "");
  });
}
