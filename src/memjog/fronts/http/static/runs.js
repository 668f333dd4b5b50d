// A run's receipts, as a timeline.

import { get } from "./api.js";
import { h, icon } from "./dom.js";
import { ago, badge, capital, counted, empty, folderName, memoryLink, page, select, sentence } from "./parts.js";
import { go, here } from "./route.js";

const SHOWN = 500;
const LOOKS = {
  briefed: ["briefing", "good"],
  delivered: ["bolt", "good"],
  held: ["pause", "warn"],
  blocked: ["block", "bad"],
};
const LEAD = "What each agent was given or not given, and why.";

export async function runsPage(params) {
  const [runs, { run, receipts }] = await Promise.all([get("panel/runs"), get("panel/receipts", { run: params.run })]);
  if (!run) {
    const text = "Run `memjog install` and start an agent. Each memory that reaches it leaves a receipt here.";
    return page("Runs", LEAD, null, empty("runs", "No runs yet", text));
  }
  const label = ({ host, project, session, at }) =>
    [host, folderName(project), session.slice(0, 12), ago(at).textContent].filter(Boolean).join(" · ");
  const onchange = (event) => go(here({ run: event.target.value, all: "" }));
  const attributes = {
    "aria-label": "Run",
    "data-key": "run",
    "data-value": run.session,
    value: run.session,
    onchange,
  };
  const moments = grouped(receipts);
  const earlier = params.all ? 0 : Math.max(0, moments.length - SHOWN);
  return page(
    "Runs",
    LEAD,
    select(
      attributes,
      runs.map((it) => [it.session, label(it)]),
    ),
    earlier > 0 && h("a.button", { href: here({ all: "yes" }) }, `Show ${counted(earlier, "earlier receipt")}`),
    h("ol.timeline", moments.slice(earlier).map(moment)),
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
  const [name, tone] = LOOKS[receipt.outcome] ?? ["skip", ""];
  const cost = [receipt.rung, receipt.tokens > 0 && counted(receipt.tokens, "token")].filter(Boolean).join(" · ");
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
        h("strong", capital(receipt.outcome)),
        receipt.name && [memoryLink(receipt), badge(receipt.event)],
        receipt.context && badge("subagent", "", receipt.context),
        h("span.by", cost),
      ),
      h("p", sentence(receipt.reason)),
      receipt.entries.length > 0 &&
        h("details", key, h("summary", "What it held"), h("ul", receipt.entries.map(entry))),
    ),
  );
}
