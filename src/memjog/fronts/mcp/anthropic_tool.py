"""memjog behind the `anthropic` SDK's memory tool."""

from __future__ import annotations

from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool
from anthropic.types.beta import BetaMemoryTool20250818Command

from memjog.fronts.mcp import calls
from memjog.fronts.mcp.calls import Operations
from memjog.fronts.mcp.memory_files import COMMANDS


class AnthropicMemoryTool(BetaAbstractMemoryTool):
    """For the SDK's tool runner. A failure is raised as a `ToolError`, whose text the runner gives to the model."""

    def __init__(self, memory: Operations) -> None:
        super().__init__()
        self._memory = memory

    def call(self, input: object) -> str:
        arguments = dict(input) if isinstance(input, dict) else {}
        reply = calls.call(COMMANDS, self._memory, str(arguments.pop("command", "")), arguments)
        if reply.is_error:
            raise ToolError(reply.text)
        return reply.text

    def execute(self, command: BetaMemoryTool20250818Command) -> str:
        return self.call(command.to_dict())

    view = create = str_replace = insert = delete = rename = execute
