// Small pieces that several views share.

import { h, icon } from "./dom.js";
import { memoryHref } from "./route.js";

export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const folderName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** The library's sentences mark names and commands with backticks. */
export function sentence(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
}

export const badge = (text, tone = "", title = "") => h("span.badge", { class: tone, title }, text);
export const scopeBadge = (scope) => h("span.badge.scope", { "data-scope": scope.split(":")[0] }, scope);
export const memoryLink = (memory) => h("a.name", { href: memoryHref(memory) }, memory.name);

// The second click of a double click would land on whatever the first has brought under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest("button")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

const atWork = new Set();

/** `options` are attributes, and `icon`. Until what `action` began is done, no button with its `data-key` acts again. */
export function button(label, action, { icon: name, ...options } = {}) {
  const key = options["data-key"] ?? label;
  const onclick = async (event) => {
    if (atWork.has(key)) return;
    atWork.add(key);
    try {
      await action(event);
    } finally {
      atWork.delete(key);
    }
  };
  return h("button", { type: "button", "data-key": key, onclick, ...options }, name && icon(name), h("span", label));
}

export function iconButton(label, name, onclick, options = {}) {
  return h(
    "button.quiet.square",
    { type: "button", "aria-label": label, title: label, onclick, ...options },
    icon(name),
  );
}

/** Each choice is a value, or a value and its label. A `value` that is none of them is offered too, and so is kept. */
export function select(attributes, choices) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  const { value } = attributes;
  if (value !== undefined && !pairs.some(([known]) => known === value)) pairs.push([value, value]);
  return h(
    "select",
    { ...attributes, "data-value": value },
    pairs.map(([value, label]) => Object.assign(h("option", label), { value })),
  );
}

export const figure = (label, value) => h("div", h("dt", label), h("dd", value));

export function field(label, control, hint) {
  return h("div.field", h("label", h("span", label), control), hint && h("small", sentence(hint)));
}

export function empty(name, title, text, ...actions) {
  return h("div.empty", h("div.emblem", icon(name)), h("h2", title), h("p", sentence(text)), actions);
}

export const spinner = () => h("div.spinner", { role: "progressbar", "aria-label": "Loading" });
export const waiting = (title, text) => h("div.empty.waiting", spinner(), h("h2", title), h("p", text));
export const failure = (error) => empty("warning", "That did not load", error.message);

export function notice(text, tone = "warn", ...actions) {
  return h("div.notice", { class: tone }, icon("warning"), h("p", sentence(text)), actions);
}

export function page(title, lead, tools, ...content) {
  return h("div.page", h("header", h("div", h("h1", title), h("p", sentence(lead))), h("div.tools", tools)), content);
}

const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export function ago(moment) {
  const date = new Date(moment);
  const seconds = (date - Date.now()) / 1000;
  if (Number.isNaN(seconds)) return moment;
  const [unit, length] = Object.entries(UNITS).find(([, length]) => Math.abs(seconds) >= length) ?? [];
  const text = unit ? relative.format(Math.trunc(seconds / length), unit) : "just now";
  return h("time", { datetime: moment, title: date.toLocaleString() }, text);
}

/** Of a line of a diff. */
export const isBookkeeping = (line) => /^.(---$|(origin|created|updated|derived): )/.test(line);

/** A unified diff. The names of its files are shown only if there are several. */
export function diff(text) {
  const lines = text.split("\n");
  const isHeader = (at) => lines[at]?.startsWith("--- a/") && lines[at + 1]?.startsWith("+++ b/");
  const several = lines.filter((_, at) => isHeader(at)).length > 1;
  const rows = lines.map((line, at) => {
    if (isHeader(at)) return several && h("div.file", line.slice(6));
    if (isHeader(at - 1)) return null;
    if (line.startsWith("@@")) return !isHeader(at - 2) && h("div.gap", "⋯");
    const tag = { "+": "ins", "-": "del" }[line[0]] ?? "div";
    return h(tag, { class: isBookkeeping(line) && "faint" }, line.slice(1) || " ");
  });
  return h("div.diff", rows);
}

/** `action` is a label and what it does. */
export function toast(text, { action, tone = "" } = {}) {
  const act = () => {
    element.remove();
    action[1]();
  };
  const element = h("div.toast", { class: tone }, h("p", sentence(text)), action && button(action[0], act));
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), action || tone ? 12_000 : 5000);
}

export const complain = (error) => toast(error.message, { tone: "bad" });
export const clearToasts = () => document.getElementById("toasts").replaceChildren();

export function copy(text) {
  navigator.clipboard.writeText(text).then(
    () => toast(`Copied \`${text}\``),
    () => toast(`Copy it from here: \`${text}\``),
  );
}
