// The steps that changed memory.

import { get, post } from "./api.js";
import { announce, stepSubject, undo } from "./changes.js";
import { choose } from "./dialogs.js";
import { h } from "./dom.js";
import { ago, badge, button, capital, complain, counted, diff, empty, memoryLink, page, scopeBadge } from "./parts.js";
import { here } from "./route.js";

const PAGE = 50;
const MOST_UNFOLDED = 3;
const MOST_DIFFS = 100;

export async function historyPage(params) {
  const offset = Number(params.offset) || 0;
  const { items, next_offset: next } = await get("v1/history", { limit: PAGE, offset });
  const turn = (label, to) => h("a.button", { href: here({ offset: to }) }, label);
  const none = empty("history", "No changes yet", "Each save, move and removal shows here, whoever made it.");
  return page(
    "History",
    "Every change made through memjog. Any of them can be undone.",
    null,
    items.length ? steps(items) : none,
    h("div.tools", offset > 0 && turn("Newer", Math.max(0, offset - PAGE)), next && turn("Older", next)),
  );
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
    h("strong", step.undoes ? `Undo of step ${step.undoes}` : capital(step.action)),
    h("span.name", stepSubject(step)),
    step.undone && badge("undone"),
    h("span.by", step.by, " · ", ago(step.at)),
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
