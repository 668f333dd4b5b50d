// The fields of a memory. Only those that were changed are saved, so the rest of the file stays exactly as it is.

import { post } from "./api.js";
import { lines } from "./controls.js";
import { fill, h } from "./dom.js";
import { tracked } from "./drafts.js";
import { markdown } from "./markdown.js";
import { button, field, notice, select } from "./parts.js";
import { rulesForm } from "./rule-form.js";
import { surfacesForm } from "./surfaces.js";

export const TYPES = ["user", "feedback", "project", "reference"];
export const KINDS = ["preference", "knowledge"];
export const BLANK = {
  ...{ body: "", title: "", description: "", when: "", type: "", kind: "", expires: "" },
  ...{ surfaces: [], rules: [], cues: [], ambient: true, pinned: false },
};

const CUES =
  "One a line: what you would say, or the file or command in play, when it matters. They help memjog to find it.";

/**
 * `more` are further controls by name, and `place` is what shows them. Gives `elements`, the `tracked` `fields`,
 * and `check()`, which throws if they cannot be saved.
 */
export function memoryForm(memory, more = {}, place = null) {
  const line = (key, placeholder) => h("input", { value: memory[key], placeholder });
  const choice = (key, values) => select({ value: memory[key] }, memory[key] ? values : [["", "Automatic"], ...values]);
  const prompt = "The fact or instruction, and why. Markdown and [[links]] work.";
  const inputs = {
    content: h("textarea.text", { value: memory.body, "aria-label": "Text", placeholder: prompt, autofocus: true }),
    title: line("title", "Made from the text"),
    description: line("description", "Made from the text"),
    when: line("when", "Before changing the schema, because…"),
    cues: lines({ placeholder: "the deploy is failing" }, memory.cues),
    rules: rulesForm(memory.rules),
    surfaces: surfacesForm(memory, () => inputs.expires.value),
    type: choice("type", TYPES),
    kind: choice("kind", KINDS),
    expires: line("expires", "Never, or 2030-01-31"),
    pinned: h("input", { type: "checkbox", checked: memory.pinned }),
    ambient: h("input", { type: "checkbox", checked: memory.ambient }),
  };
  inputs.content.setSelectionRange(0, 0);
  inputs.expires.addEventListener("input", inputs.surfaces.tryAgain);
  const elements = [
    withPreview(inputs.content, memory),
    place,
    h("div.columns", field("Title", inputs.title), field("Description", inputs.description)),
    field("When to read it", inputs.when, "If set, agents see this line in place of the description."),
    inputs.rules.fieldset,
    inputs.surfaces.fieldset,
    field("Cues", inputs.cues.element, CUES),
    h("div.columns", field("Type", inputs.type), field("Kind", inputs.kind), field("Expires", inputs.expires)),
    h("label.check", inputs.pinned, "Pinned", h("small", "first in every briefing, in full")),
    h("label.check", inputs.ambient, "Ambient", h("small", "in the briefing and jogged, not only on its surfaces")),
  ];
  const check = async () => {
    await inputs.rules.check();
    inputs.surfaces.check();
  };
  return { elements, fields: tracked({ ...inputs, ...more }), check };
}

function withPreview(textarea, { scope, category }) {
  const preview = h("div.preview", { hidden: true, inert: true });
  const show = async (previewing) => {
    if (previewing) {
      const rendered = post("panel/render", { text: textarea.value, scope, category });
      fill(preview, await rendered.then(markdown, (error) => notice(error.message, "bad")));
    }
    [textarea.hidden, preview.hidden] = [previewing, !previewing];
    tabs.forEach((tab, at) => tab.setAttribute("aria-pressed", Boolean(at) === previewing));
  };
  const tabs = ["Write", "Preview"].map((label, at) =>
    button(label, () => show(Boolean(at)), { "aria-pressed": `${!at}` }),
  );
  return h("div.writing", h("div.tabs", tabs), textarea, preview);
}
