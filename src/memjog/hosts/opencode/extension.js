export const Memjog = async ({ client, directory }) => {
  const sessions = new Map();
  const exitsWhenIdle = process.argv.includes("run");

  // A subagent has a session of its own; to memjog it is a context of the run that started it.
  async function rootOf(id) {
    const { data } = await client.session.get({ path: { id } });
    return data?.parentID ? rootOf(data.parentID) : id;
  }

  function stateOf(id) {
    if (!sessions.has(id)) sessions.set(id, { root: rootOf(id).catch(() => id), agent: "", batch: "" });
    return sessions.get(id);
  }

  async function tell(id, event) {
    const { root, agent, batch } = stateOf(id);
    const session = await root;
    const who = session === id ? { session } : { session, subagent: id, agent };
    const reply = await runHook({ ...who, cwd: directory, batch, ...event });
    if (reply.notice) guarded(() => client.tui.showToast({ body: { message: reply.notice, variant: "info" } }))();
    return reply;
  }

  // The system prompt is built anew for each request and never stored, so the briefing is kept here.
  function briefingOf(id, how = {}) {
    return (stateOf(id).briefing ??= tell(id, { event: "start", ...how }).then(({ text }) => text));
  }

  const isSubagent = async (id) => (await stateOf(id).root) !== id;

  const before = guarded(({ tool, sessionID, callID: id }, { args }) =>
    tell(sessionID, { event: "before", tool, input: args, id }),
  );

  async function endTurn(id) {
    if (await isSubagent(id)) return;
    const { data } = await client.session.messages({ path: { id }, query: { limit: 1 } }).catch(() => ({}));
    const { info = {}, parts = [] } = data?.at(-1) ?? {};
    const answer = info.role === "assistant" ? textOf(parts) : undefined;
    const { text, hold, notice } = await tell(id, { event: "stop", answer, canSendBack: !exitsWhenIdle && !info.error });
    if (notice && exitsWhenIdle) console.error(notice);
    if (!hold) return;
    const model = info.modelID && { providerID: info.providerID, modelID: info.modelID };
    const body = { agent: stateOf(id).agent || undefined, model, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id }, body });
  }

  return {
    // opencode runs any !`command` in a filled-in template. A placeholder that no word fills keeps
    // the person's words out of it, and they are put into the message afterwards.
    config: guarded((config) => {
      (config.command ??= {}).memjog ??= { description: MEMJOG.description, template: "/memjog$99999" };
    }),

    "command.execute.before": guarded((input, { parts }) => {
      const part = input.command === "memjog" && parts.find(({ text }) => text === "/memjog");
      if (part) part.text = `/memjog ${input.arguments}\n\n${MEMJOG.instructions}`;
    }),

    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      stateOf(sessionID).agent = message.agent;
      const prompt = textOf(parts.filter((part) => !part.synthetic));
      if (await isSubagent(sessionID)) return void (await briefingOf(sessionID, { task: prompt }));
      await briefingOf(sessionID, { promptFollows: true });
      const { text } = await tell(sessionID, { event: "prompt", prompt });
      const id = `${parts.at(-1).id}m`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),

    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return;
      stateOf(sessionID).batch = newBatch();
      const text = await briefingOf(sessionID);
      if (text) system.push(text);
    }),

    "tool.execute.before": async (input, output) => {
      const reply = await before(input, output);
      if (reply?.hold) throw new Error(reply.text);
    },

    "tool.execute.after": guarded(async ({ tool, sessionID, callID: id, args }, result) => {
      const failed = Boolean(result.metadata?.exit || result.isError);
      const output = result.content ? textOf(result.content) : result.output;
      const finished = result.metadata?.exit !== null;
      const { text } = await tell(sessionID, { event: "after", tool, input: args, id, failed, output, finished });
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    }),

    "experimental.session.compacting": guarded(async ({ sessionID }) => {
      if (!(await isSubagent(sessionID))) await tell(sessionID, { event: "compact" });
    }),

    event: guarded(async ({ event: { type, properties } }) => {
      const id = properties.sessionID;
      if (type === "session.compacted" || type === "message.removed") stateOf(id).briefing = undefined;
      if (type === "session.deleted") sessions.delete(id);
      if (type === "session.idle") stateOf(id).stopped = guarded(endTurn)(id);
    }),

    // Events are not waited for, and `opencode run` exits as soon as it is idle.
    dispose: guarded(() => Promise.all([...sessions.values()].map(({ stopped }) => stopped))),
  };
};
