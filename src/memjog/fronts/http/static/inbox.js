// Proposals: the changes that wait for the person's approval.

import { changed, get, post } from "./api.js";
import { announce, scopeSelect } from "./changes.js";
import { h } from "./dom.js";
import {
  ago,
  badge,
  button,
  capital,
  complain,
  counted,
  dialog,
  diff,
  empty,
  field,
  notice,
  page,
  scopeBadge,
  toast,
} from "./parts.js";
import { surfaceInWords } from "./surfaces.js";

export async function inboxPage() {
  const [{ items, next_offset: more }, problems] = await Promise.all([
    get("v1/proposals"),
    get("panel/inbox-problems"),
  ]);
  const none =
    "When an agent wants to change shared memory, delete something or add a rule that blocks, it asks here first.";
  return page(
    "Inbox",
    "Changes that wait for your approval. Until then, nothing has changed.",
    null,
    problems.map((problem) => notice(problem)),
    items.length ? items.map(card) : empty("inbox", "Nothing is waiting", none),
    more && h("p.hint", "More are waiting, and show as you settle these."),
  );
}

function card(proposal) {
  const verb = proposal.action !== "save" ? capital(proposal.action) : proposal.replaces ? "Change" : "New";
  const act = (label, action, options) =>
    button(label, () => action(proposal), { "data-key": `${label} ${proposal.id}`, ...options });
  const conflict =
    "The memory has changed since this was proposed. Accepting goes over that change, which history keeps.";
  return h(
    "article.card.proposal",
    h(
      "header",
      badge(verb, proposal.removes ? "bad" : "good"),
      h("h2.name", subject(proposal)),
      scopeBadge(proposal.scope),
      h("span.by", proposal.by, " · ", ago(proposal.at)),
    ),
    proposal.quote && h("blockquote", h("small", "You said"), proposal.quote),
    proposal.conflict && notice(conflict),
    proposal.surfaces.length > 0 && h("ul.surfaces", proposal.surfaces.map(surfaceInWords)),
    diff(proposal.diff),
    h(
      "footer",
      h("p", `It needs approval because ${proposal.reason.replaceAll("`", "")}.`),
      act("Reject", reject),
      !proposal.removes && !proposal.others.length && act("Edit first", amend),
      act(proposal.conflict ? "Accept anyway" : "Accept", (it) => accept(it).catch(complain), {
        class: "primary",
        icon: "check",
      }),
    ),
  );
}

function subject({ action, name, others }) {
  if (!others.length) return name;
  return action === "move" ? `${others[0]} → ${name}` : counted(others.length + 1, "memory", "memories");
}

async function accept(proposal, changes = {}) {
  const body = { force: proposal.conflict, ...changes };
  announce(await post(`v1/proposals/${encodeURIComponent(proposal.id)}/accept`, body).finally(changed));
}

async function reject(proposal) {
  const rejected = () => toast(`Rejected the proposal for ${subject(proposal)}.`);
  await post(`v1/proposals/${encodeURIComponent(proposal.id)}/reject`).then(rejected, complain);
  changed();
}

function amend(proposal) {
  const inputs = {
    text: h("textarea.text", { value: proposal.text }),
    description: h("input", { value: proposal.description }),
    name: h("input.mono", { value: proposal.name, spellcheck: "false" }),
    scope: scopeSelect(proposal.scope),
  };
  const fields = Object.entries(inputs);
  const edited = () => fields.filter(([key, input]) => input.value !== proposal[key]);
  dialog({
    title: "Edit, then accept",
    body: fields.map(([key, input]) => field(capital(key), input)),
    confirm: "Accept",
    submit: () => accept(proposal, Object.fromEntries(edited().map(([key, input]) => [key, input.value]))),
  });
}
