// Accepting one proposal, as it is or after correcting it.

import { changed, post } from "./api.js";
import { announce, scopeSelect } from "./changes.js";
import { fill, h } from "./dom.js";
import { draftDialog, tracked } from "./drafts.js";
import { counted, field, notice } from "./parts.js";

export function subject({ action, name, others }) {
  if (!others.length) return name;
  return action === "move" ? `${others[0]} → ${name}` : counted(others.length + 1, "memory", "memories");
}

/** The conflict that the person was shown is with one memory, and gives no leave to go over another. */
export async function accept(proposal, changes, onAccepted) {
  const force = proposal.conflict && !("name" in changes || "scope" in changes);
  const path = `v1/proposals/${encodeURIComponent(proposal.id)}/accept`;
  const outcome = await post(path, { force, ...changes }).catch((error) => {
    changed();
    throw error;
  });
  onAccepted?.();
  announce(outcome);
}

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu));

export function amend(proposal, draft, onAccepted) {
  const inputs = {
    text: h("textarea.text", { value: proposal.text }),
    description: h("input", { value: proposal.description, placeholder: "Made from your text" }),
    name: h("input.mono", { value: proposal.name, spellcheck: "false" }),
    scope: scopeSelect(proposal.scope),
  };
  const fields = tracked(inputs);
  const outdated = h("div.reminder");
  let isOwnDescription = Boolean(draft?.typed.description);
  const follow = ({ target }) => {
    const isCorrected = "text" in fields.changes();
    isOwnDescription ||= target === inputs.description;
    if (!isOwnDescription) inputs.description.value = isCorrected ? "" : proposal.description;
    const [before, now] = [proposal.text, inputs.text.value].map(wordsOf);
    const word = [...wordsOf(inputs.name.value)].find((it) => before.has(it) && !now.has(it));
    fill(outdated, word && notice(`Agents see the name too, and it still says \`${word}\`.`));
  };
  const submit = () => {
    const changes = fields.changes();
    return accept(
      proposal,
      "text" in changes ? { ...changes, description: inputs.description.value } : changes,
      onAccepted,
    );
  };
  for (const input of Object.values(inputs)) input.addEventListener("input", follow);
  const body = [
    field("Text", inputs.text),
    field("Description", inputs.description, "The line that agents are briefed with."),
    field("Name", inputs.name),
    outdated,
    field("Scope", inputs.scope),
  ];
  const about = { title: `Edit, then accept ${proposal.name}`, form: "amend", reopen: amend, subject: proposal, draft };
  draftDialog({ ...about, fields, body, confirm: "Accept", submit });
}
