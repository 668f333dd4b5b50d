// Moving, forgetting and undoing, and telling the person what came of a change.

import { call, changed, get, pathOf, post, store } from "./api.js";
import { choose } from "./dialogs.js";
import { h } from "./dom.js";
import { draftDialog, tracked } from "./drafts.js";
import { complain, counted, field, select, toast } from "./parts.js";
import { go, here, memoryHref } from "./route.js";

const MEANINGS = { local: "you, in this project", project: "the team, committed", user: "you, everywhere" };

export function scopeSelect(value) {
  const names = new Set([...store.shelves.filter((shelf) => shelf.writable).map((shelf) => shelf.name), value]);
  const choices = [...names].map((name) => [name, MEANINGS[name] ? `${name} · ${MEANINGS[name]}` : name]);
  return select({ name: "scope", value }, choices);
}

/** The undo that is offered names its step, since an agent may take another meanwhile. */
export async function announce(outcome) {
  changed();
  const asked = { name: outcome.name, scope: outcome.scope, limit: 3 };
  const history = outcome.status === "unchanged" ? null : await get("v1/history", asked).catch(() => null);
  const step = history?.items.find(({ changes }) => changes.some((it) => (it.after || it.before) === outcome.revision));
  toast(outcome.message, { action: step && ["Undo", () => undo(step)] });
}

/** What a step changed. It is a move only if one file went and the same came elsewhere. */
export function stepSubject({ action, changes, files }) {
  const [from, to] = [changes.find((change) => !change.after), changes.find((change) => !change.before)];
  if (files === 2 && from && to && (action === "move" || from.before === to.after)) {
    const place = (change) => (from.scope === to.scope ? change.name : `${change.name} in ${change.scope}`);
    return `${place(from)} → ${place(to)}`;
  }
  if (files === changes.length && files <= 2) return changes.map((change) => change.name).join(" and ");
  return `${changes[0].name} and ${counted(files - 1, "other")}`;
}

export async function undo(step, force = false) {
  try {
    const undone = await post("v1/undo", { step: step.id, force });
    changed();
    toast(undone.note || `Undid step ${undone.id}: ${undone.action} ${stepSubject(undone)}.`);
  } catch (error) {
    if (error.kind !== "conflict" || force) return complain(error);
    const question = "It has changed since that step. Undoing goes over the later change, which history keeps.";
    if (await choose("Undo all the same?", question, "Undo")) await undo(step, true);
  }
}

export async function forget(memory) {
  try {
    const outcome = await call("DELETE", pathOf(memory), { scope: memory.scope, revision: memory.revision });
    go(here({ open: "", in: "", tab: "" }), { replace: true });
    await announce(outcome);
  } catch (error) {
    complain(error);
  }
}

export function move(memory, draft) {
  const name = h("input.mono", { value: memory.name, required: true, spellcheck: "false" });
  const scope = scopeSelect(memory.scope);
  const from = { name: memory.name, scope: memory.scope, revision: memory.revision };
  const submit = async () => {
    const outcome = await post("v1/move", { ...from, to: name.value, to_scope: scope.value });
    go(memoryHref(outcome), { replace: true });
    announce(outcome);
  };
  const body = [field("Name", name, "What comes before the last slash is its category."), field("Scope", scope)];
  const about = { title: `Move or rename ${memory.name}`, form: "move", reopen: move, subject: from, draft };
  draftDialog({ ...about, fields: tracked({ name, scope }), body, confirm: "Move", submit });
}
