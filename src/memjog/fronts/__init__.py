"""The ways in: the CLI, the hook, MCP, HTTP and the background worker. Each is a thin layer on `api`."""
