"""How each real agent is launched against the scripted model, and what it calls its tools."""

import json
import shlex
from pathlib import Path

PORT = 18080  # always free: the namespace is new
URL = f"http://127.0.0.1:{PORT}"
DUMMY_KEY = "dummy-key-for-the-scripted-model"


def merge_json(path, extra):
    """Deep-merge `extra` into a JSON file, creating it if need be."""

    def merge(into, new):
        for key, value in new.items():
            if isinstance(value, dict) and isinstance(into.get(key), dict):
                merge(into[key], value)
            else:
                into[key] = value
        return into

    path.parent.mkdir(parents=True, exist_ok=True)
    current = json.loads(path.read_text("utf-8")) if path.exists() else {}
    path.write_text(json.dumps(merge(current, extra), indent=2) + "\n")


class Program:
    """How to launch one host and what it calls its tools."""

    executable: str  # glob under node_modules
    default_model = "scripted"
    read_tool: tuple  # (name, path key)
    edit_tool: tuple  # (name, path key, old key, new key)
    shell_tool: str
    mcp_tool: str  # format of an MCP tool's name

    def __init__(self, install_dir, home, project, model, trust):
        found = sorted(Path(install_dir, "node_modules").glob(self.executable), key=lambda p: len(str(p)))
        if not found:
            raise FileNotFoundError(f"no node_modules/{self.executable} under {install_dir}")
        self.program = str(found[0].resolve())
        self.install_dir, self.home, self.project, self.trust = Path(install_dir), home, project, trust
        self.model = model or self.default_model

    def prepare(self):
        """Point the host at the scripted model; return the environment it needs."""
        raise NotImplementedError

    def argv(self, prompt, args, resume):
        """The command line. A prompt of None means the interactive UI."""
        raise NotImplementedError

    def step(self, step):
        """A portable step in the model server's terms."""
        call = {"together": list(map(self.step, step["together"]))} if "together" in step else self.translate(step)
        return {key: step[key] for key in ("lane", "input_tokens") if key in step} | call if call else step

    def translate(self, step):
        if "read" in step:
            name, key = self.read_tool
            return {"tool": name, "args": {key: str(self.project / step["read"])}}
        if "edit" in step:
            name, *keys = self.edit_tool
            values = (str(self.project / step["edit"]), step["old"], step["new"])
            return {"tool": name, "args": dict(zip(keys, values, strict=True))}
        if "shell" in step:
            return {"tool": self.shell_tool, "args": {"command": step["shell"]}}
        if "mcp" in step:
            return {"tool": self.mcp_tool.format(*step["mcp"].split("/")), "args": step.get("args", {})}
        return {}


class Claude(Program):
    executable = "@anthropic-ai/claude-code-linux-*/claude"
    default_model = "sonnet"
    read_tool = ("Read", "file_path")
    edit_tool = ("Edit", "file_path", "old_string", "new_string")
    shell_tool = "Bash"
    mcp_tool = "mcp__{}__{}"

    def prepare(self):
        state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]}}
        if self.trust:
            state["projects"] = {str(self.project): {"hasTrustDialogAccepted": True}}
        merge_json(self.home / ".claude.json", state)
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
        }

    def argv(self, prompt, args, resume):
        argv = [self.program, "--allowedTools", "Bash,Read,Edit,Write", *args, "--permission-mode", "manual"]
        argv += ["--model", self.model] + ["--continue"] * resume
        return argv if prompt is None else [*argv, "-p", prompt]


class Codex(Program):
    """gpt-5.5 calls tools directly; later models call them from JavaScript ("code mode")."""

    executable = "@openai/codex-linux-*/vendor/*/bin/codex"
    default_model = "gpt-5.5"

    def prepare(self):
        config = self.home / ".codex/config.toml"
        config.parent.mkdir(parents=True, exist_ok=True)
        text = config.read_text("utf-8") if config.exists() else ""
        if "model_providers.scripted" not in text:
            text = (
                'model_provider = "scripted"\ncheck_for_update_on_startup = false\n'
                f"{text}\n[analytics]\nenabled = false\n[feedback]\nenabled = false\n"
                f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{URL}/v1"\n'
                'env_key = "SCRIPTED_API_KEY"\nwire_api = "responses"\n'
            )
        table = f"[projects.{json.dumps(str(self.project))}]"
        if self.trust and table not in text:
            text += f'{table}\ntrust_level = "trusted"\n'
        config.write_text(text, "utf-8")
        return {"SCRIPTED_API_KEY": DUMMY_KEY}

    def argv(self, prompt, args, resume):
        options = ["-m", self.model, *args]
        if not {"-s", "--sandbox"} & set(args):
            options += ["--sandbox", "workspace-write"]
        again = ["resume", "--last"] * resume
        if prompt is None:
            return [self.program, *options, *again]
        return [self.program, "exec", "--skip-git-repo-check", *options, *again, prompt]

    def translate(self, step):
        if "read" in step or "shell" in step:  # Codex has no read tool
            command = step.get("shell") or f"cat {shlex.quote(step['read'])}"
            call = {"tool": "exec_command", "args": {"cmd": command}}
        elif "edit" in step:
            patch = f"*** Update File: {step['edit']}\n@@\n-{step['old']}\n+{step['new']}"
            call = {"tool": "apply_patch", "raw": f"*** Begin Patch\n{patch}\n*** End Patch\n"}
        elif "mcp" in step:
            server, tool = step["mcp"].split("/")
            call = {"tool": tool, "namespace": f"mcp__{server}", "args": step.get("args", {})}
        else:
            return {}
        if self.model == self.default_model:
            return call
        name = "__".join(filter(None, (call.get("namespace"), call["tool"])))
        return {"tool": "exec", "raw": f"text(await tools.{name}({json.dumps(call.get('raw') or call['args'])}))"}


class Gemini(Program):
    executable = "@google/gemini-cli/bundle/gemini.js"
    default_model = "gemini-2.5-pro"  # naming a model skips the routing call
    read_tool = ("read_file", "file_path")
    edit_tool = ("replace", "file_path", "old_string", "new_string")
    shell_tool = "run_shell_command"
    mcp_tool = "mcp_{}_{}"

    def prepare(self):
        merge_json(
            self.home / ".gemini/settings.json",
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
            },
        )
        if self.trust:
            merge_json(self.home / ".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": URL}

    def argv(self, prompt, args, resume):
        argv = ["node", self.program, "-m", self.model, *args] + ["--resume", "latest"] * resume
        if "--approval-mode" not in args:  # the default mode hides shell and edit tools when headless
            argv += ["--approval-mode", "yolo"]
        return argv if prompt is None else [*argv, "-p", prompt]

    def translate(self, step):
        call = super().translate(step)
        if "edit" in step:
            call["args"]["instruction"] = "scripted edit"
        return call


class Pi(Program):
    executable = "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    read_tool = ("read", "path")
    shell_tool = "bash"
    mcp_tool = "mcp__{}__{}"

    def prepare(self):
        provider = {
            "baseUrl": f"{URL}/v1",
            "api": "openai-completions",
            "apiKey": DUMMY_KEY,
            "models": [{"id": self.model, "contextWindow": 200_000}],
        }
        merge_json(self.home / ".pi/agent/models.json", {"providers": {"scripted": provider}})
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def argv(self, prompt, args, resume):
        argv = ["node", self.program, "--model", f"scripted/{self.model}", *args]
        argv += ["--approve"] * self.trust + ["--continue"] * resume
        return argv if prompt is None else [*argv, "-p", prompt]

    def translate(self, step):
        if "edit" in step:
            edits = [{"oldText": step["old"], "newText": step["new"]}]
            return {"tool": "edit", "args": {"path": step["edit"], "edits": edits}}
        return super().translate(step)


class Opencode(Program):
    executable = "opencode-linux-*/bin/opencode"
    read_tool = ("read", "filePath")
    edit_tool = ("edit", "filePath", "oldString", "newString")
    shell_tool = "bash"
    mcp_tool = "{}_{}"

    def prepare(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": DUMMY_KEY},
            "models": {self.model: {"limit": {"context": 200_000, "output": 8_000}}},
        }
        config = {
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
        }
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",  # else start-up waits on an npm install that cannot succeed
        }

    def argv(self, prompt, args, resume):
        options = ["-m", f"scripted/{self.model}", *args] + ["--continue"] * resume
        return [self.program, *options] if prompt is None else [self.program, "run", *options, prompt]


class Kilo(Opencode):
    executable = "@kilocode/cli-linux-*/bin/kilo"

    def prepare(self):
        variables = {name.replace("OPENCODE_", "KILO_"): value for name, value in super().prepare().items()}
        return variables | {"KILO_TELEMETRY_LEVEL": "off"}


class Qwen(Program):
    executable = "@qwen-code/qwen-code/cli-entry.js"
    read_tool = ("read_file", "file_path")
    edit_tool = ("edit", "file_path", "old_string", "new_string")
    shell_tool = "run_shell_command"
    mcp_tool = "mcp__{}__{}"

    def prepare(self):
        merge_json(
            self.home / ".qwen/settings.json",
            {
                "security": {"auth": {"selectedType": "openai"}},
                "general": {"enableAutoUpdate": False},
                "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},  # they call the model
                "privacy": {"usageStatisticsEnabled": False},
            },
        )
        return {"OPENAI_API_KEY": DUMMY_KEY, "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": self.model}

    def argv(self, prompt, args, resume):
        argv = ["node", self.program, *(args or ["--approval-mode", "yolo"])] + ["--continue"] * resume
        return argv if prompt is None else [*argv, "-p", prompt]


class Droid(Program):
    executable = "@factory/cli-linux-*/bin/droid"
    read_tool = ("Read", "file_path")
    edit_tool = ("Edit", "file_path", "old_str", "new_str")
    shell_tool = "Execute"
    mcp_tool = "{}___{}"

    def prepare(self):
        model = {
            "model": self.model,
            "id": "custom:scripted-0",
            "displayName": "scripted",
            "baseUrl": f"{URL}/v1",
            "apiKey": DUMMY_KEY,
            "provider": "generic-chat-completion-api",
        }
        merge_json(self.home / ".factory/settings.json", {"customModels": [model]})
        return {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def argv(self, prompt, args, resume):
        if prompt is None:
            return [self.program, *args]
        if resume:
            raise ValueError("Droid resumes a session only for someone who is logged in")
        return [self.program, "exec", "-m", "custom:scripted-0", "--auto", "high", *args, prompt]

    def translate(self, step):
        call = super().translate(step)
        if "shell" in step:
            call["args"].update(summary="scripted", riskLevel="low", riskLevelReason="scripted")
        return call


class Copilot(Program):
    executable = "@github/copilot-linux-*/copilot"
    default_model = "gpt-4.1"
    read_tool = ("view", "path")
    edit_tool = ("edit", "path", "old_str", "new_str")
    shell_tool = "bash"
    mcp_tool = "{}-{}"

    def prepare(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": self.model,
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            # It unpacks itself on its first run, which takes seconds, so all runs share the folder.
            "XDG_CACHE_HOME": str(self.install_dir / "cache"),
        }

    def argv(self, prompt, args, resume):
        argv = [self.program, *(args or ["--allow-all-tools", "--allow-all-paths"])] + ["--continue"] * resume
        return argv if prompt is None else [*argv, "-p", prompt]

    def translate(self, step):
        call = super().translate(step)
        if "shell" in step:
            call["args"]["description"] = "scripted"
        return call


PROGRAMS = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "pi": Pi,
    "opencode": Opencode,
    "qwen": Qwen,
    "kilo": Kilo,
    "droid": Droid,
    "copilot": Copilot,
}
FIRST_FIVE = ["claude", "codex", "gemini", "pi", "opencode"]
"""The others share much of their code, so they are run again only where they differ."""
