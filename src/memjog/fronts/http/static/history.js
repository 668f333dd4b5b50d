// The steps that changed memory.

import { get, post } from "./api.js";
import { announce, undo } from "./changes.js";
import { h } from "./dom.js";
import { ago, badge, button, capital, complain, counted, diff, empty, memoryLink, page, scopeBadge } from "./parts.js";
import { here } from "./route.js";

const PAGE = 50;
const MOST_DIFFS = 20;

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
    found.map((step, at) => stepCard(step, memory && at < 3, version(step))),
  );
}

function stepCard(step, open, version) {
  const restore = () =>
    post("panel/restore", { name: version.name, scope: version.scope, step: step.id }).then(announce, complain);
  const names = new Set(step.changes.map((change) => change.name));
  const subject = names.size > 2 ? counted(names.size, "memory", "memories") : [...names].join(" → ");
  const summary = h(
    "summary",
    { "data-key": `step ${step.id}` },
    h("strong", capital(step.action)),
    h("span.name", subject),
    step.undone && badge("undone"),
    h("span.by", step.by, " · ", ago(step.at)),
  );
  const shown = step.changes.slice(0, MOST_DIFFS);
  const others = step.changes.length - shown.length;
  return h(
    "details.card",
    { open, "data-key": `changes ${step.id}` },
    summary,
    shown.map((change) => [h("div.change", scopeBadge(change.scope), memoryLink(change)), diff(change.diff)]),
    others > 0 && h("p.change", `And ${others} more.`),
    h(
      "footer",
      version && button("Restore this version", restore, { icon: "history", "data-key": `restore ${step.id}` }),
      !step.undone && button("Undo this step", () => undo(step), { icon: "undo", "data-key": `undo ${step.id}` }),
    ),
  );
}
