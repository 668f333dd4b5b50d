from types import SimpleNamespace

import anyio
import pytest
from mcp import Client, types

from memjog.fronts.mcp.dialects import DIALECTS
from memjog.fronts.mcp.server import local_server


@pytest.fixture
def call(project):
    """Call a tool through the SDK's client. With `answer`, the client can be asked, and gives it (or its result)."""

    def call(tool, arguments=None, *, dialect="memjog", mode="auto", answer=None, client="test", **keywords):
        asked = []

        async def elicit(context, params):
            asked.append(params.message)
            action = answer() if callable(answer) else answer
            if action == "fail":
                return types.ErrorData(code=-32603, message="no dialog")
            if action == "untick":
                return types.ElicitResult(action="accept", content={"approve": False})
            return types.ElicitResult(action=action, content={} if action == "accept" else None)

        async def session():
            server = local_server(DIALECTS[dialect])
            info = types.Implementation(name=client, version="1")
            async with Client(server, mode=mode, client_info=info, elicitation_callback=answer and elicit) as host:
                return await host.call_tool(tool, (arguments or {}) | keywords)

        result = anyio.run(session)
        return SimpleNamespace(text=result.content[0].text, failed=bool(result.is_error), asked=asked)

    return call
