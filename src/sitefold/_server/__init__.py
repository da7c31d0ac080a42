"""The mirror, REST and MCP servers: they translate requests, results and errors."""
