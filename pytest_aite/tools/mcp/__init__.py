"""The MCP server for coding agents. Only `server` needs the SDK."""
