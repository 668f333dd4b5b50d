// The steps that changed memory.

import { get, post } from "./api.js";
import { announce, moveIn, stepSubject, undo } from "./changes.js";
import { choose } from "./dialogs.js";
import { h } from "./dom.js";
import {
  ago,
  badge,
  button,
  capital,
  complain,
  counted,
  diff,
  empty,
  isBookkeeping,
  memoryLink,
  page,
  scopeBadge,
  select,
} from "./parts.js";
import { go, here, href } from "./route.js";

const PAGE = 50;
const MOST_UNFOLDED = 3;
const MOST_DIFFS = 100;
const DEEDS = {
  clear: "Forgot",
  forget: "Forgot",
  extract: "Learnt",
  fix: "Repaired",
  import: "Imported",
  link: "Linked",
  move: "Moved",
  replace: "Replaced",
  restore: "Restored",
  suggest: "Suggested",
  sync: "Synced",
  verify: "Confirmed",
};

export async function historyPage(params) {
  const offset = Number(params.offset) || 0;
  const { name = "", by = "" } = params;
  const { steps: found, authors } = await get("panel/history", { name, by, limit: PAGE + 1, offset });
  const [items, next] = [found.slice(0, PAGE), found.length > PAGE && offset + PAGE];
  const turn = (label, to) => h("a.button", { href: here({ offset: to }) }, label);
  return page(
    "History",
    "Every change made through memjog. Any of them can be undone.",
    authors.length > 0 && filters(name, by, authors),
    items.length ? steps(items) : nothing(Boolean(name || by)),
    h("div.tools", offset > 0 && turn("Newer", Math.max(0, offset - PAGE)), next && turn("Older", next)),
  );
}

function filters(name, by, authors) {
  const control = (key, label) => ({
    "aria-label": label,
    "data-key": key,
    onchange: (event) => go(here({ [key]: event.target.value.trim(), offset: "" })),
  });
  const choices = [["", "By anyone"], ...authors.map((author) => [author, `By ${whom(author)}`])];
  return [
    h("input", { ...control("name", "Memory"), value: name, "data-value": name, placeholder: "Part of a name" }),
    select({ ...control("by", "Author"), value: by }, choices),
  ];
}

function nothing(isNarrowed) {
  if (isNarrowed) {
    const widen = h("a", { href: href("history") }, "Show all changes");
    return empty("search", "No match", "No change fits these filters.", widen);
  }
  const text = "Each save, move and removal shows here, whoever made it.";
  return empty("history", "No changes yet", text, h("a", { href: href("memories") }, "Write a memory"));
}

const whom = (author) => author.replace(/^person\b/, "you");

/** What a step did, in a word or two. A save may have made a memory, or changed any part of one. */
function deed(step) {
  if (step.undoes) return `Undo of step ${step.undoes}`;
  if (moveIn(step)) return "Moved";
  if (!["save", "edit"].includes(step.action)) return DEEDS[step.action] ?? capital(step.action);
  const [change] = step.changes;
  if (!change.before) return "Created";
  const lines = change.diff.split("\n").slice(2);
  const differing = lines.filter((line) => /^[+-]/.test(line) && !isBookkeeping(line));
  if (differing.length && differing.every((line) => line.slice(1).startsWith("pinned:"))) {
    return differing.includes("+pinned: true") ? "Pinned" : "Unpinned";
  }
  return "Edited";
}

/** With a `memory`, they are its own: the latest are unfolded, and its other versions can be restored. */
export function steps(found, memory) {
  const version = (step) => memory && step.changes.find((change) => change.after && change.after !== memory.revision);
  return h(
    "div.steps",
    found.map((step, at) => stepCard(step, memory && at < MOST_UNFOLDED, version(step))),
  );
}

function stepCard(step, open, version) {
  const restore = () =>
    post("panel/restore", { name: version.name, scope: version.scope, step: step.id }).then(announce, complain);
  const summary = h(
    "summary",
    { "data-key": `step ${step.id}` },
    h("span.number", `Step ${step.id}`),
    h("strong", deed(step)),
    h("span.name", stepSubject(step)),
    step.undone && badge("undone"),
    h("span.by", whom(step.by), " · ", ago(step.at)),
  );
  const tools = [
    version && button("Restore this version", restore, { icon: "history", "data-key": `restore ${step.id}` }),
    !step.undone && button("Undo this step", () => undoAll(step), { icon: "undo", "data-key": `undo ${step.id}` }),
  ].filter(Boolean);
  const shown = step.changes.slice(0, MOST_DIFFS);
  const changeOf = (change) => {
    const heading = [scopeBadge(change.scope), memoryLink(change)];
    if (shown.length <= MOST_UNFOLDED) return [h("div.change", heading), diff(change.diff)];
    return h(
      "details",
      { "data-key": `${step.id} ${change.scope} ${change.name}` },
      h("summary.change", heading),
      diff(change.diff),
    );
  };
  return h(
    "details.card",
    { open, "data-key": `changes ${step.id}` },
    summary,
    tools.length > 0 && h("div.tools", tools),
    shown.map(changeOf),
    step.files > shown.length && h("p.change", `And ${counted(step.files - shown.length, "other file")}.`),
  );
}

/** One memory's history shows only its own part of a step. */
async function undoAll(step) {
  const question = `Step ${step.id} changed ${counted(step.files, "file")}, and undoing it takes them all back.`;
  if (step.files === step.changes.length || (await choose("Undo the whole step?", question, "Undo"))) await undo(step);
}
