// The briefing: where its budget goes.

import { get, store } from "./api.js";
import { h } from "./dom.js";
import {
  badge,
  counted,
  empty,
  field,
  figure,
  memoryLink,
  notice,
  number,
  page,
  scopeBadge,
  select,
  sentence,
} from "./parts.js";
import { leftOut, pinButton } from "./pinning.js";
import { go, here, memoryHref } from "./route.js";

const FOR_THE_TASK = "Chosen for the task";
const TONES = { Pinned: "pinned", Knowledge: "knowledge", [FOR_THE_TASK]: "task" };
const sum = (entries, key) => entries.reduce((total, entry) => total + entry[key], 0);

const LONGEST_PROMPT = 2000;
const ONE_PART = "All of your memories fit, so every task gets the same briefing.";
const TWO_PARTS =
  "Not all of your memories fit. Every task starts with the same few, and the rest are chosen by its first prompt, its branch and the files that have changed.";

export async function briefingPage({ agent = "", profile = "", prompt = "" }) {
  const context = { agent, profile, subagent: Boolean(agent) };
  const briefing = await get("v1/context", { ...context, prompt });
  const used = [...briefing.text].length;
  const grouped = Map.groupBy(briefing.entries, (entry) => (entry.part === "task" ? FOR_THE_TASK : entry.section));
  const sections = [...grouped].map(([title, entries]) => ({
    title,
    entries,
    tone: TONES[title] ?? "person",
    size: sum(entries, "characters"),
  }));
  sections.sort((one, other) => (one.title === FOR_THE_TASK) - (other.title === FOR_THE_TASK));
  const hasTwoParts = grouped.has(FOR_THE_TASK) || briefing.left_out > 0;
  const frame = { title: "Guidance and notes", tone: "frame", size: used - sum(briefing.entries, "characters") };
  const free = { title: "Free", tone: "free", size: Math.max(0, briefing.budget - used) };
  const parts = [frame, ...sections, free];
  return page(
    "Briefing",
    "What an agent is given as each context starts, and where the budget goes.",
    [chooser("profile", profile, "Usual profile"), chooser("agent", agent, "Main agent")],
    briefing.warnings.slice(0, 5).map((warning) => notice(warning)),
    briefing.warnings.length > 5 && notice(`${briefing.warnings.length - 5} more warnings are in the health report.`),
    sections.length > 0 && promptBox(prompt, hasTwoParts),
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
    briefing.left_out > 0 && (await leftOut(context, prompt, briefing.left_out)),
    !sections.length &&
      empty(
        "briefing",
        "No memory is briefed yet",
        "Type `/memjog suggest` in your agent to get the first ones. They show here, with what each costs.",
      ),
  );
}

function promptBox(prompt, hasTwoParts) {
  const onchange = (event) => go(here({ prompt: event.target.value.trim() }));
  const about = { "data-key": "prompt", "data-value": prompt, value: prompt, maxlength: LONGEST_PROMPT };
  const input = h("input", { ...about, placeholder: "What you would ask the agent first, and then Enter", onchange });
  return field("Try a first prompt", input, hasTwoParts ? TWO_PARTS : ONE_PART);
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
      h("div.entry", memoryLink(entry), entry.part === "task" && h("small", sentence(entry.reason))),
      scopeBadge(entry.scope),
      badge(entry.rung),
      h("span.meter", h("i", { class: tone, style: { width: `${(100 * entry.tokens) / largest}%` } })),
      h("span.amount", number(entry.tokens)),
      pinButton(entry, context, entry.section === "Pinned"),
    );
  const label = title === FOR_THE_TASK ? `${title}, with the first prompt` : `${title}, at every start`;
  const heading = h("h2.label", label, h("span", counted(sum(entries, "tokens"), "token")));
  return h("section", heading, h("ul.card.entries", entries.map(line)));
}
