// The keyboard. A control with `aria-keyshortcuts` answers to its key.

import { h } from "./dom.js";
import { dialog } from "./parts.js";
import { go, href } from "./route.js";

const KEYS = [
  ["/", "Search"],
  ["↑ ↓ j k", "Previous or next memory"],
  ["n", "New memory"],
  ["e", "Edit"],
  ["m", "Move or rename"],
  ["Delete", "Forget"],
  ["u", "Undo what was just done"],
  ["Ctrl Enter", "Save"],
  ["1 … 6", "Go to a view"],
];

export function showKeys() {
  const row = ([keys, meaning]) =>
    h(
      "div",
      h("dt", meaning),
      h(
        "dd",
        keys.split(" ").map((key) => h("kbd", key)),
      ),
    );
  dialog({ title: "Keys", body: h("dl.keys", KEYS.map(row)) });
}

export function listenToKeys(views) {
  addEventListener("keydown", (event) => {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented;
    const action = !isTaken && !document.querySelector("dialog") && actionFor(event, views);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

function actionFor({ key, target }, views) {
  if (target.type === "search" && ["ArrowDown", "Enter"].includes(key)) return () => step(0);
  if (target.matches("input, textarea, select")) return key === "Escape" && (() => target.blur());
  const arrows = target.closest(".pane") ? {} : { ArrowDown: 1, ArrowUp: -1 };
  const by = { j: 1, k: -1, ...arrows }[key];
  if (by && document.querySelector(".row")) return () => step(by);
  if (key === "?") return showKeys;
  if (key === "u") return () => document.querySelector('#toasts [data-key="Undo"]')?.click();
  if (views[key - 1]) return () => go(href(views[key - 1]));
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (control?.closest("[inert]")) return null;
  return control && (() => (control.matches("input") ? control.select() : control.click()));
}

function step(by) {
  const rows = [...document.querySelectorAll(".row")];
  const from = rows.includes(document.activeElement) ? document.activeElement : rows.find((row) => row.ariaCurrent);
  const row = rows[by && from ? rows.indexOf(from) + by : 0];
  if (row) {
    row.focus();
    go(row.hash, { replace: true });
  }
}
