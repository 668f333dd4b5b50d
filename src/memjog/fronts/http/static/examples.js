// A rule's examples, which are short made-up runs: in words, and as a form.

import { isMap, listed, rowList } from "./controls.js";
import { h } from "./dom.js";
import { tracked } from "./drafts.js";
import { capital, select } from "./parts.js";

const VERBS = { run: "runs", write: "writes", read: "reads", call: "calls", stop: "answers", say: "say" };
const subjectOf = (verb) => (verb === "say" ? "you" : "the agent");
const JUDGED = { write: "write", "pre-read": "read", "pre-command": "run", tool: "call", stop: "stop" };
const DETAILS = { was: "which was", text: "as", output: "which prints", with: "with" };

const verbOf = (action) => isMap(action) && Object.keys(VERBS).find((verb) => verb in action);
export const fitsExamples = (examples) => listed(examples).every((example) => listed(example).every(verbOf));

export function exampleInWords(example) {
  const code = (value) => h("code", typeof value === "string" ? value : JSON.stringify(value));
  return listed(example).map((action, at, actions) => {
    const verb = verbOf(action);
    const isSameSubject = at > 0 && subjectOf(verb) === subjectOf(verbOf(actions[at - 1]));
    const deed = isSameSubject ? VERBS[verb] : `${subjectOf(verb)} ${VERBS[verb]}`;
    const details = Object.entries(DETAILS).map(([key, words]) => action[key] && [` ${words} `, code(action[key])]);
    return [at ? `, then ${deed} ` : `${capital(deed)} `, code(action[verb]), details, action.fails && ", which fails"];
  });
}

/** `event()` gives the rule's `on`, which decides what a new example starts with. */
export function examplesForm(examples, event) {
  const blank = () => ({ [JUDGED[event()] ?? "run"]: "" });
  const makeRow = (example, remove) => {
    const actions = rowList({ noun: "action", blank, makeRow: actionRow }, listed(example));
    return { element: h("div.example-row", actions.element, remove), value: () => actions.value };
  };
  return rowList({ noun: "example", blank: () => [blank()], makeRow }, listed(examples));
}

function actionRow(action, remove) {
  const first = verbOf(action);
  const area = (value, label) =>
    h("textarea.lines", { value: value ?? "", rows: 1, "aria-label": label, spellcheck: "false" });
  const deeds = Object.entries(VERBS).map(([name, words]) => [name, capital(`${subjectOf(name)} ${words}`)]);
  const verb = select({ "aria-label": "What happens", value: first }, deeds);
  const object = area(action[first], "What");
  const details = {
    text: area(action.text, "The file's new text"),
    fails: h("input", { type: "checkbox", checked: action.fails }),
  };
  details.text.placeholder = "Its new text";
  const [fields, fails] = [tracked(details), h("label.check", details.fails, "fails")];
  const unshown = Object.keys(action).filter((key) => key !== first && !(key in details));
  const rest =
    unshown.length > 0 &&
    h(
      "small",
      unshown.map((key) => h("code", `${key}: ${JSON.stringify(action[key])}`)),
    );
  const follow = () => {
    [details.text.hidden, fails.hidden] = [verb.value !== "write", verb.value !== "run"];
    if (rest) rest.hidden = verb.value !== first;
  };
  follow();
  const value = () => {
    const own = Object.entries(fields.changes()).filter(([key]) => verb.value === (key === "text" ? "write" : "run"));
    return { ...(verb.value === first && action), [verb.value]: object.value, ...Object.fromEntries(own) };
  };
  return { element: h("div.action-row", { oninput: follow }, verb, object, details.text, fails, remove, rest), value };
}
