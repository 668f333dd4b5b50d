// One rule in the form. A key is written only if its own control was changed, so nothing else can be lost.

import { isMap, lines, listed, rowList } from "./controls.js";
import { fill, h } from "./dom.js";
import { tracked } from "./drafts.js";
import { examplesForm, fitsExamples } from "./examples.js";
import { capital, field, iconButton, notice, select, sentence } from "./parts.js";
import { EVENTS, eventOf, labels } from "./rule-words.js";

const RESPONSES = { block: "Refuse", remind: "Remind the agent at", ask: "Ask me about", warn: "Warn of" };
const STEPS = {
  passed: { label: "a command passed", sample: "make test*" },
  ran: { label: "a command ran", sample: "make test*" },
  failed: { label: "a command failed", sample: "make test*" },
  wrote: { label: "a file was changed", sample: "src/**" },
  read: { label: "a file was read", sample: "docs/schema.md" },
  called: { label: "a tool was called", sample: "github/get_issue" },
  said: { label: "you said, in this turn", sample: "commit|push" },
};
const HINTS = {
  unless: "Any one of these lets the action through, such as the tests having passed.",
  after: "The rule does nothing until one of these has happened, such as a change to the code.",
};
const EXAMPLES =
  "Examples are optional, and test the rule each time that you save. Each is a short made-up run, of which the last action is judged.";
const BACKWARDS =
  "This steps in once that command has passed. To demand that it passes first, put it under “Allowed if”.";

const isText = (value) => typeof value === "string" && !value.includes("\n");
const isTexts = (value) => listed(value).every(isText);
const isSteps = (value) => listed(value).every((steps) => isMap(steps) && Object.values(steps).every(isTexts));
const oneOrAll = (items) => (items.length === 1 ? items[0] : items);

// A list stays a list and a map a map, or the comments on their lines would have no place to stay.
const likeBefore = (items, before) => (Array.isArray(before) ? items : oneOrAll(items));
function stepsLikeBefore(steps, before) {
  const merged = Object.assign({}, ...steps);
  return isMap(before) && Object.keys(merged).length === steps.length ? merged : likeBefore(steps, before);
}

// For each key that has a control: whether that can show a value, and how what it holds is `written`.
const KEYS = {
  on: { fits: isText },
  do: { fits: isText },
  match: { fits: isTexts, written: likeBefore },
  content: { fits: isText },
  lacks: { fits: isText },
  gate: {
    fits: (gate) => isMap(gate) && Object.keys(gate).length === 1 && isText(gate.branch),
    written: (branch) => ({ branch }),
  },
  unless: { fits: isSteps, written: stepsLikeBefore },
  after: { fits: isSteps, written: stepsLikeBefore },
  breaks: { fits: fitsExamples },
  keeps: { fits: fitsExamples },
};
const fits = (rule, key) => Object.hasOwn(KEYS, key) && key in rule && KEYS[key].fits(rule[key]);

/** Gives its `element`, `value()`, and `show({words, flaw, failures})` for what the server makes of it. */
export function ruleRow(rule, remove, { isRecipe }) {
  const [words, failed] = [h("div.words", { role: "status" }), h("div.failures")];
  const show = (verdict) => {
    fill(words, verdict.words && h("p", sentence(verdict.words)), verdict.flaw && notice(verdict.flaw, "bad"));
    fill(
      failed,
      verdict.failures.map((failure) => notice(capital(failure), "bad")),
    );
  };
  if (!isMap(rule)) {
    const element = h("div.rule-row", words, h("header", h("code", JSON.stringify(rule)), remove));
    return { element, value: () => rule, show };
  }

  const controls = controlsFor(rule);
  const fields = tracked(controls);
  const kept = { ...rule };
  const others = Object.keys(rule).filter((key) => !fits(rule, key));
  const value = () => {
    const result = { ...kept };
    for (const [key, typed] of Object.entries(fields.changes())) {
      const isFilled = Array.isArray(typed) ? typed.length > 0 : typed.trim() !== "";
      if (isFilled) result[key] = KEYS[key].written?.(typed, rule[key]) ?? typed;
      else delete result[key];
    }
    return result;
  };

  const named = labels(controls.on.value);
  const shown = {
    match: field(named.match, controls.match.element),
    content: field(named.content, controls.content),
    lacks: field(named.lacks, controls.lacks),
  };
  const backwards = notice(BACKWARDS);
  const follow = () => {
    fitToEvent(controls, shown);
    backwards.hidden = controls.unless.value.length > 0 || !controls.after.value.some((step) => step.passed);
  };
  follow();

  /** A recipe's examples are about its own commands and files, so they go once those are changed. */
  let hasRecipeExamples = isRecipe;
  const oninput = () => {
    const { breaks, keeps, do: response, ...conditions } = fields.changes();
    if (breaks || keeps) hasRecipeExamples = false;
    if (hasRecipeExamples && Object.keys(conditions).length) {
      hasRecipeExamples = false;
      controls.breaks.value = controls.keeps.value = [];
    }
    follow();
  };
  const group = (key) =>
    h(
      "div.group",
      { role: "group", "aria-label": named[key] },
      h("span", named[key]),
      h("div", controls[key].element, HINTS[key] && h("small", HINTS[key])),
    );
  const element = h(
    "div.rule-row",
    { oninput },
    words,
    h("header", controls.do, controls.on, remove),
    shown.match,
    h("div.columns", shown.content, shown.lacks, !others.includes("gate") && field("On the branch", controls.gate)),
    [group("unless"), group("after"), backwards],
    others.map((key) => otherKey(kept, key)),
    h("div.tests", h("small", EXAMPLES), group("breaks"), group("keeps"), failed),
  );
  return { element, value, show };
}

function controlsFor(rule) {
  const given = (key) => (fits(rule, key) ? rule[key] : undefined);
  const line = (value, placeholder) => h("input.mono", { value: value ?? "", placeholder, spellcheck: "false" });
  const events = Object.entries(EVENTS).map(([event, { label }]) => [event, label]);
  const on = select({ "aria-label": "Action", value: given("on") ?? "" }, events);
  return {
    do: select({ "aria-label": "Response", value: given("do") ?? "block" }, Object.entries(RESPONSES)),
    on,
    match: lines({ title: "One pattern a line; ! excludes" }, given("match")),
    content: line(given("content"), "A regular expression"),
    lacks: line(given("lacks"), "A regular expression"),
    gate: line(given("gate")?.branch, "Any"),
    unless: stepsForm(given("unless"), "passed"),
    after: stepsForm(given("after"), "wrote"),
    breaks: examplesForm(given("breaks"), () => on.value),
    keeps: examplesForm(given("keeps"), () => on.value),
  };
}

/** A field that makes no sense for the event stays in sight for as long as it holds something. */
function fitToEvent(controls, shown) {
  const { sample, text } = eventOf(controls.on.value);
  controls.match.element.placeholder = sample ? `Such as ${sample}` : "";
  shown.match.hidden = !sample && !controls.match.value.length;
  for (const key of ["content", "lacks"]) {
    shown[key].querySelector("span").textContent = labels(controls.on.value)[key];
    shown[key].hidden = !text && !controls[key].value;
  }
}

/** One that has no control, such as `change`, or a slip. It stays unless it is removed. */
function otherKey(kept, key) {
  const remove = () => {
    delete kept[key];
    element.dispatchEvent(new Event("input", { bubbles: true }));
    element.remove();
  };
  const written = h("code", `${key}: ${JSON.stringify(kept[key])}`);
  const element = h("div.group.other", h("span", "Also"), written, iconButton(`Remove ${key}`, "close", remove));
  return element;
}

/** A new step is of the `usual` kind. */
function stepsForm(written, usual) {
  const kinds = Object.entries(STEPS).map(([name, { label }]) => [name, label]);
  const makeRow = (step, remove) => {
    const [[name, patterns]] = Object.entries(step);
    const kind = select({ "aria-label": "Condition", value: name }, kinds);
    const match = lines({ "aria-label": "Its patterns" }, patterns);
    const follow = () => (match.element.placeholder = `Such as ${STEPS[kind.value]?.sample ?? "*"}`);
    follow();
    return {
      element: h("div.step-row", { oninput: follow }, kind, match.element, remove),
      value: () => ({ [kind.value]: likeBefore(match.value, patterns) }),
    };
  };
  const steps = listed(written)
    .flatMap(Object.entries)
    .map(([name, patterns]) => ({ [name]: patterns }));
  return rowList({ noun: "condition", blank: () => ({ [usual]: [] }), makeRow }, steps);
}
