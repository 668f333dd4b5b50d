// Talking to the server, and what the whole panel knows.

/** `store` emits `change` when memory has changed by any hand, `receipt`, `code`, and `redraw` for all else. */
export const store = Object.assign(new EventTarget(), { home: "", project: "", projects: [], shelves: [], waiting: 0 });

export const emit = (name) => store.dispatchEvent(new Event(name));
export const changed = () => emit("change");

const KEPT = "Whatever you have typed is kept.";
const OWN_WORDS = {
  offline: `The panel's server does not answer. Run \`memjog ui\` again. ${KEPT}`,
  unauthenticated: `The panel was restarted. Open the address that \`memjog ui\` printed. ${KEPT}`,
};
const failed = (kind, message) => Object.assign(new Error(OWN_WORDS[kind] ?? message), { kind });

/** A failure's `kind` is the reply's `error`, or `offline`. */
export async function call(method, path, query = {}, body = undefined, token = localStorage.token) {
  const given = Object.entries({ project: store.project, ...query }).filter(([, value]) => value);
  let reply, data;
  try {
    reply = await fetch(`${path}?${new URLSearchParams(given)}`, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    data = await reply.json();
  } catch {
    throw failed("offline");
  }
  if (!reply.ok) throw failed(data.error, data.message);
  return data;
}

export const get = (path, query) => call("GET", path, query);
export const post = (path, body = {}) => call("POST", path, {}, body);
export const pathOf = (memory) => `v1/memories/${encodeURIComponent(memory.name)}`;

/** Every tab shares the token, so one that was left open across a restart carries on. An old secret spoils nothing. */
export async function signIn(secret) {
  if (secret) {
    const granted = await call("POST", "panel/sign-in", {}, {}, secret).catch(() => null);
    if (granted) localStorage.token = granted.token;
  }
  const { home, first, roots } = await get("panel/projects");
  Object.assign(store, { home, first, projects: roots });
}

export async function loadShelves() {
  const { project } = store;
  const [shelves, proposals] = await Promise.all([get("panel/shelves"), get("v1/proposals", { limit: 1000 })]);
  if (project === store.project) Object.assign(store, { shelves, waiting: proposals.items.length });
}

/** Ask for ever whether anything changed on disk, less often the longer that takes. `onStatus` gets an error or null. */
export async function watch(onStatus) {
  let last = null;
  for (;;) {
    const started = performance.now();
    try {
      const pulse = document.hidden && last ? last : await get("panel/pulse");
      if (pulse.memory !== last?.memory) changed();
      else if (pulse.code !== last.code) emit("code");
      if (last && pulse.runs !== last.runs) emit("receipt");
      last = pulse;
      onStatus(null);
    } catch (error) {
      onStatus(error);
    }
    await new Promise((wake) => setTimeout(wake, Math.min(10_000, 1000 + 10 * (performance.now() - started))));
  }
}
