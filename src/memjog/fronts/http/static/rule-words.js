// What the form calls the parts of a rule, and the library's messages put in those words.

// For each event: how it reads, a sample of its pattern, and the text that `content` and `lacks` see.
export const EVENTS = {
  "pre-command": { label: "a command", every: "command", sample: "git push --force*", text: "the command" },
  write: { label: "a change to a file", every: "change to a file", sample: "src/**/*.ts", text: "the new text" },
  "pre-read": { label: "reading a file", every: "read of a file", sample: ".env*" },
  tool: { label: "a call of a tool", every: "call of a tool", sample: "github/merge*", text: "the call" },
  stop: { label: "the end of a turn", every: "turn", text: "the answer" },
};

export const eventOf = (on) => EVENTS[on] ?? EVENTS["pre-command"];

/** By a rule's keys. */
export function labels(on) {
  const { text = "it" } = eventOf(on);
  return {
    match: "That matches",
    content: `If ${text} has`,
    lacks: `If ${text} lacks`,
    unless: "Allowed if",
    after: "Applies if",
    breaks: "Must catch",
    keeps: "Must allow",
  };
}

const PHRASES = [
  [/^This rule is off\. /, ""],
  [/(`breaks` example \d+) does not break it/, "$1 is not caught"],
  [/(`keeps` example \d+) breaks it, by/, "$1 is caught, for"],
  [/no `after` step has happened/, "nothing under `after` happens"],
  [/an `unless` step has happened/, "something under `unless` happens before it"],
  [/for `on: [\w-]+` that must be .*/, "this rule is about another kind of action."],
  [/`(after|unless)\.\w+`/, "`$1`"],
  [/A `stop` rule takes no `match`.*/, "The end of a turn has nothing to match. Empty `match`."],
  [/A `pre-read` rule has no text.*/, "Reading a file has no text to look at. Empty `content` and `lacks`."],
  [/: it is not valid (\(.*\)); correct it/, " $1. Put `\\` before a sign that stands for itself"],
  [/ends with `say`/, "ends with what you say"],
  [/its `write` has no `text`/, "it gives no new text for the file"],
];

export function inFormWords(message, on) {
  const named = labels(on);
  const reworded = PHRASES.reduce((text, [theirs, ours]) => text.replace(theirs, ours), message);
  return reworded.replace(/`([^`]*)`/g, (quoted, key) => (Object.hasOwn(named, key) ? `“${named[key]}”` : quoted));
}

const NARROWING_KEYS = ["match", "content", "lacks", "change", "after", "unless"];

/** Why a rule that has nothing to narrow it is not saved; empty for any other. */
export function whyTooWide(rule) {
  if (Object.keys(rule).some((key) => NARROWING_KEYS.includes(key.toLowerCase()))) return "";
  const { every, sample } = eventOf(rule.on);
  const remedy = sample ? "Fill in “That matches”, with `*` if you do mean all." : "Give it a condition.";
  return `Nothing narrows this rule, so it would catch every ${every}. ${remedy}`;
}
