// The form for a memory's rules. A key is written only if its own control was changed, so nothing else can be lost.

import { post } from "./api.js";
import { isMap, lines, listed, rowList } from "./controls.js";
import { debounced, fill, h, inTurn } from "./dom.js";
import { tracked } from "./drafts.js";
import { examplesForm, fitsExamples } from "./examples.js";
import { button, field, iconButton, notice, select, sentence, spinner } from "./parts.js";
import { replayed, verdicts } from "./rules.js";

// For each event, how it reads, a sample of its pattern, and the text that `content` and `lacks` see.
const EVENTS = {
  "pre-command": ["a command", "git push --force*", "the command"],
  write: ["a change to a file", "src/**/*.ts", "the new text"],
  "pre-read": ["reading a file", ".env*"],
  tool: ["a call of a tool", "github/merge*", "the call"],
  stop: ["the end of a turn", "", "the answer"],
};
const RESPONSES = { block: "Refuse", ask: "Ask me about", warn: "Warn of" };
const STEPS = {
  ran: "a command ran",
  passed: "a command passed",
  failed: "a command failed",
  read: "a file was read",
  wrote: "a file was changed",
  called: "a tool was called",
};

const isText = (value) => typeof value === "string" && !value.includes("\n");
const isTexts = (value) => listed(value).every(isText);
const isSteps = (value) => listed(value).every((steps) => isMap(steps) && Object.values(steps).every(isTexts));
const FITS = {
  on: isText,
  do: isText,
  match: isTexts,
  content: isText,
  lacks: isText,
  after: isSteps,
  unless: isSteps,
  breaks: fitsExamples,
  keeps: fitsExamples,
};
const oneOrAll = (items) => (items.length === 1 ? items[0] : items);

/** A `rowList` of rules, with the `fieldset` that shows it. */
export function rulesForm(rules) {
  const list = rowList({ noun: "rule", blank: () => ({ on: "pre-command" }), makeRow: ruleRow }, rules);
  const [replay, run] = [h("div.replay-box"), inTurn()];
  const tryOnPast = async () => {
    const asked = JSON.stringify(list.value);
    fill(replay, spinner());
    const result = await post("panel/replay", { rules: list.value }).then(replayed, (error) => notice(error.message));
    if (asked === JSON.stringify(list.value)) fill(replay, result);
  };
  const tryButton = button("Replay on past conversations", tryOnPast, { icon: "history" });
  const read = async () => {
    const rows = [...list.rows()];
    const readings = rows.length ? await post("panel/rules", { rules: list.value }).catch(() => []) : [];
    readings.forEach((reading, at) => rows[at].show(reading));
  };
  const readSoon = debounced(() => run(read), 120);
  const oninput = () => {
    tryButton.hidden = !list.rows().length;
    fill(replay);
    readSoon();
  };
  oninput();
  const hint = h("small", "Check what the agent does, and step in each time that it breaks this memory.");
  list.fieldset = h("fieldset", { oninput }, h("legend", "Rules"), hint, list.element, tryButton, replay);
  return list;
}

function ruleRow(rule, remove) {
  const words = h("div.words", { role: "status" });
  const show = (reading) =>
    fill(words, h("p", { class: reading.is_off && "bad" }, sentence(reading.words)), verdicts(reading));
  if (!isMap(rule))
    return {
      element: h("div.rule-row", h("header", h("code", JSON.stringify(rule)), remove), words),
      value: () => rule,
      show,
    };

  const fits = (key) => Object.hasOwn(FITS, key) && FITS[key](rule[key]);
  const given = (key) => (key in rule && fits(key) ? rule[key] : undefined);
  const regex = (key, placeholder) => h("input.mono", { value: given(key) ?? "", placeholder, spellcheck: "false" });
  const events = Object.entries(EVENTS).map(([event, [label]]) => [event, label]);
  const controls = {
    do: select({ "aria-label": "Response", value: given("do") ?? "block" }, Object.entries(RESPONSES)),
    on: select({ "aria-label": "Action", value: given("on") ?? "" }, events),
    match: lines({ title: "One pattern a line; ! excludes" }, given("match")),
    content: regex("content", "A regular expression"),
    lacks: regex("lacks", "A regular expression"),
    after: stepsForm(given("after")),
    unless: stepsForm(given("unless")),
    breaks: examplesForm(given("breaks"), () => controls.on.value),
    keeps: examplesForm(given("keeps"), () => controls.on.value),
  };
  const fields = tracked(controls);
  const kept = { ...rule };
  const others = Object.keys(rule)
    .filter((key) => !fits(key))
    .map((key) => otherKey(kept, key));
  const shown = {
    match: field("That matches", controls.match.element),
    content: field("", controls.content),
    lacks: field("", controls.lacks),
  };

  /** A field that makes no sense for the event stays in sight for as long as it holds something. */
  const follow = () => {
    const [, sample, text] = EVENTS[controls.on.value] ?? EVENTS["pre-command"];
    controls.match.element.placeholder = sample;
    shown.match.hidden = !sample && !controls.match.value.length;
    for (const [key, verb] of [
      ["content", "has"],
      ["lacks", "lacks"],
    ]) {
      shown[key].querySelector("span").textContent = `If ${text ?? "it"} ${verb}`;
      shown[key].hidden = !text && !controls[key].value;
    }
  };
  follow();
  const value = () => {
    const result = { ...kept };
    for (const [key, value] of Object.entries(fields.changes())) {
      if (!value.length) delete result[key];
      else result[key] = ["match", "after", "unless"].includes(key) ? oneOrAll(value) : value;
    }
    return result;
  };
  const group = (key, title) =>
    h("div.group", { role: "group", "aria-label": title }, h("span", title), controls[key].element);
  const element = h(
    "div.rule-row",
    { oninput: follow },
    h("header", controls.do, controls.on, remove),
    shown.match,
    h("div.columns", shown.content, shown.lacks),
    [group("after", "Only after"), group("unless", "Unless"), group("breaks", "Breaks it"), group("keeps", "Keeps it")],
    others,
    words,
  );
  return { element, value, show };
}

/** One that has no control, such as a gate, or a slip. It stays unless it is removed. */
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

function stepsForm(written) {
  const makeRow = (step, remove) => {
    const [[name, patterns]] = Object.entries(step);
    const kind = select({ "aria-label": "Step", value: name }, Object.entries(STEPS));
    const match = lines({ "aria-label": "Its patterns", placeholder: "make test*" }, patterns);
    return {
      element: h("div.step-row", kind, match.element, remove),
      value: () => ({ [kind.value]: oneOrAll(match.value) }),
    };
  };
  const steps = listed(written)
    .flatMap(Object.entries)
    .map(([name, patterns]) => ({ [name]: patterns }));
  return rowList({ noun: "step", blank: () => ({ passed: [] }), makeRow }, steps);
}
