// Where the panel is, kept in the address as `#/view?key=value`, so that Back and reloading work.

import { emit, store } from "./api.js";

const NO_PROJECT = "none";

/** `project` is undefined if the address names none, and empty for "No project". */
export function route() {
  const [, view = "memories", query = ""] = location.hash.match(/^#\/(\w+)\??(.*)$/) ?? [];
  const { project, ...params } = Object.fromEntries(new URLSearchParams(query));
  return { view, params, project: project === NO_PROJECT ? "" : project };
}

/** Each address has its project, since the same name and scope mean another memory in another one. */
export function href(view, params = {}, project = store.project) {
  const given = Object.entries({ ...params, project: project || NO_PROJECT }).filter(([, value]) => value);
  return `#/${view}?${new URLSearchParams(given)}`;
}

/** This view, with some of its parameters changed. */
export function here(changes) {
  const { view, params } = route();
  return href(view, { ...params, ...changes });
}

/** The address of a memory. The list beside it keeps its filters. One that was on trial may be in any scope by now. */
export function memoryHref({ name, scope }) {
  const open = { open: name, in: scope === "trial" ? "" : scope, tab: "" };
  return route().view === "memories" ? here(open) : href("memories", open);
}

/** The view follows before this returns, so that the very next key finds it. */
export function go(address, { replace = false } = {}) {
  if (replace || address === location.hash) history.replaceState(history.state, "", address);
  else history.pushState(null, "", address);
  emit("navigate");
}

/** Note in the address what the view is already showing. */
export function note(changes) {
  history.replaceState(history.state, "", here(changes));
}
