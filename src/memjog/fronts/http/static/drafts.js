// Forms whose words are never lost. What is typed is kept in the browser until it is saved or discarded.

import { emit, store } from "./api.js";
import { isSame } from "./controls.js";
import { choose, dialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { button, notice } from "./parts.js";

const prefix = () => `draft ${store.home} `;
const unstored = new Map(); // those that the browser had no room for

addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());
addEventListener("storage", () => emit("drafts"));

/** Oldest first. Each has its `form`, `title`, `project` and `address`, its `subject` as it was, and what was `typed`. */
export function drafts() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix()) && !unstored.has(key));
  return [...keys.map((key) => JSON.parse(localStorage[key])), ...unstored.values()].sort((a, b) => a.at - b.at);
}

/** Another tab may have added to it since it was listed. */
export const latest = (draft) => drafts().find(({ key }) => key === draft.key) ?? draft;

function keep(draft) {
  try {
    localStorage[draft.key] = JSON.stringify(draft);
    unstored.delete(draft.key);
  } catch {
    unstored.set(draft.key, draft);
  }
}

function drop({ key }) {
  localStorage.removeItem(key);
  unstored.delete(key);
}

/** `controls` are by name, each with a `value` or, for a checkbox, `checked`. Only what differs counts as typed. */
export function tracked(controls) {
  const property = (control) => (control.type === "checkbox" ? "checked" : "value");
  const values = () => Object.fromEntries(Object.entries(controls).map(([key, it]) => [key, it[property(it)]]));
  const initial = values();
  return {
    values,
    changes: () => Object.fromEntries(Object.entries(values()).filter(([key, value]) => !isSame(value, initial[key]))),
    restore(typed) {
      for (const [key, value] of Object.entries(typed)) controls[key][property(controls[key])] = value;
    },
  };
}

/**
 * A dialog over `tracked` fields. `form` names the function that opens it, with the `subject` and an earlier `draft`.
 * Closing it by any means other than saving or discarding sets the draft aside, for the sidebar to list.
 *
 * Each form keeps its draft under a key of its own, so a form that is still open in another tab cannot touch it.
 */
export function draftDialog({ form, subject, draft: earlier, fields, submit, reopen, body, ...options }) {
  const { title } = options;
  const about = { form, title, subject, project: store.project, address: location.hash };
  const draft = { ...about, key: prefix() + crypto.randomUUID() };
  const hasChanges = () => Object.keys(fields.changes()).length > 0;
  const record = (isOpen) =>
    hasChanges() ? keep({ ...draft, typed: fields.changes(), isOpen, at: Date.now() }) : drop(draft);
  let isSettled = false;

  const mayClose = async () => {
    const question = "It has not been saved. If you keep it for later, it waits in the sidebar.";
    const answer = hasChanges() ? await choose("Close this draft?", question, "Discard", "Keep for later") : "Discard";
    isSettled = answer === "Discard";
    return Boolean(answer);
  };
  const save = async (how) => {
    const sent = fields.changes();
    if ((await submit(how)) === false) return false;
    isSettled = isSame(sent, fields.changes()); // not if more was typed while the server was at work
  };
  const recordOpen = () => record(true);
  const onClose = () => {
    removeEventListener("focus", recordOpen);
    if (isSettled) drop(draft);
    else record(false);
    emit("drafts");
  };

  fields.restore(earlier?.typed ?? {});
  if (earlier?.key) drop(earlier);
  recordOpen();
  const reminder = h("div.reminder");
  const sheet = dialog({ ...options, body: [reminder, body], submit: save, mayClose, onClose });
  const other = drafts().findLast((it) => it.key !== draft.key && it.title === title && it.project === draft.project);
  const takeUp = () => {
    sheet.close();
    reopen(other.subject, latest(other));
  };
  if (other) fill(reminder, notice("An earlier draft of yours is still unsaved.", "warn", button("Open it", takeUp)));
  sheet.element.addEventListener("input", recordOpen);
  addEventListener("focus", recordOpen); // another tab may have taken it up meanwhile, and then discarded its copy
  emit("drafts");
  return sheet;
}
