// What memory has caught and cost, as a picture.

import { get } from "./api.js";
import { h } from "./dom.js";
import { noRuns } from "./no-runs.js";
import { counted, figure, memoryLink, number, page, scopeBadge, select, sentence } from "./parts.js";
import { go, here } from "./route.js";

const SPANS = [7, 30, 90];
const USUAL_SPAN = 30;
const MOST_ROWS = 100;
const MOST_CATCHERS = 8;
const COLUMNS = {
  broken: "Caught",
  kept: "Put right",
  allowed: "Let through",
  briefed: "Briefed",
  delivered: "Surfaced",
  jogged: "Jogged",
  read: "Read",
  tokens: "Tokens",
};
const LEAD = "What your memories have caught and cost, in the runs that are still on record.";

export async function statsPage(params) {
  const span = SPANS.find((days) => days === Number(params.days)) ?? USUAL_SPAN;
  const dates = lastDays(span);
  const stats = await get("panel/stats", { since: dates[0] });
  const onchange = (event) => go(here({ days: event.target.value }));
  const chooser = select(
    { "aria-label": "Period", "data-key": "period", value: span, onchange },
    SPANS.map((days) => [days, `The last ${days} days`]),
  );
  if (!stats.runs) return page("Stats", LEAD, chooser, await noRuns("stats", "Nothing to count in this period"));
  const total = (key) => number(stats.memories.reduce((sum, memory) => sum + memory[key], 0));
  const byDay = new Map(stats.days.map((day) => [day.day, day]));
  const series = (key) => dates.map((date) => [date, byDay.get(date)?.[key] ?? 0]);
  const caught = stats.days.reduce((sum, day) => sum + day.broken, 0);
  const figures = [
    figure("Runs", number(stats.runs)),
    figure("Breaches caught", number(caught)),
    figure("Then put right", total("kept")),
    figure("Let through by you", total("allowed")),
    figure("Tokens spent, about", number(stats.tokens)),
  ];
  return page(
    "Stats",
    LEAD,
    chooser,
    caughtMost(stats.memories),
    h("div.card.budget", h("dl.figures", figures)),
    h(
      "div.charts",
      chart("Breaches caught", series("broken"), "pinned", (count) => counted(count, "breach", "breaches")),
      chart("Tokens spent", series("tokens"), "knowledge", (count) => counted(count, "token")),
    ),
    neverFired(stats),
    table(stats.memories.filter((memory) => Object.keys(COLUMNS).some((key) => memory[key]))),
  );
}

/** The server gives those that caught most first. */
function caughtMost(memories) {
  const found = memories.filter((memory) => memory.broken).slice(0, MOST_CATCHERS);
  const line = (memory) =>
    h(
      "li",
      memoryLink(memory),
      memory.allowed > 0 && h("small", `${number(memory.allowed)} let through by you`),
      h("span.meter", h("i.pinned", { style: { width: `${(100 * memory.broken) / found[0].broken}%` } })),
      h("span.amount", number(memory.broken)),
    );
  const none = "No rule has caught anything in this period. To get rules, type `/memjog suggest` in your agent.";
  return h(
    "section.caught",
    h("h2.label", "Caught most"),
    found.length ? h("ul.card.entries", found.map(line)) : h("p.hint", sentence(none)),
  );
}

/** As the server has them: local dates, like 2030-01-31. */
function lastDays(count) {
  const now = new Date();
  const date = (back) => new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - back));
  return Array.from({ length: count }, (_, at) =>
    date(count - 1 - at)
      .toISOString()
      .slice(0, 10),
  );
}

function chart(title, series, tone, inWords) {
  const most = Math.max(...series.map(([, count]) => count));
  const named = (date) => new Date(`${date}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });
  const bar = ([date, count]) => {
    const label = `${named(date)}: ${inWords(count)}`;
    return h(
      "div",
      { title: label, role: "img", "aria-label": label },
      count > 0 && h("i", { style: { height: `${(100 * count) / most}%` } }),
    );
  };
  return h(
    "figure.card.chart",
    { "aria-label": title },
    h("figcaption", h("strong", title), h("small", most ? `up to ${number(most)} a day` : "none")),
    h("div.days", { class: tone }, series.map(bar)),
    h("div.label", h("span", named(series[0][0])), h("span", "Today")),
  );
}

function neverFired({ memories, never_fired: names }) {
  const silent = new Set(names);
  const found = memories.filter((memory) => silent.has(memory.name) && !memory.delivered && !memory.broken);
  const hint = "Nothing set off their surfaces or rules. Either your agents behave, or a pattern is wrong.";
  const line = (memory) => h("li", memoryLink(memory), scopeBadge(memory.scope));
  return (
    found.length > 0 &&
    h(
      "section.silent",
      h("h2.label", "Never fired"),
      h("p.hint", hint),
      h("ul.card.entries", found.slice(0, MOST_ROWS).map(line)),
      rest(found),
    )
  );
}

function table(memories) {
  const row = (memory) =>
    h(
      "tr",
      h("th", memoryLink(memory)),
      Object.keys(COLUMNS).map((key) => h("td", memory[key] ? number(memory[key]) : "·")),
    );
  const head = h(
    "thead",
    h(
      "tr",
      ["Memory", ...Object.values(COLUMNS)].map((label) => h("th", label)),
    ),
  );
  const counts = h("table", head, h("tbody", memories.slice(0, MOST_ROWS).map(row)));
  return (
    memories.length > 0 && h("section", h("h2.label", "Each memory"), h("div.card.counts", counts), rest(memories))
  );
}

const rest = (all) =>
  all.length > MOST_ROWS && h("p.hint", `And ${number(all.length - MOST_ROWS)} more, in memjog stats.`);
