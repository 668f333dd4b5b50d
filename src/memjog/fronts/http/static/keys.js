// The keyboard. A control with `aria-keyshortcuts` answers to its key.

import { dialog, isDialogOpen } from "./dialogs.js";
import { h } from "./dom.js";
import { go, href } from "./route.js";

const KEYS = [
  ["/", "Search"],
  ["↑ ↓ j k", "Previous or next in the list"],
  ["n", "New memory"],
  ["e", "Edit"],
  ["m", "Move or rename"],
  ["Delete", "Forget"],
  ["u", "Undo what was just done"],
  ["Ctrl Enter", "Save"],
  ["1 … 8", "Go to a view"],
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

/** `shown()` gives the view on show. One with a list has `search()` and `step(by)`. */
export function listenToKeys(views, shown) {
  addEventListener("keydown", (event) => {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented;
    const action = !isTaken && !isDialogOpen() && actionFor(event, views, shown);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

function actionFor({ key, target, repeat }, views, shown) {
  if (target.matches("input, textarea")) return key === "Escape" && (() => target.blur());
  if (key === "/") return () => search(shown);
  if (target.matches("select")) return key === "Escape" && (() => target.blur());
  const arrows = target.closest(".pane") ? {} : { ArrowDown: 1, ArrowUp: -1 };
  const by = { j: 1, k: -1, ...arrows }[key];
  if (by && shown().step) return () => shown().step(by);
  if (repeat) return null;
  if (key === "?") return showKeys;
  if (key === "u") return () => document.querySelector('#toasts [data-key="Undo"]')?.click();
  if (views[key - 1]) return () => go(href(views[key - 1]));
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  return control && !control.closest("[inert]") && (() => control.click());
}

/** It works in every view, or the words that follow it would be run as shortcuts. */
function search(shown) {
  if (!shown().search) go(href("memories"));
  shown().search();
}
