"""The Model Context Protocol server behind `plymill mcp`."""
