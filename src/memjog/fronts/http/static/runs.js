// A run's receipts, as a timeline.

import { get, store } from "./api.js";
import { h, icon } from "./dom.js";
import { badge, capital, counted, empty, memoryLink, page, select, sentence } from "./parts.js";
import { go, here, note, route } from "./route.js";

const SHOWN = 500;
const LOOKS = {
  briefed: ["briefing", "good"],
  delivered: ["bolt", "good"],
  read: ["memories", "good"],
  held: ["pause", "warn"],
  retried: ["check", "", "The retry went through"],
  blocked: ["block", "bad"],
  asked: ["pause", "warn", "You were asked"],
  warned: ["warning", "warn"],
  "sent back": ["undo", "bad"],
  "left broken": ["warning", "bad"],
  allowed: ["check", "warn", "Allowed by you"],
  kept: ["check", "good", "Then kept"],
  "timed out": ["warning", "warn"],
};
const LEAD = "What each agent was given or refused in this project, and why.";

export async function runsPage(params) {
  const { project } = store;
  const runs = await get("panel/runs");
  const run = runs.find((it) => it.session === params.run) ?? runs[0];
  if (!run) {
    const text = "Run `memjog install` and start an agent here. Each memory that reaches it leaves a receipt.";
    return page("Runs", LEAD, null, empty("runs", "No runs yet", text));
  }
  const moments = grouped((await get("panel/receipts", { run: run.session })).receipts);
  const from = Number(params.from) || Math.max(0, moments.length - SHOWN) + 1;
  // The address holds the run and its first receipt, so that neither a newer run nor more receipts move the page.
  const now = route();
  if (now.view === "runs" && now.project === project && now.params.run === params.run) note({ run: run.session, from });

  const time = (at) => new Date(at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const label = ({ host, session, at }) => [host, session.slice(0, 12), time(at)].filter(Boolean).join(" · ");
  const onchange = (event) => go(here({ run: event.target.value, from: "" }));
  const chooser = select(
    { "aria-label": "Run", "data-key": "run", value: run.session, onchange },
    runs.map((it) => [it.session, label(it)]),
  );
  return page(
    "Runs",
    LEAD,
    chooser,
    from > 1 && h("a.button", { href: here({ from: 1 }) }, `Show ${counted(from - 1, "earlier receipt")}`),
    h("ol.timeline", moments.slice(from - 1).map(moment)),
    !moments.length && empty("runs", "Nothing was delivered", "No memory has applied in this run so far."),
  );
}

/** A briefing's entries go under it. */
function grouped(receipts) {
  const moments = [];
  for (const receipt of receipts) {
    const isEntry = receipt.event === "briefing" && receipt.name && moments.at(-1)?.outcome === "briefed";
    if (isEntry) moments.at(-1).entries.push(receipt);
    else moments.push({ ...receipt, entries: [] });
  }
  return moments;
}

function moment(receipt) {
  const [name, tone, words = capital(receipt.outcome)] = LOOKS[receipt.outcome] ?? ["skip", ""];
  const cost = receipt.tokens > 0 && [receipt.rung, counted(receipt.tokens, "token")].filter(Boolean).join(" · ");
  const entry = (it) => h("li", memoryLink(it), h("span.by", `${it.rung} · ${counted(it.tokens, "token")}`));
  const key = { "data-key": `${receipt.at} ${receipt.context}` };
  return h(
    "li",
    h("time", { datetime: receipt.at }, new Date(receipt.at).toLocaleTimeString("en-GB")),
    h("span.dot", { class: tone }, icon(name)),
    h(
      "div",
      h(
        "div.line",
        h("strong", words),
        receipt.name && [memoryLink(receipt), badge(receipt.event)],
        receipt.context && badge("subagent", "", receipt.context),
        h("span.by", cost),
      ),
      receipt.action && h("pre.action", receipt.action),
      h("p", sentence(receipt.reason)),
      receipt.entries.length > 0 &&
        h("details", key, h("summary", "What it held"), h("ul", receipt.entries.map(entry))),
    ),
  );
}
