// Where the panel is, kept in the address as `#/view?key=value`, so that Back and reloading work.

export function route() {
  const [, view = "memories", query = ""] = location.hash.match(/^#\/(\w+)\??(.*)$/) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(view, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
}

/** This view, with some of its parameters changed. */
export function here(changes) {
  const { view, params } = route();
  return href(view, { ...params, ...changes });
}

/** The address of a memory. The list beside it keeps its filters. */
export function memoryHref({ name, scope }) {
  const open = { open: name, in: scope, tab: "" };
  return route().view === "memories" ? here(open) : href("memories", open);
}

export function go(address, { replace = false } = {}) {
  if (replace) location.replace(address);
  else location.hash = address;
}
