// The briefing: where its budget goes.

import { get, store } from "./api.js";
import { h } from "./dom.js";
import { badge, counted, empty, figure, memoryLink, notice, number, page, scopeBadge, select } from "./parts.js";
import { leftOut, pinButton } from "./pinning.js";
import { go, here, memoryHref } from "./route.js";

const TONES = { Pinned: "pinned", Knowledge: "knowledge" };
const sum = (entries, key) => entries.reduce((total, entry) => total + entry[key], 0);

export async function briefingPage({ agent = "", profile = "" }) {
  const context = { agent, profile, subagent: Boolean(agent) };
  const briefing = await get("v1/context", context);
  const used = [...briefing.text].length;
  const sections = [...Map.groupBy(briefing.entries, (entry) => entry.section)].map(([title, entries]) => ({
    title,
    entries,
    tone: TONES[title] ?? "person",
    size: sum(entries, "characters"),
  }));
  const frame = { title: "Guidance and notes", tone: "frame", size: used - sum(briefing.entries, "characters") };
  const free = { title: "Free", tone: "free", size: Math.max(0, briefing.budget - used) };
  const parts = [frame, ...sections, free];
  return page(
    "Briefing",
    "What an agent is given as each context starts, and where the budget goes.",
    [chooser("profile", profile, "Usual profile"), chooser("agent", agent, "Main agent")],
    briefing.warnings.slice(0, 5).map((warning) => notice(warning)),
    briefing.warnings.length > 5 && notice(`${briefing.warnings.length - 5} more warnings are in the health report.`),
    h(
      "div.card.budget",
      h(
        "dl.figures",
        figure("Tokens, about", number(briefing.tokens)),
        figure(`Characters of ${number(briefing.budget)}`, number(used)),
        figure("Memories given", number(briefing.entries.length)),
        figure("Left out for room", number(briefing.left_out)),
      ),
      h("div.bar", { "aria-hidden": "true" }, parts.map(segment)),
      h(
        "ul.legend",
        parts.map(({ title, tone, size }) => h("li", h("i", { class: tone }), title, h("span", number(size)))),
      ),
    ),
    h(
      "details.card",
      { "data-key": "text" },
      h("summary", h("strong", "The exact text")),
      h("pre.verbatim", briefing.text),
    ),
    sections.map((section) => table(section, context)),
    briefing.left_out > 0 && (await leftOut(context, briefing.left_out)),
    !sections.length &&
      empty("briefing", "No memory is briefed yet", "Type `/memjog suggest` in your agent to get the first ones. They show here, with what each costs."),
  );
}

function chooser(kind, value, usual) {
  const names = new Set(store.shelves.flatMap(({ name }) => name.match(`^${kind}:([^@]+)`)?.[1] ?? []));
  const onchange = (event) => go(here({ [kind]: event.target.value }));
  const attributes = { "aria-label": kind, "data-key": kind, value, onchange };
  return names.size > 0 && select(attributes, [["", usual], ...names]);
}

function segment({ title, tone, size, entries = [] }) {
  const slice = (entry) =>
    h("a", {
      href: memoryHref(entry),
      tabindex: -1,
      title: `${entry.name}: ${counted(entry.tokens, "token")}`,
      style: { flexGrow: entry.characters },
    });
  return size > 0 && h("div", { class: tone, title, style: { flexGrow: size } }, entries.map(slice));
}

function table({ title, tone, entries }, context) {
  const largest = Math.max(...entries.map((entry) => entry.tokens));
  const line = (entry) =>
    h(
      "li",
      memoryLink(entry),
      scopeBadge(entry.scope),
      badge(entry.rung),
      h("span.meter", h("i", { class: tone, style: { width: `${(100 * entry.tokens) / largest}%` } })),
      h("span.amount", number(entry.tokens)),
      pinButton(entry, context, title === "Pinned"),
    );
  const heading = h("h2.label", title, h("span", counted(sum(entries, "tokens"), "token")));
  return h("section", heading, h("ul.card.entries", entries.map(line)));
}
