// A run's receipts, as a timeline.

import { get, store } from "./api.js";
import { h, icon } from "./dom.js";
import { noRuns } from "./no-runs.js";
import { badge, capital, counted, empty, memoryLink, page, select, sentence } from "./parts.js";
import { go, here, href, note, route } from "./route.js";

const SHOWN = 500;
const LOOKS = {
  briefed: ["briefing", "good"],
  delivered: ["bolt", "good"],
  read: ["memories", "good"],
  reminded: ["pause", "warn"],
  held: ["pause", "warn"],
  retried: ["check", "", "The retry went through"],
  blocked: ["block", "bad"],
  asked: ["pause", "warn", "You were asked"],
  warned: ["warning", "warn"],
  "sent back": ["undo", "bad"],
  "left broken": ["warning", "bad"],
  allowed: ["check", "warn", "Allowed by you"],
  approved: ["check", "warn", "Approved by you"],
  paused: ["pause", "warn", "Paused by you"],
  kept: ["check", "good", "Then kept"],
  "timed out": ["warning", "warn"],
  unchecked: ["warning", "warn", "Not checked"],
};
const LEAD = "What each agent was given or refused in this project, and why.";
const NOTHING = "No memory has applied in this run so far. `memjog why NAME` says how one can reach an agent.";
const dateAndTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export async function runsPage(params) {
  const { project } = store;
  const runs = await get("panel/runs");
  const run = params.run ? runs.find((it) => it.session === params.run) : runs[0];
  if (!run) return page("Runs", LEAD, null, params.run ? unknown(params.run) : await noRuns("runs", "No runs yet"));
  const receipts = await get("panel/receipts", { run: run.session });
  const moments = grouped(receipts);
  const from = Number(params.from) || Math.max(0, moments.length - SHOWN) + 1;
  // The address holds the run and its first receipt, so that neither a newer run nor more receipts move the page.
  const now = route();
  if (now.view === "runs" && now.project === project && now.params.run === params.run) note({ run: run.session, from });

  const label = (it) => [dateAndTime.format(new Date(it.at)), it.host, titleOf(it)].filter(Boolean).join(" · ");
  const onchange = (event) => go(here({ run: event.target.value, from: "" }));
  const chooser = select(
    { "aria-label": "Run", "data-key": "run", value: run.session, onchange },
    runs.map((it) => [it.session, label(it)]),
  );
  return page(
    "Runs",
    LEAD,
    chooser,
    heading(run, receipts[0]?.at ?? run.at),
    from > 1 && h("a.button", { href: here({ from: 1 }) }, `Show ${counted(from - 1, "earlier receipt")}`),
    h("ol.timeline", moments.slice(from - 1).map(withItsDay)),
    !moments.length && empty("runs", "Nothing was delivered", NOTHING),
  );
}

function unknown(session) {
  const text = `This project has no run \`${session}\`. It may be another project's, or its record may have expired.`;
  return empty("runs", "There is no such run", text, h("a", { href: href("runs") }, "Show the latest run"));
}

const titleOf = ({ title, session }) => title || `Run ${session.slice(0, 8)}`;

function heading(run, began) {
  const span = dateAndTime.formatRange(...[began, run.at].sort().map((at) => new Date(at)));
  const link = h("a.button", { href: href("conversations", { open: run.session }) }, "Read the conversation");
  const about = [run.host, span, run.session].filter(Boolean).join(" · ");
  return h("div.card.run", h("div", h("h2", titleOf(run)), h("small", about)), run.title && link);
}

/** A run can last for days, and a receipt shows only its time. */
function withItsDay(receipt, at, receipts) {
  const day = (it) => new Date(it.at).toLocaleDateString("en-GB", { dateStyle: "full" });
  const isNewDay = day(receipt) !== day(receipts[at - 1] ?? receipts.at(-1));
  return [isNewDay && h("li.day", day(receipt)), moment(receipt)];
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
