// Writing a new memory, or changing one.

import { call, get, pathOf, post, store } from "./api.js";
import { announce, scopeSelect } from "./changes.js";
import { fill, h } from "./dom.js";
import { draftDialog } from "./drafts.js";
import { BLANK, memoryForm } from "./memory-form.js";
import { button, field, notice } from "./parts.js";
import { go, memoryHref, route } from "./route.js";
import { versions } from "./versions.js";

const CATEGORIES = ["facts", "preferences", "decisions", "architecture"];
const SHEET = { confirm: "Save", className: "sheet" };

/** `start` may give a `scope` and a `category`. */
export function create(start, draft) {
  const fitting = store.shelves.find((shelf) => shelf.writable && shelf.name === start.scope);
  const known = new Set([...CATEGORIES, ...store.shelves.flatMap((shelf) => Object.keys(shelf.categories))]);
  const place = {
    scope: scopeSelect(fitting?.name ?? (store.project ? "local" : "user")),
    category: h("input", { value: start.category ?? "", placeholder: "facts", list: "categories" }),
    name: h("input", { placeholder: "Made from the text", spellcheck: "false" }),
  };
  const categories = [...known].filter(Boolean).map((value) => h("option", { value }));
  const columns = [field("Scope", place.scope), field("Category", place.category), field("Name", place.name)];
  const { fields, elements, check } = memoryForm(
    BLANK,
    place,
    h("div.columns", columns, h("datalist", { id: "categories" }, categories)),
  );
  const submit = async () => {
    await check();
    const { scope, category, name } = fields.values();
    return saveNew({
      content: "",
      ...fields.changes(),
      scope,
      category: category.trim() || "facts",
      name: name.trim() || null,
    });
  };
  draftDialog({
    ...SHEET,
    title: "New memory",
    form: "create",
    reopen: create,
    subject: start,
    draft,
    fields,
    body: elements,
    submit,
  });
}

/** A save changes the memory that has its name or its text, and keeps that one's rules. Nobody expects that of New. */
async function saveNew(memory) {
  const { content, scope, name, category, title } = memory;
  const other = await post("panel/in-the-way", { content, scope, name, category, title });
  if (other) {
    const clash = name ? `is already in ${scope}` : `in ${scope} already says this`;
    throw new Error(`\`${other.name}\` ${clash}. Give this one a name of its own, or edit that one.`);
  }
  done(await post("v1/memories", memory));
}

export function edit({ tree, links, readings, ...memory }, draft) {
  const collision = h("div.collision", { tabindex: -1 });
  const { fields, elements, check } = memoryForm(memory);
  const { name, scope } = memory;

  // The revision of their version is sent only by the button that says so. Save itself never goes over it.
  const submit = async ({ revision = memory.revision, isAnew } = {}) => {
    await check();
    const unshown = { gate: memory.gate, superseded_by: memory.superseded_by, restates: memory.restates };
    if (isAnew) return saveNew({ ...fields.values(), ...unshown, name, scope });
    if (!Object.keys(fields.changes()).length) return;
    try {
      done(await call("PATCH", pathOf(memory), {}, { ...fields.changes(), scope, revision }));
    } catch (error) {
      if (!["conflict", "not_found"].includes(error.kind)) throw error;
      await collide();
      return false;
    }
  };

  const collide = async () => {
    const theirs = await get(pathOf(memory), { scope }).catch((error) => {
      if (error.kind !== "not_found") throw error;
    });
    collision.replaceChildren();
    if (theirs?.name === name) {
      const takeTheirs = () => {
        sheet.close();
        edit(theirs);
      };
      const text =
        "It changed while you were editing, so nothing was saved. Saving yours replaces only the fields that you changed.";
      const keepMine = button("Save mine", () => sheet.submit({ revision: theirs.revision }));
      fill(
        collision,
        notice(text, "warn", button("Take theirs", takeTheirs), keepMine),
        versions(memory, theirs, fields),
      );
    } else {
      const again = button("Save it anew", () => sheet.submit({ isAnew: true }));
      fill(collision, notice("This memory was moved or forgotten meanwhile, so nothing was saved.", "warn", again));
    }
    collision.focus();
    collision.scrollIntoView();
  };
  const about = { title: `Edit ${name}`, form: "edit", reopen: edit, subject: memory, draft };
  const sheet = draftDialog({ ...SHEET, ...about, fields, body: [collision, elements], submit });
}

/** Someone who saves from a conversation or a report is not done with reading that. */
function done(outcome) {
  if (route().view === "memories") go(memoryHref(outcome));
  announce(outcome);
}
