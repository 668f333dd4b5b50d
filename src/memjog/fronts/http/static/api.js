// Talking to the server, and what the whole panel knows.

/** `store` emits `change` when memory has changed, by any hand, and `receipt` and `signed-out`. */
export const store = Object.assign(new EventTarget(), { project: "", projects: [], shelves: [], waiting: 0 });

export function changed() {
  store.dispatchEvent(new Event("change"));
}

/** A failure's `kind` is the reply's `error`, or `offline`. */
export async function call(method, path, query = {}, body = undefined) {
  const given = Object.entries({ project: store.project, ...query }).filter(([, value]) => value);
  const reply = await fetch(`${path}?${new URLSearchParams(given)}`, {
    method,
    headers: { Authorization: `Bearer ${localStorage.token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw Object.assign(new Error("The panel's server does not answer. Run `memjog ui` again."), { kind: "offline" });
  });
  const data = await reply.json();
  if (reply.ok) return data;
  if (data.error === "unauthenticated") store.dispatchEvent(new Event("signed-out"));
  throw Object.assign(new Error(data.message), { kind: data.error });
}

export const get = (path, query) => call("GET", path, query);
export const post = (path, body = {}) => call("POST", path, {}, body);
export const pathOf = (memory) => `v1/memories/${encodeURIComponent(memory.name)}`;

/** Take the secret out of the address, where it would stay in the browser's history. */
export async function signIn() {
  const secret = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (secret) {
    history.replaceState(null, "", location.pathname);
    localStorage.token = secret;
    localStorage.token = (await post("panel/sign-in")).token;
  }
  const { first, roots } = await get("panel/projects");
  store.projects = roots;
  store.project = ["", ...roots].includes(sessionStorage.project) && !secret ? sessionStorage.project : first;
}

export async function loadShelves() {
  const [shelves, proposals] = await Promise.all([get("panel/shelves"), get("v1/proposals", { limit: 1000 })]);
  Object.assign(store, { shelves, waiting: proposals.items.length });
}

/** Ask for ever whether anything changed on disk, less often the longer that takes. `onStatus` gets an error or null. */
export async function watch(onStatus) {
  let last = {};
  for (;;) {
    const started = performance.now();
    try {
      const pulse = document.hidden ? last : await get("panel/pulse");
      if (pulse.memory !== last.memory) changed();
      else if (pulse.runs !== last.runs) store.dispatchEvent(new Event("receipt"));
      last = pulse;
      onStatus(null);
    } catch (error) {
      if (error.kind === "unauthenticated") return;
      onStatus(error);
    }
    await new Promise((wake) => setTimeout(wake, Math.min(10_000, 1000 + 10 * (performance.now() - started))));
  }
}
