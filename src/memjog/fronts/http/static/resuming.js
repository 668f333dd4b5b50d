// Taking up an unsaved draft again, in the form and the project that it was typed in.

import { loadShelves, store } from "./api.js";
import { move } from "./changes.js";
import { create, edit } from "./editor.js";
import { amend } from "./proposal.js";
import { go } from "./route.js";

const FORMS = { create, edit, move, amend };

export async function resume(draft) {
  if (draft.project !== store.project) {
    go(draft.address);
    await loadShelves();
  }
  if (draft.project === store.project) FORMS[draft.form](draft.subject, draft);
}
