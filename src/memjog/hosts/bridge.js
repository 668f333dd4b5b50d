import { execFile } from "node:child_process";

const NOTHING = { text: "", hold: false, notice: "", ask: false, forPerson: "" };

// The hook's answer to an event. This never fails: in a host, any exception refuses the tool call.
function runHook(event) {
  return new Promise((resolve) => {
    const [program, ...args] = MEMJOG.hook;
    const env = { ...process.env, ...MEMJOG.env };
    const options = { env, timeout: MEMJOG.seconds * 1000, killSignal: "SIGKILL", windowsHide: true };
    const payload = JSON.stringify(event);
    const child = execFile(program, args, options, (_, stdout) => {
      try {
        resolve({ ...NOTHING, ...JSON.parse(stdout) });
      } catch {
        resolve(NOTHING);
      }
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(payload);
  }).catch(() => NOTHING);
}

// A handler that does nothing, rather than throw, if the host hands it something unforeseen.
function guarded(handler) {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}

const newBatch = () => crypto.randomUUID();
const textOf = (parts) => parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
