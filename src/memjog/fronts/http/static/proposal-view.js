// What a proposal asks for, in plain words.

import { h } from "./dom.js";
import { ago, badge, capital, counted, diff, memoryLink, notice, scopeBadge, sentence } from "./parts.js";
import { CONFLICT, ends, subject } from "./proposal.js";
import { rulesInWords } from "./rules.js";
import { stopsActions, surfaceInWords } from "./surfaces.js";

const ON_TRIAL =
  "This project's agents already get it, marked as not approved. Its rules only remind until you accept.";
const KEEPS_RULES = "Its text changes, and a rule does not follow its text. Check that they still agree.";
const SHOWN_KEYS = ["description", "when", "rules", "surfaces"];
const ROUTINE_KEYS = ["name", "type", "origin", "created", "updated", "derived"];

/** `saved` is the memory that came of accepting it, which may not be what was proposed. */
export function proposalHeader(proposal, saved, isWaiting) {
  return h(
    "header",
    badge(verb(proposal), ends(proposal) ? "bad" : "good"),
    h("h2.name", saved ? memoryLink(saved) : subject(proposal)),
    scopeBadge((saved ?? proposal).scope),
    isWaiting && proposal.on_trial && badge("on trial", "warn", ON_TRIAL),
    h("span.by", proposal.by, " · ", ago(proposal.at)),
  );
}

function verb({ action, removes, replaces, supersedes, successor, others }) {
  if (successor) return "Retire";
  if (supersedes) return "Replace";
  if (action === "move") return "Move";
  if (removes) return "Forget";
  if (others.length) return capital(action);
  return replaces ? "Change" : "New";
}

/** `replay` follows its rules. */
export function proposed(proposal, replay) {
  const { quote, said, supersedes, successor, others } = proposal;
  const isPlainMove = proposal.action === "move" && others.length === 1;
  const isNewText = !proposal.replaces && (Boolean(supersedes) || isPlainMove || !others.length);
  const isOneText = Boolean(successor) || isNewText;
  const file = h("details.file", { "data-key": `file ${proposal.id}` }, h("summary", "The file"), diff(proposal.diff));
  return [
    proposal.conflict && notice(CONFLICT),
    isOneText ? words(proposal, proposal.text) : diff(essence(proposal.diff)),
    proposal.counterparts.map(successor ? keeper : replaced),
    quote && h("blockquote", h("small", "You said"), quote),
    said > 1 && h("p.hint", `You have said it ${counted(said, "time")}, by the agent's count.`),
    ends(proposal) ? goingRules(proposal.rules_in_words) : [ruleChanges(proposal), checks(proposal)],
    replay,
    isOneText && !ends(proposal) && furtherKeys(proposal.diff).map((key) => h("p.hint", "Also ", h("code", key))),
    file,
  ];
}

const keeper = ({ name, text }) => h("blockquote", h("small", `In favour of ${name}`), sentence(text));

function replaced({ name, text, rules }) {
  return h("blockquote.old", h("small", `In place of ${name}`), sentence(text), goingRules(rules));
}

const goingRules = (sentences) => sentences.map((rule) => h("p.hint", "This rule would go: ", sentence(rule)));

function ruleChanges({ former_text: formerText, dropped_rules: dropped, rules, surfaces }) {
  if (dropped.length) return goingRules(dropped);
  return formerText && (rules.length > 0 || surfaces.some(stopsActions)) && notice(KEEPS_RULES);
}

const STAMP = /^.((created|updated): "?[\dTZ:-]+"?|derived: "?\w{6}"?)$/;
const UNCHANGED_KEY = /^ (---$|(name|description|type|origin): )/;
const SUMMARY = /^([+-])(?:name|description): "?(.+?)…?"?$/;

/** A diff without the lines that tell nothing: dates, and a title or description that only repeats the text. */
function essence(unified) {
  const lines = unified.split("\n");
  const text = lines.filter((line) => !SUMMARY.test(line));
  const repeatsText = (line) => {
    const [, sign, words] = line.match(SUMMARY) ?? [];
    return sign && text.some((other) => other.startsWith(sign + words));
  };
  return lines.filter((line) => !STAMP.test(line) && !UNCHANGED_KEY.test(line) && !repeatsText(line)).join("\n");
}

export const accepted = (memory) => [words(memory, memory.body), checks(memory)];

/** The text is not laid out as Markdown, which can hide some of it from the person who approves. */
function words(memory, text) {
  const { title, description, when } = memory;
  const flat = text.replace(/\s+/g, " ");
  const line = (label, value) => !flat.includes(value.replace(/…$/, "")) && h("p.hint", `${label}: `, sentence(value));
  return [
    h("p.said-text", h(ends(memory) ? "del" : "span", sentence(text))),
    line("Title", title),
    line("Description", description),
    line("When to read it", when),
  ];
}

function checks({ rules, readings, surfaces }) {
  return [rulesInWords(rules, readings), surfaces.length > 0 && h("ul.surfaces", surfaces.map(surfaceInWords))];
}

/** The keys of a new file that nothing else on the card shows, such as `pinned: true`, as they are written. */
function furtherKeys(newFile) {
  const [, frontmatter = ""] = newFile.match(/^\+---\n(.*?)\n\+---$/ms) ?? [];
  const entries = frontmatter.replace(/^\+/gm, "").split(/\n(?=\S)/);
  return entries.filter((entry) => entry && ![...SHOWN_KEYS, ...ROUTINE_KEYS].includes(entry.split(":")[0]));
}
