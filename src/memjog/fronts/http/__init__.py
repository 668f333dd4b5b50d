"""The HTTP front: the API for applications, MCP over HTTP, and the person's panel."""
