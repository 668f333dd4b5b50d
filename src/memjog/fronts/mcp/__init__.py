"""Memory as tools for a model. Only `server` and `consent` import the MCP SDK, which is slow to load."""
