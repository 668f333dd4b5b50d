// The way around: the project, the views, and each scope with its categories.

import { store } from "./api.js";
import { h, icon } from "./dom.js";
import { drafts, latest } from "./drafts.js";
import { showKeys } from "./keys.js";
import { button, complain, folderName, iconButton, number, select } from "./parts.js";
import { resume } from "./resuming.js";
import { go, href, route } from "./route.js";

const MOST_CATEGORIES = 40;
const total = (shelf) => Object.values(shelf.categories).reduce((sum, count) => sum + count, 0);

export const brand = () => h("span.brand", h("img", { src: "static/icon.svg", alt: "" }), "memjog");

export function sidebar(views) {
  const { view, params } = route();
  const counts = { memories: store.shelves.reduce((sum, shelf) => sum + total(shelf), 0), inbox: store.waiting };
  const isNarrowed = view === "memories" && params.scope;
  const entry = ([name, { title }]) =>
    link(href(name), view === name && !isNarrowed, icon(name), title, counts[name], name === "inbox" ? "due" : "");
  const group = (title, shelves) => shelves.length > 0 && [h("h2.label", title), shelves.map(scopeLinks)];
  return [
    h("header", brand()),
    projectChooser(),
    h(
      "nav",
      { "aria-label": "Views and scopes" },
      Object.entries(views).map(entry),
      unsaved(),
      group(
        "Scopes",
        store.shelves.filter((shelf) => shelf.active),
      ),
      group(
        "Agents and profiles",
        store.shelves.filter((shelf) => !shelf.active),
      ),
    ),
    h("footer", iconButton("Switch light and dark", "theme", switchTheme), iconButton("Keys", "keys", showKeys)),
  ];
}

function unsaved() {
  const found = drafts().filter((draft) => !draft.project || store.projects.includes(draft.project));
  const entry = (draft) => {
    const label = (draft.form === "create" && draft.typed.content?.trim().slice(0, 80)) || draft.title;
    const options = { icon: "edit", class: "draft", title: label, "data-key": draft.key };
    return button(label, () => resume(latest(draft)).catch(complain), options);
  };
  return found.length > 0 && [h("h2.label", "Unsaved drafts"), found.map(entry)];
}

function link(address, isCurrent, mark, title, count, className = "") {
  const attributes = {
    href: address,
    class: className,
    title,
    "data-key": address,
    "aria-current": isCurrent && "page",
  };
  return h("a", attributes, mark, h("span", title), count > 0 && h("small", number(count)));
}

function scopeLinks(shelf) {
  const { view, params } = route();
  const isChosen = view === "memories" && params.scope === shelf.name;
  const counts = new Map();
  for (const [category, count] of Object.entries(shelf.categories)) {
    const top = category.split("/")[0];
    if (top) counts.set(top, (counts.get(top) ?? 0) + count);
  }
  const category = ([name, count]) =>
    link(
      href("memories", { scope: shelf.name, category: name }),
      isChosen && params.category === name,
      null,
      name,
      count,
      "inner",
    );
  const dot = h("i", { "data-scope": shelf.name.split(":")[0] });
  return [
    link(href("memories", { scope: shelf.name }), isChosen && !params.category, dot, shelf.name, total(shelf)),
    (isChosen || (shelf.active && counts.size <= 6)) && [...counts].slice(0, MOST_CATEGORIES).map(category),
  ];
}

function projectChooser() {
  const names = store.projects.map(folderName);
  const label = (root, at) => (names.indexOf(names[at]) === names.lastIndexOf(names[at]) ? names[at] : root);
  const onchange = (event) => go(href(route().view, {}, event.target.value));
  const choices = [...store.projects.map((root, at) => [root, label(root, at)]), ["", "No project"]];
  return select({ "aria-label": "Project", "data-key": "project", value: store.project, onchange }, choices);
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
}
