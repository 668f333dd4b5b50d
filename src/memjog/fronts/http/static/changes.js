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

const DEEDS = {
  created: "Saved",
  updated: "Changed",
  unchanged: "Already saved as",
  moved: "Moved to",
  deleted: "Forgot",
};

/** The undo that is offered names its step, since an agent may take another meanwhile. `deed` is a verb for it. */
export async function announce(outcome, deed = DEEDS[outcome.status]) {
  changed();
  const step = outcome.status !== "unchanged" && (await stepOf(outcome).catch(() => null));
  const { name, scope, notes, kept_rules: keptRules, redactions, similar } = outcome;
  const sentences = [
    `${deed} ${name} in ${scope}.`,
    ...notes,
    keptRules.length > 0 && `Its rules do not follow its text, and still say: ${keptRules.join(" ")}`,
    redactions > 0 && `${counted(redactions, "secret")} redacted.`,
    similar.length > 0 && `It is close to ${similar.join(", ")}; if they say one thing, keep one.`,
  ];
  toast(sentences.filter(Boolean).join(" "), { action: step && ["Undo", () => undo(step)] });
}

/** The step of history that had this outcome. */
export async function stepOf({ name, scope, revision }) {
  const { items } = await get("v1/history", { name, scope });
  const step = items.find(({ changes }) => changes.some((change) => (change.after || change.before) === revision));
  if (!step) throw new Error(`History has no step that left ${name} so.`);
  return step;
}

/** The changes `from` and `to`, if one file went and the same came elsewhere. */
export function moveIn({ action, changes, files }) {
  const [from, to] = [changes.find((change) => !change.after), changes.find((change) => !change.before)];
  const isMove = files === 2 && from && to && (["move", "undo"].includes(action) || from.before === to.after);
  return isMove ? { from, to } : null;
}

/** What a step changed. */
export function stepSubject(step) {
  const { changes, files } = step;
  const { from, to } = moveIn(step) ?? {};
  if (from) {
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
    toast(undone.note || `Undid step ${undone.id}, which changed ${stepSubject(undone)}.`);
  } catch (error) {
    if (error.kind !== "conflict" || force) return complain(error);
    const question =
      "The memory was changed again after this step. Undoing it takes back that change too. History keeps both.";
    if (await choose("Undo the later change too?", question, "Undo both")) await undo(step, true);
  }
}

export async function forget(memory) {
  try {
    const outcome = await call("DELETE", pathOf(memory), { scope: memory.scope, revision: memory.revision });
    go(here({ open: "", in: "", tab: "" }), { replace: true });
    await announce(outcome);
  } catch (error) {
    const hasChanged = `Nothing was forgotten, because ${memory.name} has just changed. Look at it again first.`;
    complain(error.kind === "conflict" ? new Error(hasChanged) : error);
  }
}

/** It moves the memory as it is by then, which loses nothing, and so it names no revision. */
export function move(memory, draft) {
  const name = h("input.mono", { value: memory.name, required: true, spellcheck: "false" });
  const scope = scopeSelect(memory.scope);
  const from = { name: memory.name, scope: memory.scope };
  const submit = async () => {
    const outcome = await post("v1/move", { ...from, to: name.value, to_scope: scope.value });
    go(memoryHref(outcome), { replace: true });
    announce(outcome);
  };
  const body = [field("Name", name, "What comes before the last slash is its category."), field("Scope", scope)];
  const about = { title: `Move or rename ${memory.name}`, form: "move", reopen: move, subject: from, draft };
  draftDialog({ ...about, fields: tracked({ name, scope }), body, confirm: "Move", submit });
}
