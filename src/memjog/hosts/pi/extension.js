export default function (pi) {
  let batch = "";

  async function tell(ctx, event) {
    const { sessionManager: manager, cwd } = ctx;
    const answer = await ask({ session: manager.getSessionId(), transcript: manager.getSessionFile(), cwd, ...event });
    if (answer.notice && ctx.hasUI) ctx.ui.notify(answer.notice, "info");
    return answer;
  }

  const message = (content, display = false) => ({ customType: "memjog", content, display });
  const on = (name, handler) => pi.on(name, guarded(handler));

  async function brief(ctx, resumed) {
    const { text } = await tell(ctx, { event: "start", resumed });
    if (text) pi.sendMessage(message(text));
  }

  // `--continue` is a "startup" too, so it is left to memjog to know whether this session has its briefing.
  on("session_start", (_, ctx) => brief(ctx, true));
  on("session_compact", (_, ctx) => brief(ctx, false));
  on("session_before_compact", async (_, ctx) => void (await tell(ctx, { event: "compact" })));
  on("agent_end", async (_, ctx) => void (await tell(ctx, { event: "stop" })));
  on("turn_start", () => void (batch = newBatch()));

  on("before_agent_start", async ({ prompt, messageType = "user" }, ctx) => {
    if (messageType !== "user") return undefined;
    const { text } = await tell(ctx, { event: "prompt", prompt });
    return text ? { message: message(text) } : undefined;
  });

  on("tool_call", async ({ toolName: tool, input }, ctx) => {
    if (tool === "read" || !isWatched(tool)) return undefined;
    const { text, hold } = await tell(ctx, { event: "before", tool, input, batch });
    return hold ? { block: true, reason: text } : undefined;
  });

  on("tool_result", async ({ toolName: tool, input, content, isError: failed }, ctx) => {
    if (!isWatched(tool)) return undefined;
    const { text } = await tell(ctx, { event: "after", tool, input, failed, output: failed ? textOf(content) : "" });
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  pi.registerCommand("memjog", {
    description: MEMJOG.description,
    handler: async (words, ctx) => {
      const { text } = await tell(ctx, { event: "prompt", prompt: `/memjog ${words}` });
      pi.sendMessage(message(text || "memjog did not answer. `memjog doctor` says why.", true));
    },
  });
}
