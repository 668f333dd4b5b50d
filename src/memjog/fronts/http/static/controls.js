// Controls whose `value` is a list, for the forms.

import { h } from "./dom.js";
import { button, iconButton } from "./parts.js";

export const listed = (value) => [value ?? []].flat();
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const isMap = (value) => value?.constructor === Object;

/** One item a line. */
export function lines(attributes, items) {
  const element = h("textarea.lines", { rows: 1, spellcheck: "false", ...attributes, value: listed(items).join("\n") });
  return {
    element,
    get value() {
      return element.value.split("\n").filter((line) => line.trim());
    },
    set value(given) {
      element.value = given.join("\n");
    },
  };
}

/**
 * A row for each item, and a button that adds `blank()`, which may ask the person first and so give nothing.
 * `makeRow(item, remove)` gives an `element` and a `value()`.
 * A row that nobody touched gives its item back just as it came, with whatever its controls cannot show.
 */
export function rowList({ noun, blank, makeRow }, items) {
  const list = h("div.form-rows");
  const notify = () => list.dispatchEvent(new Event("input", { bubbles: true }));
  let rows = [];
  const add = (item) => {
    const remove = () => {
      rows = rows.filter((other) => other !== row);
      row.element.remove();
      more.focus();
      notify();
    };
    const row = { item, ...makeRow(item, iconButton(`Remove this ${noun}`, "close", remove)) };
    row.untouched = JSON.stringify(row.value());
    rows.push(row);
    list.append(row.element);
    return row.element;
  };
  const addBlank = async () => {
    const item = await blank();
    if (!item) return;
    const element = add(item);
    element.querySelector("select").focus();
    element.scrollIntoView({ block: "nearest" });
    notify();
  };
  const more = button(`Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`, addBlank, { icon: "plus", class: "more" });
  items.forEach(add);
  return {
    element: h("div.row-list", list, more),
    rows: () => rows,
    get value() {
      return rows.map((row) => (JSON.stringify(row.value()) === row.untouched ? row.item : row.value()));
    },
    set value(given) {
      rows = [];
      list.replaceChildren();
      given.forEach(add);
      notify();
    },
  };
}
