export default function (pi) {
  let batch = "";
  let answer = "";

  async function tell(ctx, event) {
    const { sessionManager: manager, cwd } = ctx;
    const reply = await runHook({ session: manager.getSessionId(), transcript: manager.getSessionFile(), cwd, ...event });
    if (reply.notice && ctx.hasUI) ctx.ui.notify(reply.notice, "info");
    return reply;
  }

  const message = (content, display = false) => ({ customType: "memjog", content, display });
  const on = (name, handler) => pi.on(name, guarded(handler));

  async function brief(ctx, how) {
    const { text } = await tell(ctx, { event: "start", ...how });
    if (text) pi.sendMessage(message(text));
  }

  // `--continue` is a "startup" too, so it is left to memjog to know whether this session has its briefing.
  on("session_start", (_, ctx) => brief(ctx, { resumed: true, promptFollows: true }));
  on("session_compact", (_, ctx) => brief(ctx, {}));
  on("session_tree", (_, ctx) => brief(ctx, {}));
  on("session_before_compact", async (_, ctx) => void (await tell(ctx, { event: "compact" })));
  on("turn_start", () => void (batch = newBatch()));

  on("before_agent_start", async ({ prompt, messageType = "user" }, ctx) => {
    if (messageType !== "user") return undefined;
    const { text } = await tell(ctx, { event: "prompt", prompt });
    return text ? { message: message(text) } : undefined;
  });

  // A dialog that fails is a no. Outside the terminal UI, a program that drives pi may never answer one.
  const isApproved = guarded((ctx, question) => ctx.ui.confirm("memjog: let this run?", question));

  on("tool_call", async ({ toolName: tool, toolCallId: id, input }, ctx) => {
    const { text, hold, ask } = await tell(ctx, { event: "before", tool, input, id, batch, canAsk: ctx.mode === "tui" });
    return hold && !(ask && (await isApproved(ctx, text))) ? { block: true, reason: text } : undefined;
  });

  on("tool_result", async ({ toolName: tool, toolCallId: id, input, content, isError: failed }, ctx) => {
    const { text } = await tell(ctx, { event: "after", tool, input, id, failed, output: textOf(content) });
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  on("agent_end", ({ messages }) => {
    answer = textOf(messages.findLast(({ role }) => role === "assistant")?.content ?? []);
  });

  on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const { text, hold } = await tell(ctx, { event: "stop", answer, canSendBack: outcome === "completed" });
    if (!hold) return undefined;
    return { entries: [...entries, { type: "custom_message", ...message(text, true) }], continue: true };
  });

  pi.registerCommand("memjog", {
    description: MEMJOG.description,
    handler: async (words, ctx) => {
      const { text, forPerson } = await tell(ctx, { event: "prompt", prompt: `/memjog ${words}` });
      if (forPerson && ctx.hasUI) ctx.ui.notify(forPerson, "info");
      else if (forPerson) console.error(forPerson);
      else pi.sendMessage(message(text || "memjog did not answer. `memjog doctor` says why.", true));
    },
  });
}
