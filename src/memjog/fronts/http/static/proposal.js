// Accepting one proposal, as it is or after correcting it.

import { changed, get, post } from "./api.js";
import { announce, scopeSelect } from "./changes.js";
import { fill, h } from "./dom.js";
import { draftDialog, tracked } from "./drafts.js";
import { counted, diff, field, notice } from "./parts.js";
import { rulesForm } from "./rule-form.js";
import { stopsActions, surfacesForm } from "./surfaces.js";

export const CONFLICT =
  "The memory has changed since this was proposed. Accepting goes over that change, which history keeps.";

/** By a proposal's id, the `outcome` of accepting it in this tab, whether that `isAmended`, and `at` what time. */
export const acceptances = new Map();

/** Whether agents would no longer get its memory, so that its text and rules are what would go. */
export const ends = ({ removes, successor }) => removes || Boolean(successor);

export function subject({ action, name, others, supersedes }) {
  if (!others.length || supersedes) return name;
  return action === "move" ? `${others[0]} → ${name}` : counted(others.length + 1, "memory", "memories");
}

/** The server refuses if the change is no longer the one that the person has `seen`. */
export async function accept({ id, seen = "" }, changes = {}) {
  try {
    const outcome = await post("panel/accept", { id, seen, ...changes });
    acceptances.set(id, { outcome, isAmended: Object.keys(changes).length > 0, at: performance.now() });
    return outcome;
  } finally {
    changed();
  }
}

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu));

export function amend(proposal, draft) {
  const inputs = {
    text: h("textarea.text", { value: proposal.text, autofocus: true }),
    description: h("input", { value: proposal.description, placeholder: "Made from your text" }),
    when: h("input", { value: proposal.when }),
    name: h("input.mono", { value: proposal.name, spellcheck: "false" }),
    scope: scopeSelect(proposal.scope),
    rules: rulesForm(proposal.rules),
    surfaces: surfacesForm({ surfaces: proposal.surfaces }, () => ""),
  };
  const fields = tracked(inputs);
  const [saved, outdated, beside] = [h("div.collision"), h("div.reminder"), h("div.reminder")];
  let shown = proposal;
  const showSaved = () =>
    fill(
      saved,
      shown.conflict && notice(CONFLICT),
      shown.replaces &&
        h("div.card", h("header", "What is saved now (−), and what was proposed (+)"), diff(shown.diff)),
    );

  let isOwnDescription = Boolean(draft?.typed.description);
  const follow = ({ target }) => {
    const changes = fields.changes();
    if (target === inputs.description) isOwnDescription = true;
    if (!isOwnDescription) inputs.description.value = "text" in changes ? "" : proposal.description;
    fill(outdated, "text" in changes && leftBehind(proposal, inputs, changes).map((text) => notice(text)));
    const isCopy = proposal.replaces && ("name" in changes || "scope" in changes);
    const spared = `This saves a second memory. \`${proposal.name}\` in ${proposal.scope} stays as it is.`;
    fill(beside, isCopy && notice(spared));
  };
  const submit = async () => {
    await inputs.rules.check();
    inputs.surfaces.check();
    const changes = fields.changes();
    if ("text" in changes) Object.assign(changes, { description: inputs.description.value, when: inputs.when.value });
    try {
      announce(await accept(shown, changes));
    } catch (error) {
      if (error.kind === "conflict") shown = await get("panel/proposal", { id: proposal.id });
      showSaved();
      throw error;
    }
  };
  const body = h(
    "div.stack",
    { oninput: follow },
    saved,
    field("Text", inputs.text),
    outdated,
    field("Description", inputs.description, "The line that agents are briefed with."),
    proposal.when && field("When to read it", inputs.when, "Agents see this line in place of the description."),
    h("div.columns", field("Name", inputs.name), field("Scope", inputs.scope)),
    beside,
    inputs.rules.fieldset,
    proposal.surfaces.length > 0 && inputs.surfaces.fieldset,
  );
  const about = { title: `Edit, then accept ${proposal.name}`, form: "amend", reopen: amend, subject: proposal, draft };
  showSaved();
  draftDialog({ ...about, fields, body, className: "sheet", confirm: "Accept", submit });
  follow({});
}

/** A sentence for each part that may still say what the corrected text no longer does. */
function leftBehind(proposal, inputs, changes) {
  const [before, now] = [proposal.text, inputs.text.value].map(wordsOf);
  const dropped = (input) => [...wordsOf(input.value)].find((word) => before.has(word) && !now.has(word));
  const hasRule = proposal.rules.length > 0 || proposal.surfaces.some(stopsActions);
  const isRuleAsProposed = hasRule && !("rules" in changes || "surfaces" in changes);
  return [
    isRuleAsProposed && "Its rule, below, does not follow the text. Check that it still says what you mean.",
    dropped(inputs.name) && `Agents see the name too, and it still says \`${dropped(inputs.name)}\`.`,
    dropped(inputs.when) && `“When to read it” still says \`${dropped(inputs.when)}\`.`,
  ].filter(Boolean);
}
