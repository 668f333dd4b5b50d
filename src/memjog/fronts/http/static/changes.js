// Moving, forgetting and undoing, and telling the person what came of a change.

import { call, changed, get, pathOf, post, store } from "./api.js";
import { h } from "./dom.js";
import { ask, complain, dialog, field, select, toast } from "./parts.js";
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
  const asked = { name: outcome.name, scope: outcome.scope, limit: 1 };
  const history = outcome.status === "unchanged" ? null : await get("v1/history", asked).catch(() => null);
  const step = history?.items[0];
  toast(outcome.message, { action: step && ["Undo", () => undo(step)] });
}

export async function undo(step, force = false) {
  try {
    const { id, action, changes } = await post("v1/undo", { step: step.id, force });
    changed();
    toast(`Undid step ${id}: ${action} ${changes[0].name}${changes.length > 2 ? " and others" : ""}.`);
  } catch (error) {
    if (error.kind !== "conflict" || force) return complain(error);
    const question = "It has changed since that step. Undoing goes over the later change, which history keeps.";
    if (await ask("Undo all the same?", question, "Undo")) await undo(step, true);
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

export function move(memory) {
  const name = h("input.mono", { value: memory.name, required: true, spellcheck: "false" });
  const scope = scopeSelect(memory.scope);
  const submit = async () => {
    const from = { name: memory.name, scope: memory.scope, revision: memory.revision };
    const outcome = await post("v1/move", { ...from, to: name.value, to_scope: scope.value });
    go(memoryHref(outcome), { replace: true });
    announce(outcome);
  };
  const body = [field("Name", name, "What comes before the last slash is its category."), field("Scope", scope)];
  dialog({ title: "Move or rename", body, confirm: "Move", submit });
}
