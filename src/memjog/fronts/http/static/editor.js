// Writing a new memory, or changing one.

import { call, get, pathOf, post, store } from "./api.js";
import { announce, scopeSelect } from "./changes.js";
import { fill, h } from "./dom.js";
import { markdown } from "./markdown.js";
import { ask, button, capital, dialog, field, notice, select } from "./parts.js";
import { go, memoryHref, route } from "./route.js";
import { surfacesForm } from "./surfaces.js";

export const TYPES = ["user", "feedback", "project", "reference"];
export const KINDS = ["preference", "knowledge"];
const CATEGORIES = ["facts", "preferences", "decisions", "architecture"];
const LONG_TEXT = 400;
const BLANK = { body: "", title: "", description: "", when: "", type: "", kind: "", expires: "", surfaces: [] };

export function create() {
  const { params } = route();
  const fitting = store.shelves.find((shelf) => shelf.writable && shelf.name === params.scope);
  const scope = scopeSelect(fitting?.name ?? (store.project ? "local" : "user"));
  const known = new Set([...CATEGORIES, ...store.shelves.flatMap((shelf) => Object.keys(shelf.categories))]);
  const category = h("input", { value: params.category ?? "", placeholder: "facts", list: "categories" });
  const name = h("input", { placeholder: "Made from the text", spellcheck: "false" });
  const categories = h(
    "datalist",
    { id: "categories" },
    [...known].filter(Boolean).map((value) => h("option", { value })),
  );
  const place = h("div.columns", field("Scope", scope), field("Category", category), field("Name", name), categories);
  const form = memoryForm({ ...BLANK, ambient: true, pinned: false }, place);

  const submit = async () => {
    const where = { scope: scope.value, category: category.value.trim() || "facts", name: name.value.trim() || null };
    if (where.name && !(await mayTake(where))) return false;
    done(await post("v1/memories", { content: "", ...form.changes(), ...where }));
  };
  open("New memory", form, submit);
}

/** Saving under a name that is in use replaces that memory, which nobody expects of New. */
async function mayTake({ scope, category, name }) {
  const full = name.toLowerCase().startsWith(`${category.toLowerCase()}/`) ? name : `${category}/${name}`;
  const taken = await get(pathOf({ name: full }), { scope }).catch(() => null);
  if (taken?.name.toLowerCase() !== full.toLowerCase().replace(/\.md$/, "")) return true;
  return ask("Replace it?", `\`${taken.name}\` is already in ${scope}. History would keep its old text.`, "Replace");
}

export function edit(memory) {
  const collision = h("div.collision");
  const form = memoryForm(memory, null, collision);
  let revision = memory.revision;

  const submit = async () => {
    const { name, scope } = memory;
    if (!revision) return done(await post("v1/memories", { ...form.values(), gate: memory.gate, name, scope }));
    if (!form.isDirty()) return;
    try {
      done(await call("PATCH", pathOf(memory), {}, { ...form.changes(), scope, revision }));
    } catch (error) {
      if (!["conflict", "not_found"].includes(error.kind)) throw error;
      await collide();
      return false;
    }
  };

  const collide = async () => {
    const theirs = await get(pathOf(memory), { scope: memory.scope }).catch((error) => {
      if (error.kind !== "not_found") throw error;
    });
    revision = theirs?.name === memory.name && theirs.revision;
    const takeTheirs = () => {
      sheet.close();
      edit(theirs);
    };
    const keepMine = button("Save mine", () => sheet.querySelector("form").requestSubmit());
    if (revision) {
      const text =
        "It changed while you were editing, so nothing was saved. Saving now replaces only the fields that you changed.";
      fill(
        collision,
        notice(text, "warn", button("Take theirs", takeTheirs), keepMine),
        versions(memory, theirs, form),
      );
    } else {
      fill(collision, notice("This memory was moved or forgotten meanwhile. Saving makes it anew.", "warn", keepMine));
    }
    collision.scrollIntoView();
  };
  const sheet = open(`Edit ${memory.name}`, form, submit);
}

/** Each field that either side has changed, side by side, with the lines that the other side lacks marked. */
function versions(base, theirs, form) {
  const changes = form.changes();
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const rows = Object.keys(form.values()).map((key) => {
    const [before, now] = [base, theirs].map((memory) => text(memory[key === "content" ? "body" : key]));
    const mine = key in changes ? text(changes[key]) : before;
    return now !== mine && [h("h4", key === "content" ? "Text" : capital(key)), side(now, mine), side(mine, now)];
  });
  return h("div.versions", h("h3", "Theirs, on disk now"), h("h3", "Yours"), rows);
}

/** Of a long text only the lines that differ are shown, or a change near its end would be missed. */
function side(own, other) {
  const [lines, shared] = [own.split("\n"), new Set(other.split("\n"))];
  const isCut = own.length > LONG_TEXT && lines.some((line) => !shared.has(line));
  const show = (line, at) => {
    if (!shared.has(line)) return h("mark", line || " ");
    return isCut ? !shared.has(lines[at - 1]) && h("div", "⋯") : h("div", line || " ");
  };
  return h("pre", lines.map(show));
}

function done(outcome) {
  go(memoryHref(outcome));
  announce(outcome);
}

function open(title, form, submit) {
  const mayClose = () => !form.isDirty() || ask("Discard your changes?", "They have not been saved.", "Discard");
  const sheet = dialog({ title, body: form.elements, confirm: "Save", submit, mayClose, className: "sheet" });
  const guard = (event) => form.isDirty() && event.preventDefault();
  addEventListener("beforeunload", guard);
  sheet.addEventListener("close", () => removeEventListener("beforeunload", guard));
  return sheet;
}

/** Only `changes()` are saved, so that the rest of the file stays exactly as it is. */
function memoryForm(memory, place, banner) {
  const line = (key, placeholder) => h("input", { value: memory[key], placeholder });
  const choice = (key, values) => select({ value: memory[key] }, memory[key] ? values : [["", "Automatic"], ...values]);
  const prompt = "The rule or fact, and why. Markdown and [[links]] work.";
  const inputs = {
    content: h("textarea.text", { value: memory.body, "aria-label": "Text", placeholder: prompt, autofocus: true }),
    title: line("title", "Made from the text"),
    description: line("description", "Made from the text"),
    when: line("when", "Before changing the schema, because…"),
    type: choice("type", TYPES),
    kind: choice("kind", KINDS),
    expires: line("expires", "Never, or 2030-01-31"),
    pinned: h("input", { type: "checkbox", checked: memory.pinned }),
    ambient: h("input", { type: "checkbox", checked: memory.ambient }),
  };
  inputs.content.setSelectionRange(0, 0);
  const surfaces = surfacesForm(memory.surfaces);
  const read = (input) => (input.type === "checkbox" ? input.checked : input.value);
  const entries = () => [
    ...Object.entries(inputs).map(([key, input]) => [key, read(input)]),
    ["surfaces", surfaces.value()],
  ];
  const initial = new Map(entries().map(([key, value]) => [key, JSON.stringify(value)]));
  const changed = () => entries().filter(([key, value]) => JSON.stringify(value) !== initial.get(key));
  const elements = [
    banner,
    withPreview(inputs.content, memory),
    place,
    h("div.columns", field("Title", inputs.title), field("Description", inputs.description)),
    field("When to read it", inputs.when, "If set, agents see this line in place of the description."),
    surfaces.element,
    h("div.columns", field("Type", inputs.type), field("Kind", inputs.kind), field("Expires", inputs.expires)),
    h("label.check", inputs.pinned, "Pinned", h("small", "first in every briefing, in full")),
    h("label.check", inputs.ambient, "Ambient", h("small", "in the briefing and jogged, not only on its surfaces")),
  ];
  return {
    elements,
    values: () => Object.fromEntries(entries()),
    changes: () => Object.fromEntries(changed()),
    isDirty: () => changed().length > 0,
  };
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
