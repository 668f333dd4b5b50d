// Why there is no run to show. An agent leaves no trace unless memjog is plugged into it.

import { get } from "./api.js";
import { empty } from "./parts.js";

const either = new Intl.ListFormat("en", { type: "disjunction" });

export async function noRuns(icon, title) {
  const agents = await get("panel/agents");
  if (!agents.length) {
    const text = "It sees nothing of what they do until you run `memjog install` in a terminal, and restart them.";
    return empty(icon, "memjog is not plugged into your agents", text);
  }
  return empty(icon, title, `Start ${either.format(agents)} in this project. What memjog does there shows here.`);
}
